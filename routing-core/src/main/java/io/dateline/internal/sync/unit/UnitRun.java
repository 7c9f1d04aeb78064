package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Difference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scan of one unit, page by page. */
final class UnitRun {

    private final Worksite site;
    private final Table table;
    private final Unit unit;
    private final Pace pace;
    private final RouteWatch watch;
    private final Tally tally;
    private final RowSource source;
    private final Destination destination;
    private final Rewrites rewrites;
    private final Suspects suspects;
    private final Suspects echoes;
    private final RowSource.Detail detail;
    private final PageSize pageSize;
    private final long floor;
    private List<ByteBuffer> partition = List.of();
    private Timeline timeline = Timeline.LEGACY;

    /** Rows, with the timestamp and the deadline that were taken before they were read. */
    private record Batch(List<StoredRow> rows, long readAt, Deadline deadline) {}

    UnitRun(Worksite site, Unit unit, Pace pace, RouteWatch watch, Tally tally) {
        this.site = site;
        this.table = site.table();
        this.unit = unit;
        this.pace = pace;
        this.watch = watch;
        this.tally = tally;
        this.source = site.stores().source(unit.source(), unit.task());
        this.destination = site.stores().destination(unit.source().other());
        this.floor = site.stores().floor();
        this.rewrites = new Rewrites(table, destination, site.timing());
        int most =
                Math.min(site.rowSizes().mostRows(), destination.capabilities().bulkRows());
        this.pageSize = site.rowSizes().pagesOf(unit, most);
        this.suspects = new Suspects(site, unit.task(), source, destination, new PageSize(most), pace, watch, tally);
        this.echoes =
                new Suspects(site, unit.task(), source, destination, new PageSize(most), pace, watch, tally.echoes());
        boolean needsCells = unit.scanned() == unit.source() || unit.task() == Task.VERIFY;
        this.detail = needsCells ? RowSource.Detail.CELLS : RowSource.Detail.KEYS;
    }

    void run() {
        boolean ofSource = unit.scanned() == unit.source();
        try (RowSource.Scan scan = (ofSource ? source : destination.rows()).scan(unit.part(), detail)) {
            while (scan.hasMore()) {
                int rows = pace.admit(pageSize.rows());
                long start = System.nanoTime();
                Batch page =
                        Attempts.persistently(pace, failed -> read(() -> scan.next(Math.max(1, rows >> (2 * failed)))));
                pageSize.observe(page.rows());
                tally.scanned(page.rows().size());
                List<StoredRow> mine = inScope(page.rows());
                if (!ofSource) {
                    seekExtras(mine, page.readAt());
                } else if (unit.task() == Task.COPY) {
                    copy(new Batch(sound(mine), page.readAt(), page.deadline()));
                } else {
                    compare(sound(mine), page.readAt());
                }
                suspects.recheckDue();
                echoes.recheckDue();
                pace.spent(page.rows().size(), Duration.ofNanos(System.nanoTime() - start));
                suspects.makeRoom();
                echoes.makeRoom();
            }
        }
        suspects.settle();
        echoes.settle();
        watch.check();
    }

    private Batch read(Supplier<List<StoredRow>> rows) {
        watch.check();
        long readAt = Timestamps.reserve(1);
        Deadline deadline = Deadline.in(site.timing().writeLimit());
        return new Batch(rows.get(), readAt, deadline);
    }

    private List<StoredRow> inScope(List<StoredRow> rows) {
        List<StoredRow> mine = new ArrayList<>(rows.size());
        for (StoredRow row : rows) {
            List<ByteBuffer> next = row.key().subList(0, table.partitionSize());
            if (!next.equals(partition)) {
                partition = next;
                timeline = site.routes().of(table, partition);
            }
            long time = table.timeOf(row.key());
            if (time >= floor && Worksite.isSyncedFrom(unit.source(), timeline.phaseAt(time))) {
                mine.add(row);
            }
        }
        return mine;
    }

