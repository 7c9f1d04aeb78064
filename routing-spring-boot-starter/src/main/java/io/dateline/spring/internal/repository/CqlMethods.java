package io.dateline.spring.internal.repository;

import static io.dateline.spring.internal.mapping.ConversionErrors.converting;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.SetType;
import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.spring.internal.SimpleCql;
import io.dateline.spring.internal.mapping.Projections;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.support.DefaultConversionService;

/** Binds the CQL of a {@code @Query} or named query, in which {@link MethodOutline} has found no obstacle, to the table and the method. */
final class CqlMethods {
    private final EntityTable table;
    private final Schema schema;
    private final Signature signature;
    private final MarkedCql cql;
    private final Criteria criteria = new Criteria();

    private CqlMethods(EntityTable table, Signature signature, MarkedCql cql) {
        this.table = table;
        this.signature = signature;
        this.cql = cql;
        schema = table.rows().schema();
    }

    static DeclaredMethod bind(EntityTable table, Signature signature, MarkedCql cql) {
        return new CqlMethods(table, signature, cql).bind((Cql.Single) new CqlText(cql.text()).parse());
    }

    private DeclaredMethod bind(Cql.Single statement) {
        table.requireKeyspace(statement.table().keyspace());
        statement.where().forEach(this::add);
        if (statement instanceof Cql.Select select) {
            return select(select);
        }
        Cql.Modification change = (Cql.Modification) statement;
        return change.assignments().isEmpty()
                ? new WriteMethod(table, signature, arguments -> Mutation.delete(criteria.bind(arguments)))
                : update(change.assignments(), change.using().ttl());
    }

    private DeclaredMethod select(Cql.Select select) {
        List<Field> fields = SimpleCql.fields(select);
        fields.forEach(this::check);
        select.groupBy().forEach(group -> SimpleCql.column(group, schema));
        for (Order order : select.orderBy()) {
            if (fields.stream().noneMatch(field -> field.name().equals(order.column()))) {
                SimpleCql.column(order.column(), schema);
            }
        }
        Query fixed =
                select.distinct() ? distinct(SimpleCql.arrangement(select), fields) : SimpleCql.arrangement(select);
        Function<Object[], Query> query = arguments -> fixed.and(criteria.bind(arguments));
        if (select.perPartitionLimit() != null && !select.distinct()) {
            Function<Object[], Query> unlimited = query;
            ToIntFunction<Object[]> rows = number(select.perPartitionLimit());
            query = arguments -> unlimited.apply(arguments).perPartitionLimit(rows.applyAsInt(arguments));
        }
        ToIntFunction<Object[]> limit = select.limit() == null ? null : number(select.limit());
        return new ReadMethod(
                table, signature, new ReadMethod.Request(fields, query, limit, false, signature.isExistsQuery()));
    }

    /** CQL's DISTINCT is one row for each partition. */
    private Query distinct(Query query, List<Field> fields) {
        List<String> columns = fields.stream()
                .map(field -> field instanceof Field.Column column ? column.column() : "")
                .toList();
        boolean perPartition = columns.stream()
                .allMatch(name -> schema.column(name)
                        .filter(column ->
                                column.kind() == Schema.Kind.PARTITION_KEY || column.kind() == Schema.Kind.STATIC)
                        .isPresent());
        if (!perPartition || !table.coversPartitionKey(columns)) {
            throw new InvalidRequestException(
                    "SELECT DISTINCT takes the whole partition key and static columns only. Use GROUP BY for others.");
        }
        return query.perPartitionLimit(1);
    }

    private DeclaredMethod update(List<Cql.Assignment> assignments, @Nullable Expression ttl) {
        boolean onlyStatic = true;
        Map<String, Function<Object[], @Nullable Object>> values = new LinkedHashMap<>();
        for (Cql.Assignment assignment : assignments) {
            Schema.Column column = SimpleCql.column(assignment.target(), schema);
            if (column.kind().isKey()) {
                throw new InvalidRequestException("It changes " + column.name() + ", which is part of the key.");
            }
            onlyStatic &= column.kind() == Schema.Kind.STATIC;
            Expression term = assignment.value();
            values.put(
                    column.name(), term == null ? arguments -> null : value(column, column.type(), Operator.IN, term));
        }
        for (Schema.Column column : onlyStatic ? schema.partitionKey() : schema.columns()) {
            if (column.kind().isKey() && !criteria.fixedColumns().contains(column.name())) {
                throw new InvalidRequestException(
                        "It changes single columns, so it must fix " + column.name() + " by equality or IN.");
            }
        }
        ToIntFunction<Object[]> seconds = ttl == null ? null : number(ttl);
        return new WriteMethod(table, signature, arguments -> {
            Map<String, @Nullable Object> bound = new LinkedHashMap<>();
            values.forEach((column, value) -> bound.put(column, value.apply(arguments)));
            return new Mutation.Update(
                    bound,
                    List.of(criteria.bind(arguments)),
                    seconds != null
                            ? Duration.ofSeconds(seconds.applyAsInt(arguments))
                            : signature.options(arguments).ttl());
        });
    }

