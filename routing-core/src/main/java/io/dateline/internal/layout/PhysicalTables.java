package io.dateline.internal.layout;

import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tables that hold one logical table in one store: one for each period, and in a split target one for the rest. */
public final class PhysicalTables {
    public static final PhysicalTables NONE = new PhysicalTables(List.of(), Long.MIN_VALUE);

    private final List<PhysicalTable> tables;
    private final List<PhysicalTable> periods;
    private final long floor;
    private final long start;
    private final List<OverflowRange> ranges;
    private final @Nullable Overflow overflow;

    public PhysicalTables(List<PhysicalTable> tables, long floor) {
        this(tables, floor, floor, List.of());
    }

    /** Takes the {@link #floor} and the {@link #start}. */
    public PhysicalTables(List<PhysicalTable> tables, long floor, long start, List<OverflowRange> ranges) {
        this.tables = tables.stream()
                .sorted(Comparator.comparing(PhysicalTable::isOverflow)
                        .thenComparingLong(table -> table.period().from()))
                .toList();
        this.periods = this.tables.stream().filter(table -> !table.isOverflow()).toList();
        this.floor = floor;
        this.start = Math.max(floor, start);
        this.ranges = ranges;
        this.overflow = periods.size() == tables.size()
                ? null
                : new Overflow(this.tables.get(periods.size()), periods, floor, ranges);
    }

    /** The period tables, oldest first, and then any overflow table. */
    public List<PhysicalTable> tables() {
        return tables;
    }

    /** The row time below which retention has dropped everything. */
    public long floor() {
        return floor;
    }

    /** The row time before which no period will get a table. */
    public long start() {
        return start;
    }

    public @Nullable PhysicalTable overflow() {
        return overflow == null ? null : overflow.table();
    }

    public PhysicalTables map(UnaryOperator<PhysicalTable> change) {
        return new PhysicalTables(tables.stream().map(change).toList(), floor, start, ranges);
    }

    /** The tables that may have rows of a time, in the order of {@link #tables}. */
    public List<PhysicalTable> overlapping(TimeRange times) {
        return overflow != null && overflow.mayHold(times)
                ? Lists.concat(periodsOverlapping(times), List.of(overflow.table()))
                : periodsOverlapping(times);
    }

    /** The tables that may have one partition's rows of a time. */
    public List<PhysicalTable> overlapping(PartitionKey partition, TimeRange times) {
        return overflowTimes(partition, times).isEmpty() ? periodsOverlapping(times) : overlapping(times);
    }

    public List<PhysicalTable> periodsOverlapping(TimeRange times) {
        if (times.isEmpty()) {
            return List.of();
        }
        int first = firstEndingAfter(times.from());
        int end = first;
        while (end < periods.size() && periods.get(end).period().from() < times.to()) {
            end++;
        }
        return periods.subList(first, end);
    }

    /** The times for which a partition's rows are in the overflow table, as far as they overlap a range. */
    public List<TimeRange> overflowTimes(PartitionKey partition, TimeRange times) {
        return overflow != null && overflow.mayHold(times) ? overflow.timesOf(partition, times) : List.of();
    }

    /** The one table that can have the row with this key and time; null if there is none. */
    public @Nullable PhysicalTable homeOf(RowKey key, long time) {
        PhysicalTable period = periodAt(time);
        boolean overflows = overflow != null && time >= floor && (period == null || overflow.keeps(key, time));
        return overflows ? overflow() : period;
    }

    /** Whether the row may not be written to the overflow table until an {@link OverflowRange} holds it. */
    public boolean lacksRange(RowKey key, long time) {
        return overflow != null && time >= floor && periodAt(time) == null && !overflow.hasRangeFor(key, time);
    }

    /** Whether every instant of the range has a period table, or never will. */
    public boolean covers(TimeRange times) {
        long reached = Math.max(times.from(), start);
        for (PhysicalTable table : periodsOverlapping(times)) {
            if (table.period().from() > reached) {
                return false;
            }
            reached = table.period().to();
        }
        return reached >= times.to();
    }

    private @Nullable PhysicalTable periodAt(long time) {
        int index = firstEndingAfter(time);
        return index < periods.size() && periods.get(index).period().from() <= time ? periods.get(index) : null;
    }

    private int firstEndingAfter(long millis) {
        int low = 0;
        int high = periods.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (periods.get(middle).period().to() > millis) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