    /** Reports the source's own bad rows, which are not for sync to change or to spread, and gives the rest. */
    private List<StoredRow> sound(List<StoredRow> rows) {
        List<StoredRow> sound = new ArrayList<>(rows.size());
        for (StoredRow row : rows) {
            if (row.stray() != null) {
                tally.misplaced(row);
            } else if (row.damage() != null) {
                tally.refused(row.key(), row.damage());
            } else {
                sound.add(row);
            }
        }
        return sound;
    }

    /** A page that could not be written is read again: by then it may hold rows that have been deleted. */
    private void copy(Batch page) {
        try {
            write(page);
        } catch (StoreException firstFailure) {
            pageSize.shrink();
            for (List<List<ByteBuffer>> keys : Lists.chunks(keys(page.rows()), pageSize.rows())) {
                Attempts.persistently(
                        pace, failed -> write(read(() -> sound(present(source.lookUp(keys, RowSource.Detail.CELLS))))));
            }
        }
    }

    private Batch write(Batch page) {
        List<Change> changes = new ArrayList<>(page.rows().size());
        page.rows().forEach(row -> rewrites.copy(row, page.readAt(), changes));
        watch.check();
        Map<List<ByteBuffer>, String> refused = destination.write(changes, page.deadline());
        refused.forEach(tally::refused);
        tally.copied(page.rows().size() - refused.size());
        return page;
    }

    private void compare(List<StoredRow> rows, long readAt) {
        List<@Nullable StoredRow> copies =
                Attempts.persistently(pace, failed -> destination.rows().lookUp(keys(rows), RowSource.Detail.CELLS));
        for (int i = 0; i < rows.size(); i++) {
            if (differ(rows.get(i), copies.get(i), readAt)) {
                suspects.add(rows.get(i).key());
            }
        }
    }

    private boolean differ(@Nullable StoredRow original, @Nullable StoredRow copy, long readAt) {
        return !new RowPair(table, site.timing(), original, copy, readAt)
                .differing()
                .isEmpty();
    }

    /**
     * Rows that both stores have are left to the units that scan the source, except by a verification. The source may
     * have lacked such a row when it was scanned: one that was deleted there alone and has been written again since,
     * or that has expired or been deleted there alone in between.
     */
    private void seekExtras(List<StoredRow> rows, long readAt) {
        Map<Boolean, List<StoredRow>> atHome =
                rows.stream().collect(Collectors.partitioningBy(row -> row.stray() == null));
        dealWithStrays(requireNonNull(atHome.get(false)));
        List<StoredRow> copies = requireNonNull(atHome.get(true));
        List<List<ByteBuffer>> keys = keys(copies);
        List<@Nullable StoredRow> originals = Attempts.persistently(pace, failed -> source.lookUp(keys, detail));
        for (int i = 0; i < keys.size(); i++) {
            if (originals.get(i) == null) {
                suspects.add(keys.get(i));
            } else if (unit.task() == Task.VERIFY
                    && tally.echo() == null
                    && differ(originals.get(i), copies.get(i), readAt)) {
                echoes.add(keys.get(i));
            }
        }
    }

    /** A stray in legacy is the application's own row, and may be the only copy. */
    private void dealWithStrays(List<StoredRow> strays) {
        if (unit.task() != Task.REPAIR || destination.role() == Role.LEGACY) {
            strays.forEach(tally::misplaced);
            return;
        }
        List<Boolean> gone = Attempts.persistently(
                pace,
                failed -> destination.removeStrays(
                        strays, Deadline.in(site.timing().writeLimit())));
        for (int i = 0; i < strays.size(); i++) {
            if (gone.get(i)) {
                tally.repaired(Difference.Kind.MISPLACED_ROW);
            } else {
                tally.misplaced(strays.get(i));
            }
        }
    }

    private static List<List<ByteBuffer>> keys(List<StoredRow> rows) {
        return rows.stream().map(StoredRow::key).toList();
    }

    private static List<StoredRow> present(List<@Nullable StoredRow> rows) {
        return rows.stream().flatMap(Stream::ofNullable).toList();
    }
}
