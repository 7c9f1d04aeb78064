package io.dateline.internal.catalog;

import io.dateline.Split;
import io.dateline.internal.layout.OverflowRange;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Adds to a catalog record the ranges that rows need in order to be written to the overflow table. */
record OverflowRanges(Table table, long now) {
    /** From so far ahead, one range serves every partition. */
    private static final Duration FAR_AHEAD = Duration.ofDays(30 * 365);
    /** Bounds the record's size. Past it, the shard's two nearest ranges become one. */
    private static final int RANGES_AHEAD_PER_SHARD = 8;

    /** Leaves alone a row whose period has a table by now. */
    CatalogRecord holding(CatalogRecord record, RowKey key) {
        long time = table.timeOf(key);
        int shard = OverflowRange.shardOf(table, key.partition());
        List<CatalogRecord.Entry> tables = record.tables();
        if (time < record.floor()
                || tables.stream().anyMatch(entry -> entry.period().contains(time))
                || record.overflowRanges().stream().anyMatch(range -> range.holds(shard, time))) {
            return record;
        }
        if (!tables.isEmpty()
                && time < Math.min(now, tables.get(0).from())
                && !table.legacyKind().hasRows()) {
            return record.startingAt(tables.get(0).from());
        }
        long end = tables.isEmpty() ? now : tables.get(tables.size() - 1).to();
        if (time >= Math.max(end, now + FAR_AHEAD.toMillis())) {
            return adding(
                    record,
                    OverflowRange.EVERY_SHARD,
                    TimeRange.since(Math.max(end, around(time, Split.YEAR).from())),
                    end);
        }
        return adding(record, shard, around(time, Split.DAY), end);
    }

    /** Only ranges after the last table are widened, since a table may have rows in any earlier gap between two. */
    private static CatalogRecord adding(CatalogRecord record, int shard, TimeRange added, long end) {
        List<OverflowRange> ranges = new ArrayList<>();
        List<TimeRange> own = new ArrayList<>(List.of(added));
        for (OverflowRange range : record.overflowRanges()) {
            if (range.shard() == shard) {
                own.add(range.times());
            } else {
                ranges.add(range);
            }
        }
        List<TimeRange> union = TimeRange.union(own);
        int firstAhead =
                (int) union.stream().filter(times -> times.from() < end).count();
        if (union.size() - firstAhead > RANGES_AHEAD_PER_SHARD) {
            int nearest = IntStream.range(firstAhead, union.size() - 1)
                    .boxed()
                    .min(Comparator.comparingLong(
                            i -> union.get(i + 1).from() - union.get(i).to()))
                    .orElseThrow();
            union.set(nearest, union.get(nearest).span(union.remove(nearest + 1)));
        }
        union.forEach(times -> ranges.add(new OverflowRange(shard, times.from(), times.to())));
        return record.withOverflow(record.overflow(), ranges);
    }

    private TimeRange around(long time, Split unit) {
        return new Periods(unit, table.spec().zone()).containing(time);
    }
}
