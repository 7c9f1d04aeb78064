package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of rows within a partition, as CQL can state it: equal on the first clustering columns, and between two values
 * on the next. Bounds are in ascending value order, whatever the clustering order.
 */
public record KeyRange(
        Clustering prefix, @Nullable Bound lower, @Nullable Bound upper) {

    public static final KeyRange ALL = of(Clustering.NONE);

    public record Bound(ByteBuffer value, boolean inclusive) {

        /** Whichever bound leaves less, where {@code inward} orders values from the bound's own end. */
        public Bound tighter(Comparator<ByteBuffer> inward, @Nullable Bound other) {
            if (other == null) {
                return this;
            }
            int order = inward.compare(value, other.value);
            return order > 0 || (order == 0 && !inclusive) ? this : other;
        }
    }

    public static KeyRange of(Clustering prefix) {
        return new KeyRange(prefix, null, null);
    }

    public boolean isBounded() {
        return lower != null || upper != null;
    }

    /** Whether the range is one row. */
    public boolean isRow(Table table) {
        return boundColumn(table) == table.keySize();
    }

    /** The column that the bounds apply to. */
    public int boundColumn(Table table) {
        return table.partitionSize() + prefix.size();
    }

    /** Narrows the range to values above a bound. */
    public KeyRange above(Table table, Bound bound) {
        return new KeyRange(prefix, bound.tighter(table.order(boundColumn(table)), lower), upper);
    }

    /** Narrows the range to values below a bound. */
    public KeyRange below(Table table, Bound bound) {
        return new KeyRange(
                prefix, lower, bound.tighter(table.order(boundColumn(table)).reversed(), upper));
    }

    public boolean isEmpty(Table table) {
        if (lower == null || upper == null) {
            return false;
        }
        int order = table.order(boundColumn(table)).compare(lower.value(), upper.value());
        return order > 0 || (order == 0 && !(lower.inclusive() && upper.inclusive()));
    }

    /** Whether a row of the partition is in the range. */
    public boolean holds(Table table, Cells row) {
        RowKey key = row.key(table);
        for (int i = 0, column = table.partitionSize(); i < prefix.size(); i++, column++) {
            if (table.order(column).compare(prefix.get(i), key.get(column)) != 0) {
                return false;
            }
        }
        return !isBounded() || reaches(table, key.get(boundColumn(table)));
    }

    private boolean reaches(Table table, ByteBuffer value) {
        Bound at = new Bound(value, true);
        return !above(table, at).below(table, at).isEmpty(table);
    }

    /** A range of time that holds all these rows of a partition. */
    public TimeRange times(Table table, PartitionKey partition) {
        TimeAxis time = table.time();
        if (time == null || time.column() < partition.size()) {
            return TimeRange.at(table.timeOf(partition));
        }
        if (time.column() < boundColumn(table)) {
            return TimeRange.at(time.millisOf(prefix.get(time.column() - table.partitionSize())));
        }
        return time.column() == boundColumn(table) ? between(time, lower, upper) : TimeRange.ALL;
    }

    /** A range of time that holds every value between two bounds. */
    public static TimeRange between(TimeAxis time, @Nullable Bound lower, @Nullable Bound upper) {
        long from = lower == null ? Long.MIN_VALUE : time.millisOf(lower.value());
        if (upper == null) {
            return TimeRange.since(from);
        }
        long last = time.millisOf(upper.value());
        boolean endsBeforeIt = !upper.inclusive() && time.firstValueFrom(last).equals(upper.value());
        return new TimeRange(from, endsBeforeIt ? last : last + 1);
    }

    /** Narrows the range to a time, if the time is the bound column. */
    public KeyRange during(Table table, TimeRange times) {
        TimeAxis time = table.time();
        if (time == null || time.column() != boundColumn(table)) {
            return this;
        }
        KeyRange range = this;
        if (times.from() != Long.MIN_VALUE) {
            range = range.above(table, new Bound(time.firstValueFrom(times.from()), true));
        }
        if (times.to() != Long.MAX_VALUE) {
            range = range.below(table, new Bound(time.firstValueFrom(times.to()), false));
        }
        return range;
    }

    /**
     * The parts of this range that follow a clustering prefix in reading order. It takes several, because not every
     * store compares tuples: after (a, b) come {@code = a AND > b}, then {@code > a}.
     */
    public List<KeyRange> after(Table table, Clustering position, boolean inclusive, boolean reversed) {
        int first = table.partitionSize();
        for (int i = 0; i < Math.min(prefix.size(), position.size()); i++) {
            int order = table.order(first + i).compare(prefix.get(i), position.get(i));
            if (order != 0) {
                return (order > 0) == (table.isDescending(first + i) == reversed) ? List.of(this) : List.of();
            }
        }
        if (position.size() <= prefix.size()) {
            return inclusive ? List.of(this) : List.of();
        }
        boolean holdsPosition = reaches(table, position.get(prefix.size()));
        List<KeyRange> parts = new ArrayList<>();
        for (int i = holdsPosition ? position.size() - 1 : prefix.size(); i >= prefix.size(); i--) {
            KeyRange whole = i == prefix.size() ? this : of(position.prefix(i));
            Bound past = new Bound(position.get(i), inclusive && i == position.size() - 1);
            boolean ascending = table.isDescending(first + i) == reversed;
            KeyRange part = ascending ? whole.above(table, past) : whole.below(table, past);
            if (!part.isEmpty(table)) {
                parts.add(part);
            }
        }
        return parts;
    }
}
