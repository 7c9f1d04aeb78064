package io.dateline.internal.bind;

import static java.util.Objects.requireNonNull;

import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.Selection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The exact rows and ranges that the conditions of an UPDATE or DELETE name. */
record KeyRanges(Table table, Limits limits) {

    record Target(PartitionKey partition, KeyRange range) {}

    /** One end of a slice, on as many columns as it has values. */
    private record End(List<ByteBuffer> values, boolean inclusive) {
        static @Nullable End of(KeyRange.@Nullable Bound bound) {
            return bound == null ? null : new End(List.of(bound.value()), bound.inclusive());
        }

        KeyRange.Bound onFirstColumn() {
            return new KeyRange.Bound(values.get(0), inclusive && values.size() == 1);
        }

        /** The same end among the rows that have its first value; null if it says no more of those. */
        @Nullable
        End rest() {
            return values.size() == 1 ? null : new End(values.subList(1, values.size()), inclusive);
        }
    }

    List<Target> of(List<Condition> conditions) {
        List<Condition> single = new ArrayList<>();
        End lower = null;
        End upper = null;
        for (int i = 0; i < conditions.size(); i++) {
            Condition condition = conditions.get(i);
            Operator operator = condition.operator();
            if (condition.values().isEmpty() || !(condition.values().get(0) instanceof Serialized.Tuple tuple)) {
                single.add(condition);
            } else if (operator == Operator.IN) {
                return ofEachTuple(condition, Lists.without(conditions, i));
            } else if (operator == Operator.GT || operator == Operator.GE) {
                lower = new End(tuple.values(), operator == Operator.GE);
            } else {
                upper = new End(tuple.values(), operator == Operator.LE);
            }
        }
        if (conditions.stream().anyMatch(condition -> condition.values().isEmpty())) {
            return List.of();
        }
        Selection selection = Selection.of(table, single, limits);
        if (selection.isScan() || !selection.residual().isEmpty()) {
            throw new InvalidRequestException(
                    table.name(), "an UPDATE or DELETE must name its rows by their primary key.");
        }
        List<KeyRange> ranges = new ArrayList<>();
        for (KeyRange range : selection.ranges()) {
            slice(
                    range.prefix(),
                    lower == null ? End.of(range.lower()) : lower,
                    upper == null ? End.of(range.upper()) : upper,
                    ranges);
        }
        return selection.partitions().stream()
                .flatMap(partition -> ranges.stream().map(range -> new Target(partition, range)))
                .toList();
    }

    private List<Target> ofEachTuple(Condition in, List<Condition> others) {
        int first = table.indexOf(in.column());
        return in.values().stream()
                .map(tuple -> ((Serialized.Tuple) tuple).values())
                .map(values -> IntStream.range(0, values.size())
                        .mapToObj(
                                i -> Condition.eq(table.column(first + i).name(), new Serialized.Value(values.get(i))))
                        .toList())
                .flatMap(equal -> of(Lists.concat(others, equal)).stream())
                .distinct()
                .toList();
    }

    /** Not every store compares tuples, so after (a, b) come {@code = a AND > b} and {@code > a}. */
    private void slice(Clustering prefix, @Nullable End lower, @Nullable End upper, List<KeyRange> ranges) {
        KeyRange between = new KeyRange(
                prefix, lower == null ? null : lower.onFirstColumn(), upper == null ? null : upper.onFirstColumn());
        if (!between.isEmpty(table)) {
            ranges.add(between);
        }
        int order = lower == null || upper == null
                ? -1
                : table.order(between.boundColumn(table))
                        .compare(lower.values().get(0), upper.values().get(0));
        End lowerRest = lower == null ? null : lower.rest();
        End upperRest = upper == null ? null : upper.rest();
        if (order < 0 && lowerRest != null) {
            slice(extended(prefix, requireNonNull(lower)), lowerRest, null, ranges);
        }
        if (order < 0 && upperRest != null) {
            slice(extended(prefix, requireNonNull(upper)), null, upperRest, ranges);
        }
        if (order == 0
                && (lowerRest != null || upperRest != null)
                && (lowerRest != null || requireNonNull(lower).inclusive())
                && (upperRest != null || requireNonNull(upper).inclusive())) {
            slice(extended(prefix, requireNonNull(lower)), lowerRest, upperRest, ranges);
        }
    }

    private static Clustering extended(Clustering prefix, End end) {
        return new Clustering(Lists.concat(prefix.values(), end.values().subList(0, 1)));
    }
}
