package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.cql.ResultSet;
import io.dateline.Condition.Operator;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.spring.internal.SimpleCql;
import io.dateline.spring.internal.mapping.EntityMapping;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;

/**
 * What a declared method asks for, and whether Dateline's own implementation can serve it. That takes only the table's
 * key, so it is also known before the table is open.
 *
 * @param cql what Spring Data would send; null for a name with a keyword that it lacks
 * @param obstacle why the method is left to Spring Data; null if nothing says so yet
 * @param filtered the columns that it tests on each row which the key leads to
 */
record MethodOutline(@Nullable String cql, @Nullable String obstacle, Set<String> filtered) {

    /** Takes the method's {@code @Query} or named query, or null if its name is the query. */
    static MethodOutline of(Method method, @Nullable MarkedCql query, EntityMapping mapping, Schema schema) {
        String cql = query == null ? null : query.text();
        try {
            if (query == null) {
                PartTree tree = new PartTree(method.getName(), mapping.type());
                cql = DerivedCql.of(tree, mapping, Signature.allowsFiltering(method));
                require(
                        tree.getParts().stream().allMatch(part -> part.shouldIgnoreCase() == Part.IgnoreCaseType.NEVER),
                        "It has IgnoreCase.");
            }
            checkResult(method);
            return cql == null
                    ? new MethodOutline(null, null, Set.of())
                    : of(cql, Signature.allowsFiltering(method), mapping, schema);
        } catch (InvalidRequestException e) {
            return new MethodOutline(cql, String.valueOf(e.getMessage()), Set.of());
        }
    }

    private static MethodOutline of(String cql, boolean allowsFiltering, EntityMapping mapping, Schema schema) {
        if (!(new CqlText(cql).parse() instanceof Cql.Single statement)) {
            throw new InvalidRequestException("It is a batch.");
        }
        require(statement.table().name().equals(mapping.table()), "It is on another table.");
        Set<String> fixed = new TreeSet<>();

        for (Cql.Relation relation : statement.where()) {
            String column = SimpleCql.column(relation.left());
            SimpleCql.terms(relation).forEach(SimpleCql::requirePlain);
            if (SimpleCql.operator(relation) == Operator.IN) {
                fixed.add(column);
            }
        }
        boolean mayScan = allowsFiltering;

        if (statement instanceof Cql.Select select) {
            SimpleCql.fields(select);
            SimpleCql.arrangement(select);
            Stream.of(select.limit(), select.perPartitionLimit())
                    .filter(Objects::nonNull)
                    .forEach(SimpleCql::requirePlain);
            mayScan |= select.allowFiltering()
                    || (select.where().isEmpty() && select.orderBy().isEmpty());

        } else {
            checkChange((Cql.Modification) statement);
        }
        if (!mayScan) {
            Criteria.requirePartitionKey(schema, fixed);
        }
        return new MethodOutline(cql, null, filtered(statement.where(), fixed, schema));
    }

    private static void checkChange(Cql.Modification change) {
        require(change.verb() != Cql.Verb.INSERT, "It is an INSERT.");
        require(change.precondition() == null, "It has a condition after IF.");
        require(change.using().timestamp() == null, "It has a timestamp of its own.");
        Stream.ofNullable(change.using().ttl()).forEach(SimpleCql::requirePlain);
        for (Cql.Assignment assignment : change.assignments()) {
            SimpleCql.column(assignment.target());
            require(
                    assignment.operation() == Cql.Operation.SET || assignment.operation() == Cql.Operation.DELETE,
                    "It changes a counter or the elements of a collection.");
            Stream.ofNullable(assignment.value()).forEach(SimpleCql::requirePlain);
        }
    }

    private static void checkResult(Method method) {
        ResolvableType returned = ResolvableType.forMethodReturnType(method);
        ResolvableType result = Signature.isAsync(method) ? returned.getGeneric(0) : returned;
        for (Class<?> type : List.of(result.toClass(), result.getGeneric(0).toClass())) {
            // The results of a vector search go by their names, since older versions of Spring Data lack them.
            require(
                    !ResultSet.class.isAssignableFrom(type)
                            && !Iterator.class.isAssignableFrom(type)
                            && !type.getName().startsWith("org.springframework.data.domain.SearchResult"),
                    "It returns " + type.getSimpleName() + ".");
        }
        require(result.getGeneric(0).toClass() != Object[].class, "It returns rows as arrays.");
        require(!Signature.isAsync(method) || result.toClass() != Stream.class, "It returns a Stream in a future.");
    }

    /** A store looks up the key columns that are fixed, and a range of the next if that is a clustering column. */
    private static Set<String> filtered(List<Cql.Relation> where, Set<String> fixed, Schema schema) {
        List<String> key = schema.columns().stream()
                .filter(column -> column.kind().isKey())
                .map(Schema.Column::name)
                .toList();
        int prefix = (int) key.stream().takeWhile(fixed::contains).count();
        List<String> lookedUp =
                prefix < schema.partitionKey().size() ? List.of() : key.subList(0, Math.min(prefix + 1, key.size()));
        Set<String> filtered = new TreeSet<>();
        for (Cql.Relation relation : where) {
            String column = SimpleCql.column(relation.left());
            boolean compares = switch (relation.comparison()) {
                case EQ, IN, LT, LE, GT, GE -> true;
                default -> false;
            };
            if (!compares || !lookedUp.contains(column)) {
                filtered.add(column);
            }
        }
        return filtered;
    }

    private static void require(boolean holds, String obstacle) {
        if (!holds) {
            throw new InvalidRequestException(obstacle);
        }
    }
}