    private void add(Cql.Relation relation) {
        Schema.Column column = SimpleCql.column(relation.left(), schema);
        switch (relation.comparison()) {
            case IN -> criteria.fix(column.name(), among(column, SimpleCql.terms(relation)));
            case EQ -> criteria.fix(column.name(), compare(column, relation));
            case LIKE -> criteria.add(operand(column, relation).andThen(operands(column)::like));
            default -> criteria.add(compare(column, relation));
        }
    }

    private Function<Object[], @Nullable Condition> compare(Schema.Column column, Cql.Relation relation) {
        Operator operator = SimpleCql.operator(relation);
        return operand(column, relation)
                .andThen(value -> new Condition(column.name(), operator, Collections.singletonList(value)));
    }

    private Function<Object[], @Nullable Object> operand(Schema.Column column, Cql.Relation relation) {
        return value(
                column,
                Terms.operandType(column.type(), relation.comparison()),
                SimpleCql.operator(relation),
                relation.right());
    }

    /** Both {@code IN ?0} and {@code IN (?0)} take a collection. */
    private Function<Object[], @Nullable Condition> among(Schema.Column column, List<Expression> terms) {
        Operands operands = operands(column);
        boolean holdsCollections = column.type() instanceof ListType || column.type() instanceof SetType;
        List<Function<Object[], List<?>>> lists = new ArrayList<>();
        for (Expression term : terms) {
            if (term instanceof Expression.Marker marker && !(holdsCollections && terms.size() > 1)) {
                lists.add(argument(marker)
                        .andThen(given -> operands.among(Operator.IN, Operands.elements(given), schema)
                                .values()));
            } else {
                lists.add(value(column, column.type(), Operator.IN, term).andThen(Collections::singletonList));
            }
        }
        return arguments -> Condition.in(
                column.name(),
                lists.stream().flatMap(list -> list.apply(arguments).stream()).toList());
    }

    /** The term's value as the column stores it. */
    private Function<Object[], @Nullable Object> value(
            Schema.Column column, DataType type, Operator operator, Expression term) {
        if (term instanceof Expression.Marker marker) {
            Operands operands = operands(column);
            return argument(marker).andThen(given -> operands.stored(operator, given));
        }
        return constant(term, type, column.name());
    }

    private Function<Object[], @Nullable Object> constant(Expression term, DataType type, String receiver) {
        Object constant = SimpleCql.constant(cql.text(), term, type, receiver);
        return arguments -> constant;
    }

    private ToIntFunction<Object[]> number(Expression term) {
        String purpose = "a LIMIT or TTL";
        Function<Object[], @Nullable Object> source =
                term instanceof Expression.Marker marker ? argument(marker) : constant(term, DataTypes.INT, purpose);
        return arguments -> {
            Integer number = converting(
                    purpose,
                    () -> DefaultConversionService.getSharedInstance().convert(source.apply(arguments), Integer.class));
            if (number == null) {
                throw new InvalidRequestException("A LIMIT or TTL must not be null.");
            }
            return number;
        };
    }

    private Function<Object[], @Nullable Object> argument(Expression.Marker marker) {
        if (marker.index() >= cql.placeholders().size()) {
            throw new InvalidRequestException("It has a marker that no parameter is bound to.");
        }
        MarkedCql.Placeholder placeholder = cql.placeholders().get(marker.index());
        if (placeholder instanceof MarkedCql.Positional positional) {
            return signature.argument(positional.index());
        }
        return placeholder instanceof MarkedCql.Named named
                ? signature.argument(named.name())
                : table.expressions()
                        .compile(
                                ((MarkedCql.Evaluated) placeholder).text(),
                                signature.queryMethod().getParameters());
    }

    private void check(Field field) {
        String name = field instanceof Field.Aggregate aggregate ? aggregate.column() : Projections.source(field);
        if (name != null) {
            SimpleCql.column(name, schema);
        }
    }

    private Operands operands(Schema.Column column) {
        return Operands.ofColumn(table.mapping(), column.name());
    }
}
