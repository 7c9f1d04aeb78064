package io.dateline;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * A test of one column. Values compare as in CQL, and a null cell passes only {@link Operator#IS_NULL}. If an index
 * answers it, they compare as that index does.
 *
 * @param values the operands, as Java values that the driver can encode for the column's type
 */
public record Condition(String column, Operator operator, List<Object> values) {

    public enum Operator {
        IN,
        NOT_IN,
        LT,
        LE,
        GT,
        GE,
        /** An element of a list or set, a value of a map, or a part of a text. */
        CONTAINS,
        CONTAINS_KEY,
        /** A key of a map, and its value. */
        CONTAINS_ENTRY,
        STARTS_WITH,
        ENDS_WITH,
        /** CQL's LIKE, whose pattern may have {@code %} at either end. */
        LIKE,
        IS_NULL,
        NOT_NULL
    }

    public Condition {
        for (Object value : values) {
            if (value == null) {
                throw new InvalidRequestException(
                        "The condition on %s has a null value. Pass a value, or test with isNull.".formatted(column));
            }
        }
        values = List.copyOf(values);
        int operands = switch (operator) {
            case IS_NULL, NOT_NULL -> 0;
            case CONTAINS_ENTRY -> 2;
            default -> 1;
        };
        if (operator != Operator.IN && operator != Operator.NOT_IN && values.size() != operands) {
            throw new InvalidRequestException(
                    "%s on %s takes %d value(s), not %d.".formatted(operator, column, operands, values.size()));
        }
    }

    public static Condition of(String column, Operator operator, Object value) {
        return new Condition(column, operator, Collections.singletonList(value));
    }

    public static Condition eq(String column, Object value) {
        return of(column, Operator.IN, value);
    }

    public static Condition ne(String column, Object value) {
        return of(column, Operator.NOT_IN, value);
    }

    public static Condition in(String column, Collection<?> values) {
        return new Condition(column, Operator.IN, new ArrayList<>(values));
    }

    public static Condition lt(String column, Object value) {
        return of(column, Operator.LT, value);
    }

    public static Condition le(String column, Object value) {
        return of(column, Operator.LE, value);
    }

    public static Condition gt(String column, Object value) {
        return of(column, Operator.GT, value);
    }

    public static Condition ge(String column, Object value) {
        return of(column, Operator.GE, value);
    }

    public static Condition isNull(String column) {
        return new Condition(column, Operator.IS_NULL, List.of());
    }

    public static Condition notNull(String column) {
        return new Condition(column, Operator.NOT_NULL, List.of());
    }

    /** Leaves the values out, so that it is safe to log. */
    @Override
    public String toString() {
        return column + " " + operator;
    }
}
