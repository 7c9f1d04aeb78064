package io.dateline.internal.query;

import static java.util.Objects.requireNonNull;

import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The rows that conditions select, divided into what the primary key leads to and what is tested on each row.
 *
 * @param keyValues the values, ascending, of each leading key column that is fixed by equality or IN; empty for a scan
 * @param partitions in key order
 * @param times holds every selected row
 */
public record Selection(
        List<List<ByteBuffer>> keyValues,
        List<PartitionKey> partitions,
        List<KeyRange> ranges,
        TimeRange times,
        List<Filter> residual) {

    public static Selection of(Table table, List<Condition> conditions, Limits limits) {
        for (Condition condition : conditions) {
            if (hasTuples(condition)) {
                return withTuples(table, conditions, limits);
            }
        }
        Map<Integer, List<Condition>> pending = new HashMap<>();
        conditions.forEach(
                condition -> pending.computeIfAbsent(table.indexOf(condition.column()), column -> new ArrayList<>())
                        .add(condition));

        int fixed = 0;
        while (fixed < table.keySize() && fixes(pending.getOrDefault(fixed, List.of()))) {
            fixed++;
        }
        if (fixed < table.partitionSize()) {
            TimeRange times = times(table, pending, List.of());
            return new Selection(List.of(), List.of(), List.of(KeyRange.ALL), times, filters(table, pending));
        }

        List<List<ByteBuffer>> keyValues = new ArrayList<>();
        double keys = 1;
        for (int column = 0; column < fixed; column++) {
            keyValues.add(values(table, column, requireNonNull(pending.get(column))));
            keys *= keyValues.get(column).size();
        }
        checkPartitions(table, keys, limits);
        TimeRange times = times(table, pending, keyValues);
        for (int column = 0; column < fixed; column++) {
            pending.remove(column);
        }
        if (keys == 0) {
            return new Selection(keyValues, List.of(), List.of(), times, filters(table, pending));
        }

        KeyRange bounds = KeyRange.ALL;
        if (fixed < table.keySize() && pending.containsKey(fixed)) {
            bounds = bounds(table, fixed, pending.get(fixed));
            pending.get(fixed).removeIf(Selection::isBound);
        }
        List<KeyRange> ranges = new ArrayList<>();
        for (List<ByteBuffer> prefix : Lists.product(keyValues.subList(table.partitionSize(), fixed))) {
            KeyRange range = new KeyRange(new Clustering(prefix), bounds.lower(), bounds.upper());
            if (!range.isEmpty(table)) {
                ranges.add(range);
            }
        }
        List<PartitionKey> partitions = new ArrayList<>();
        for (List<ByteBuffer> values : Lists.product(keyValues.subList(0, table.partitionSize()))) {
            partitions.add(new PartitionKey(values));
        }
        return new Selection(keyValues, partitions, ranges, times, filters(table, pending));
    }

    /** Refuses a request that would touch too many physical partitions in one period. */
    public static void checkPartitions(Table table, double partitions, Limits limits) {
        if (partitions > limits.maxPartitions()) {
            throw new InvalidRequestException(
                    table.name(),
                    "the request names %.0f partitions, more than %d. Ask for fewer keys, or raise dateline.limits.max-partitions."
                            .formatted(partitions, limits.maxPartitions()));
        }
    }

    public boolean isScan() {
        return keyValues.isEmpty();
    }

    /** Whether an index answers one of the conditions. */
    public boolean usesIndex() {
        return firstIndexedColumn() < Integer.MAX_VALUE;
    }

    /** The least column with a condition that an index answers; {@link Integer#MAX_VALUE} if there is none. */
    public int firstIndexedColumn() {
        int first = Integer.MAX_VALUE;
        for (Filter filter : residual) {
            if (filter.inStore() != null && filter.inStore().index() != null) {
                first = Math.min(first, filter.column());
            }
        }
        return first;
    }

    /** Whether all selected rows have one value in a column. */
    public boolean isConstant(int column) {
        return column < keyValues.size() && keyValues.get(column).size() <= 1;
    }

    private static boolean hasTuples(Condition condition) {
        return !condition.values().isEmpty() && condition.values().get(0) instanceof Serialized.Tuple;
    }

    /** Not every store compares tuples, so a wider selection on single columns is read, and the client tests the tuples. */
    private static Selection withTuples(Table table, List<Condition> conditions, Limits limits) {
        List<Condition> wider = new ArrayList<>();
        List<Filter> tests = new ArrayList<>();
        for (Condition condition : conditions) {
            if (!hasTuples(condition)) {
                wider.add(condition);
                continue;
            }
            int first = table.indexOf(condition.column());
            Filter test = Filter.ofTuples(table, first, condition);
            tests.add(test);
            Condition.Operator operator = switch (condition.operator()) {
                case LT -> Condition.Operator.LE;
                case GT -> Condition.Operator.GE;
                default -> condition.operator();
            };
            IntStream.range(0, isBound(condition) ? 1 : test.width())
                    .forEach(i -> wider.add(new Condition(
                            table.column(first + i).name(),
                            operator,
                            condition.values().stream()
                                    .<Object>map(tuple -> new Serialized.Value(
                                            ((Serialized.Tuple) tuple).values().get(i)))
                                    .toList())));
        }
        Selection wide = of(table, wider, limits);
        return new Selection(
                wide.keyValues, wide.partitions, wide.ranges, wide.times, Lists.concat(wide.residual, tests));
    }

    private static boolean fixes(List<Condition> conditions) {
        for (Condition condition : conditions) {
            if (condition.operator() == Condition.Operator.IN) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBound(Condition condition) {
        return switch (condition.operator()) {
            case LT, LE, GT, GE -> true;
            default -> false;
        };
    }

    /** The values of a column's first IN that pass its other conditions. */
    private static List<ByteBuffer> values(Table table, int column, List<Condition> conditions) {
        if (conditions.size() == 1 && conditions.get(0).values().size() == 1) {
            return List.of(table.encode(column, conditions.get(0).values().get(0)));
        }
        List<Condition> others = new ArrayList<>(conditions);
        Condition in = conditions.stream()
                .filter(condition -> condition.operator() == Condition.Operator.IN)
                .findFirst()
                .orElseThrow();
        others.remove(in);
        Set<ByteBuffer> values = new TreeSet<>(table.order(column));
        in.values().forEach(value -> values.add(table.encode(column, value)));
        for (Condition other : others) {
            values.removeIf(
                    Filter.test(table, table.column(column).type(), other).negate());
        }
        return List.copyOf(values);
    }

    /** The tightest bounds on a column, in a range whose prefix means nothing. */
    private static KeyRange bounds(Table table, int column, List<Condition> conditions) {
        KeyRange.Bound lower = null;
        KeyRange.Bound upper = null;
        for (Condition condition : conditions) {
            if (!isBound(condition)) {
                continue;
            }
            Condition.Operator operator = condition.operator();
            KeyRange.Bound bound = new KeyRange.Bound(
                    table.encode(column, condition.values().get(0)),
                    operator == Condition.Operator.GE || operator == Condition.Operator.LE);
            if (operator == Condition.Operator.GE || operator == Condition.Operator.GT) {
                lower = bound.tighter(table.order(column), lower);
            } else {
                upper = bound.tighter(table.order(column).reversed(), upper);
            }
        }
        return new KeyRange(Clustering.NONE, lower, upper);
    }

    private static TimeRange times(
            Table table, Map<Integer, List<Condition>> conditions, List<List<ByteBuffer>> keyValues) {
        TimeAxis time = table.time();
        List<Condition> onTime = time == null ? null : conditions.get(time.column());
        if (time == null || onTime == null) {
            return TimeRange.ALL;
        }
        if (fixes(onTime)) {
            List<ByteBuffer> values = time.column() < keyValues.size()
                    ? keyValues.get(time.column())
                    : values(table, time.column(), onTime);
            // They ascend, and so do their times.
            return values.isEmpty()
                    ? new TimeRange(0, 0)
                    : TimeRange.at(time.millisOf(values.get(0)))
                            .span(TimeRange.at(time.millisOf(values.get(values.size() - 1))));
        }
        KeyRange bounds = bounds(table, time.column(), onTime);
        return KeyRange.between(time, bounds.lower(), bounds.upper());
    }

    private static List<Filter> filters(Table table, Map<Integer, List<Condition>> conditions) {
        List<Filter> filters = new ArrayList<>();
        conditions.forEach((column, onColumn) -> filters.addAll(Filter.ofColumn(table, column, onColumn)));
        return filters;
    }
}
