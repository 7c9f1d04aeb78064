package io.dateline.internal.layout;

import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The table for rows that were written while their period had none, and which rows those are. */
final class Overflow {
    private final PhysicalTable table;
    private final List<TimeRange> gaps = new ArrayList<>();
    private final Map<Integer, List<TimeRange>> byShard = new HashMap<>();
    /** A time that holds every range that overlaps a period table. It is empty until an overflowed period gets a table. */
    private final TimeRange besidePeriods;

    /** Takes the period tables, oldest first. */
    Overflow(PhysicalTable table, List<PhysicalTable> periods, long floor, List<OverflowRange> ranges) {
        this.table = table;
        long reached = floor;
        for (PhysicalTable period : periods) {
            gaps.add(new TimeRange(reached, period.period().from()));
            reached = period.period().to();
        }
        gaps.add(TimeRange.since(reached));
        gaps.removeIf(TimeRange::isEmpty);
        ranges.forEach(range -> byShard.computeIfAbsent(range.shard(), shard -> new ArrayList<>())
                .add(range.times()));
        this.besidePeriods = ranges.stream()
                .map(OverflowRange::times)
                .filter(times ->
                        periods.stream().anyMatch(period -> period.period().overlaps(times)))
                .reduce(TimeRange::span)
                .orElse(new TimeRange(0, 0))
                .intersect(TimeRange.since(floor));
    }

    PhysicalTable table() {
        return table;
    }

    /** Whether some partition may have rows of these times here. */
    boolean mayHold(TimeRange times) {
        for (TimeRange gap : gaps) {
            if (gap.overlaps(times)) {
                return true;
            }
        }
        return besidePeriods.overlaps(times);
    }

    /** Whether a row is in the overflow table even though its period has a table. */
    boolean keeps(RowKey key, long time) {
        return besidePeriods.contains(time) && hasRangeFor(key, time);
    }

    boolean hasRangeFor(RowKey key, long time) {
        return rangesOf(table.logical().baseKey(key).partition()).anyMatch(times -> times.contains(time));
    }

    /** The times for which a partition's rows are here, ascending and apart. Only those that overlap are given. */
    List<TimeRange> timesOf(PartitionKey partition, TimeRange overlapping) {
        List<TimeRange> times = new ArrayList<>(gaps);
        if (besidePeriods.overlaps(overlapping)) {
            // A view's partition may have rows of any shard.
            (table.logical().isView() ? byShard.values().stream().flatMap(List::stream) : rangesOf(partition))
                    .forEach(range -> times.add(range.intersect(besidePeriods)));
        }
        times.removeIf(range -> !range.overlaps(overlapping));
        return times.size() < 2 ? times : TimeRange.union(times);
    }

    private Stream<TimeRange> rangesOf(PartitionKey partition) {
        return Stream.of(
                        OverflowRange.EVERY_SHARD,
                        OverflowRange.shardOf(table.logical().base(), partition))
                .flatMap(shard -> byShard.getOrDefault(shard, List.of()).stream());
    }
}
