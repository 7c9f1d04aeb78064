package io.dateline.spring.actuate;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.spring.internal.cql.Constants;
import io.dateline.spring.internal.cql.Cql;

/** Turns a SELECT that an operator typed, with constants in place of markers, into a query. */
final class CqlQueries {
    private CqlQueries() {}

    static Query of(RoutedTable table, String text) {
        String name = table.spec().name();
        if (!(Cql.parse(text) instanceof Cql.Select select)
                || !select.table().name().equals(name)) {
            throw new InvalidRequestException(name, "only a SELECT from this table can be explained.");
        }
        Query query = Query.where(select.where().stream()
                        .map(relation -> condition(table, relation))
                        .toArray(Condition[]::new))
                .select(select.fields().toArray(Field[]::new))
                .groupBy(select.groupBy().toArray(String[]::new))
                .orderBy(select.orderBy().toArray(Order[]::new));
        if (select.distinct() || select.perPartitionLimit() != null) {
            query = query.perPartitionLimit(
                    select.perPartitionLimit() == null ? 1 : number(select.perPartitionLimit()));
        }
        return select.limit() == null ? query : query.limit(number(select.limit()));
    }

    private static Condition condition(RoutedTable table, Cql.Relation relation) {
        Schema.Column column = table.schema()
                .column(relation.column())
                .orElseThrow(() -> new InvalidRequestException(
                        table.spec().name(),
                        "it has no column \"%s\". It has %s."
                                .formatted(
                                        relation.column(),
                                        table.schema().columns().stream()
                                                .map(Schema.Column::name)
                                                .toList())));
        Condition.Operator operator = switch (relation.comparison()) {
            case EQ, IN -> Condition.Operator.IN;
            case NE -> Condition.Operator.NOT_IN;
            case LT -> Condition.Operator.LT;
            case LE -> Condition.Operator.LE;
            case GT -> Condition.Operator.GT;
            case GE -> Condition.Operator.GE;
            // A plan does not depend on where in a text the pattern must lie.
            case CONTAINS, LIKE -> Condition.Operator.CONTAINS;
            case CONTAINS_KEY -> Condition.Operator.CONTAINS_KEY;
        };
        return new Condition(
                column.name(),
                operator,
                relation.terms().stream()
                        .map(term -> constant(column.name(), term, Constants.operandType(column.type(), operator)))
                        .toList());
    }

    private static int number(Cql.Term term) {
        return (Integer) constant("a limit", term, DataTypes.INT);
    }

    private static Object constant(String purpose, Cql.Term term, DataType type) {
        Object value;
        try {
            value = term instanceof Cql.Literal literal ? Constants.parse(literal.text(), type) : null;
        } catch (InvalidRequestException quotesTheValue) {
            throw new InvalidRequestException(
                    "The constant given for %s is not of type %s.".formatted(purpose, type.asCql(false, true)));
        }
        if (value == null) {
            throw new InvalidRequestException("A query to explain needs a constant in place of each marker or null.");
        }
        return value;
    }
}
