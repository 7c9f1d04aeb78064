package io.dateline.spring.internal;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.Condition.Operator;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.internal.bind.Scalars;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.bind.UnroutableException;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.CqlValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CQL that query objects can state: whole columns, plain values and five aggregates. Each method throws {@link
 * InvalidRequestException} for anything else.
 */
public final class SimpleCql {
    private SimpleCql() {}

    public static String column(Expression expression) {
        if (expression instanceof Expression.Column column) {
            return column.name();
        }
        throw new InvalidRequestException("It has a function, a tuple or an element where a whole column is needed.");
    }

    public static Schema.Column column(Expression expression, Schema schema) {
        return column(column(expression), schema);
    }

    public static Schema.Column column(String name, Schema schema) {
        return schema.column(name)
                .orElseThrow(() -> new InvalidRequestException(
                        "The table has no column \"%s\". It has %s; a name with capitals needs double quotes."
                                .formatted(
                                        name,
                                        schema.columns().stream()
                                                .map(Schema.Column::name)
                                                .toList())));
    }

    /** Empty for {@code *}. */
    public static List<Field> fields(Cql.Select select) {
        if (select.json() != null) {
            throw new InvalidRequestException("It selects JSON.");
        }
        return select.selectors().stream()
                .map(selector -> selector.alias() == null
                        ? field(selector.expression())
                        : field(selector.expression()).as(selector.alias()))
                .toList();
    }

    /** A query with the statement's groups and order alone. */
    public static Query arrangement(Cql.Select select) {
        if (select.nearest() != null) {
            throw new InvalidRequestException("It is a vector search.");
        }
        return Query.all()
                .groupBy(select.groupBy().stream().map(SimpleCql::column).toArray(String[]::new))
                .orderBy(select.orderBy().toArray(Order[]::new));
    }

    public static Operator operator(Cql.Relation relation) {
        return switch (relation.comparison()) {
            case EQ, IN -> Operator.IN;
            case NE -> Operator.NOT_IN;
            case LT -> Operator.LT;
            case LE -> Operator.LE;
            case GT -> Operator.GT;
            case GE -> Operator.GE;
            case CONTAINS -> Operator.CONTAINS;
            case LIKE -> Operator.LIKE;
            case CONTAINS_KEY -> Operator.CONTAINS_KEY;
            case IS_NOT -> throw new InvalidRequestException("It has a condition with IS NOT.");
        };
    }

    /** One term, or any number after IN. */
    public static List<Expression> terms(Cql.Relation relation) {
        return relation.comparison() == Cql.Comparison.IN && relation.right() instanceof Expression.Items items
                ? items.parts()
                : List.of(relation.right());
    }

    /** Requires a marker or a constant. */
    public static void requirePlain(Expression term) {
        if (!(term instanceof Expression.Marker)
                && term.all().anyMatch(part -> part instanceof Expression.Marker || part instanceof Expression.Call)) {
            throw new InvalidRequestException("It has a value that is worked out by a function, or from parameters.");
        }
    }

    /** The value of a constant in the text. A time without an offset is in UTC. */
    public static @Nullable Object constant(String text, Expression term, DataType type, String receiver) {
        try {
            return CqlValues.decode(
                    type,
                    new Terms(text, new Scalars(true))
                            .compile(term, type, receiver)
                            .value(List.of()));
        } catch (UnroutableException e) {
            throw new InvalidRequestException(String.valueOf(e.getMessage()), e);
        }
    }

    private static Field field(Expression selected) {
        if (!(selected instanceof Expression.Call call)
                || call.keyspace() != null
                || call.parts().size() > 1) {
            return Field.column(column(selected));
        }
        if (call.name().equals("count") && call.parts().stream().allMatch(Expression.Constant.class::isInstance)) {
            return Field.count();
        }
        String column = column(call.parts().isEmpty() ? call : call.parts().get(0));
        return switch (call.name()) {
            case "count" -> Field.count(column);
            case "sum" -> Field.sum(column);
            case "avg" -> Field.avg(column);
            case "min" -> Field.min(column);
            case "max" -> Field.max(column);
            default -> throw new InvalidRequestException("It selects the function " + call.name() + "().");
        };
    }
}
