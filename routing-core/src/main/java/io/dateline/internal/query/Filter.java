package io.dateline.internal.query;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.ValueEncoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A condition on {@code width} consecutive columns of a row, as the client tests it.
 *
 * @param inStore the same for a store to apply; null if none can
 */
public record Filter(
        int column,
        int width,
        Predicate<Cells> passes,
        @Nullable StoreFilter inStore) {

    public static boolean all(List<Filter> filters, Cells row) {
        for (Filter filter : filters) {
            if (!filter.passes().test(row)) {
                return false;
            }
        }
        return true;
    }

    static Filter of(Table table, int column, DataType type, Condition condition) {
        Predicate<ByteBuffer> test = test(table, type, condition);
        boolean nullPasses = condition.operator() == Condition.Operator.IS_NULL;
        return new Filter(
                column,
                1,
                row -> {
                    ByteBuffer value = row.get(column);
                    return value == null ? nullPasses : test.test(value);
                },
                null);
    }

    /** The conditions on one of the table's own columns. CQL takes only some of them together, and the client tests the others. */
    static List<Filter> ofColumn(Table table, int column, List<Condition> conditions) {
        List<Filter> filters = new ArrayList<>(conditions.size());
        List<StoreFilter> sent = new ArrayList<>(conditions.size());
        List<Condition> equalityFirst = new ArrayList<>(conditions);
        equalityFirst.sort(Comparator.comparing(condition -> condition.operator() != Condition.Operator.IN));
        for (Condition condition : equalityFirst) {
            Predicate<Cells> passes =
                    of(table, column, table.column(column).type(), condition).passes();
            StoreFilter inStore = StoreFilter.of(table, column, condition);
            boolean fits = inStore != null && sent.stream().allMatch(inStore::goesWith);
            if (inStore != null && fits) {
                sent.add(inStore);
            }
            filters.add(new Filter(column, 1, passes, fits ? inStore : null));
        }
        return filters;
    }

    /** Takes a condition with at least one operand, all of them {@linkplain Serialized.Tuple tuples}. */
    static Filter ofTuples(Table table, int column, Condition condition) {
        List<List<ByteBuffer>> tuples = condition.values().stream()
                .map(tuple -> ((Serialized.Tuple) tuple).values())
                .toList();
        IntPredicate holds = holds(condition.operator());
        return new Filter(
                column,
                tuples.get(0).size(),
                row -> row.get(column) != null
                        && tuples.stream().anyMatch(tuple -> holds.test(compare(table, column, row, tuple))),
                null);
    }

    private static int compare(Table table, int first, Cells row, List<ByteBuffer> tuple) {
        int order = 0;
        for (int i = 0; i < tuple.size() && order == 0; i++) {
            order = table.order(first + i).compare(requireNonNull(row.get(first + i)), tuple.get(i));
        }
        return order;
    }

    private static IntPredicate holds(Condition.Operator operator) {
        return switch (operator) {
            case LT -> order -> order < 0;
            case LE -> order -> order <= 0;
            case GT -> order -> order > 0;
            case GE -> order -> order >= 0;
            default -> order -> order == 0;
        };
    }

    /** The test of a value that is not null. */
    static Predicate<ByteBuffer> test(Table table, DataType type, Condition condition) {
        Condition.Operator operator = condition.operator();
        return switch (operator) {
            case IS_NULL -> value -> false;
            case NOT_NULL -> value -> true;
            case IN, NOT_IN -> {
                Set<ByteBuffer> operands = new HashSet<>(operands(table, type, condition));
                yield value ->
                        operands.contains(CqlValues.canonical(type, value)) == (operator == Condition.Operator.IN);
            }
            case LT, LE, GT, GE -> comparison(table, type, condition, holds(operator));
            case CONTAINS ->
                CqlValues.isCollection(type)
                        ? element(table, type, condition)
                        : text(table, type, condition, String::contains);
            case CONTAINS_KEY, CONTAINS_ENTRY -> {
                if (!(type instanceof MapType)) {
                    throw unsuited(table, type, condition);
                }
                yield element(table, type, condition);
            }
            case LIKE -> text(table, type, condition, Filter::isLike);
            case STARTS_WITH -> text(table, type, condition, String::startsWith);
            case ENDS_WITH -> text(table, type, condition, String::endsWith);
        };
    }

    private static Predicate<ByteBuffer> comparison(
            Table table, DataType type, Condition condition, IntPredicate holds) {
        ByteBuffer operand = operands(table, type, condition).get(0);
        Comparator<ByteBuffer> order = CqlOrder.of(type);
        return value -> holds.test(order.compare(value, operand));
    }

    /** The type of each of an operator's operands, for a column of a type. */
    static List<DataType> operandTypes(DataType type, Condition.Operator operator) {
        List<DataType> parts = CqlValues.isCollection(type) ? CqlValues.partTypes(type) : List.of(type);
        return switch (operator) {
            case CONTAINS -> parts.subList(parts.size() - 1, parts.size());
            case CONTAINS_KEY -> parts.subList(0, 1);
            case CONTAINS_ENTRY -> parts;
            default -> List.of(type);
        };
    }

    static ByteBuffer encode(Table table, Condition condition, int operand, DataType type) {
        return new ValueEncoder(table.name(), condition.column(), type, table.codecs())
                .encode(condition.values().get(operand));
    }

    /** An element has one part, or in a map two. The operands are those that it must have, from the first that is tested on. */
    private static Predicate<ByteBuffer> element(Table table, DataType type, Condition condition) {
        int parts = CqlValues.partTypes(type).size();
        int first = condition.operator() == Condition.Operator.CONTAINS ? parts - 1 : 0;
        List<DataType> types = operandTypes(type, condition.operator());
        List<ByteBuffer> operands = IntStream.range(0, types.size())
                .mapToObj(i -> CqlValues.canonical(types.get(i), encode(table, condition, i, types.get(i))))
                .toList();
        return value -> Lists.chunks(CqlValues.split(type, CqlValues.canonical(type, value)), parts).stream()
                .anyMatch(element ->
                        element.subList(first, first + operands.size()).equals(operands));
    }

    private static boolean isLike(String text, String pattern) {
        boolean anyStart = pattern.startsWith("%");
        String rest = anyStart ? pattern.substring(1) : pattern;
        if (rest.endsWith("%")) {
            String part = rest.substring(0, rest.length() - 1);
            return anyStart ? text.contains(part) : text.startsWith(part);
        }
        return anyStart ? text.endsWith(rest) : text.equals(rest);
    }

    private static Predicate<ByteBuffer> text(
            Table table, DataType type, Condition condition, BiPredicate<String, String> holds) {
        if (!CqlValues.isText(type)) {
            throw unsuited(table, type, condition);
        }
        String operand = CqlValues.text(operands(table, type, condition).get(0));
        return value -> holds.test(CqlValues.text(value), operand);
    }

    private static List<ByteBuffer> operands(Table table, DataType type, Condition condition) {
        ValueEncoder encoder = new ValueEncoder(table.name(), condition.column(), type, table.codecs());
        return condition.values().stream()
                .map(value -> CqlValues.canonical(type, encoder.encode(value)))
                .toList();
    }

    private static InvalidRequestException unsuited(Table table, DataType type, Condition condition) {
        return new InvalidRequestException(
                table.name(),
                "%s does not apply to %s, which is %s."
                        .formatted(condition.operator(), condition.column(), type.asCql(false, true)));
    }
}
