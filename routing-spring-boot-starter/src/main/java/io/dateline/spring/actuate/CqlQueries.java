package io.dateline.spring.actuate;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.spring.internal.SimpleCql;

/** Turns a SELECT that an operator typed, with constants in place of markers, into a query. */
final class CqlQueries {
    private CqlQueries() {}

    static Query of(ManagedTable managed, String text) {
        RoutedTable table = managed.rows();
        String name = table.spec().name();
        if (!(new CqlText(text).parse() instanceof Cql.Select select)
                || !select.table().name().equals(name)) {
            throw new InvalidRequestException(name, "only a SELECT from this table can be explained.");
        }
        String keyspace = select.table().keyspace();
        if (keyspace != null && !keyspace.equals(managed.keyspace())) {
            throw new InvalidRequestException(
                    name,
                    "it is not in the keyspace %s. Leave the keyspace out, or choose that keyspace's table."
                            .formatted(keyspace));
        }
        Query query = SimpleCql.arrangement(select)
                .select(SimpleCql.fields(select).toArray(Field[]::new))
                .and(select.where().stream()
                        .map(relation -> condition(table.schema(), text, relation))
                        .toArray(Condition[]::new));
        if (select.distinct() || select.perPartitionLimit() != null) {
            query = query.perPartitionLimit(
                    select.perPartitionLimit() == null ? 1 : number(text, select.perPartitionLimit()));
        }
        return select.limit() == null ? query : query.limit(number(text, select.limit()));
    }

    /** A plan does not depend on where in a text the pattern of a LIKE must lie. */
    private static Condition condition(Schema schema, String text, Cql.Relation relation) {
        Schema.Column column = SimpleCql.column(relation.left(), schema);
        DataType type = Terms.operandType(column.type(), relation.comparison());
        return new Condition(
                column.name(),
                SimpleCql.operator(relation),
                SimpleCql.terms(relation).stream()
                        .map(term -> constant(text, term, type, column.name()))
                        .toList());
    }

    private static int number(String text, Expression term) {
        return (Integer) constant(text, term, DataTypes.INT, "a limit");
    }

    private static Object constant(String text, Expression term, DataType type, String receiver) {
        boolean marked = term.all().anyMatch(Expression.Marker.class::isInstance);
        Object value;
        try {
            value = marked ? null : SimpleCql.constant(text, term, type, receiver);
        } catch (InvalidRequestException e) {
            throw new InvalidRequestException(
                    "The constant given for %s is not of type %s.".formatted(receiver, type.asCql(false, true)), e);
        }
        if (value == null) {
            throw new InvalidRequestException("A query to explain needs a constant in place of each marker or null.");
        }
        return value;
    }
}
