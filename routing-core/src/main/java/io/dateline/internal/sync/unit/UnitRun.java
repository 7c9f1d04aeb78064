package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.PageSize;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SkippedRowsException;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Difference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scan of one unit, page by page. */
final class UnitRun {
    private static final int MOST_PAGE_ROWS = 5_000;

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
    private final PageSize lookupSize;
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
        int most = Math.min(MOST_PAGE_ROWS, destination.capabilities().bulkRows());
        this.pageSize = PageSize.startingAt(most);
        this.lookupSize = PageSize.startingAt(most);
        this.suspects = new Suspects(site, unit.task(), source, destination, new PageSize(most), pace, watch, tally);
        this.echoes =
                new Suspects(site, unit.task(), source, destination, new PageSize(most), pace, watch, tally.echoes());
        boolean needsCells = unit.scanned() == unit.source() || unit.task() == Task.VERIFY;
        this.detail = needsCells ? RowSource.Detail.CELLS : RowSource.Detail.KEYS;
    }

    void run() {
        try (RowSource.Scan scan = (scansSource() ? source : destination.rows()).scan(unit.part(), detail)) {
            while (scan.hasMore() && pace.wantsMore()) {
                int wanted = pace.admit(pageSize.rows());
                long start = System.nanoTime();
                int rows = nextPage(scan, wanted);
                suspects.recheckDue();
                echoes.recheckDue();
                pace.spent(rows, Duration.ofNanos(System.nanoTime() - start));
                suspects.makeRoom();
                echoes.makeRoom();
            }
        }
        suspects.settle();
        echoes.settle();
        watch.check();
    }

    private boolean scansSource() {
        return unit.scanned() == unit.source();
    }

    /** Deals with one page, and gives its number of rows. The page is not held while the unit waits. */
    private int nextPage(RowSource.Scan scan, int wanted) {
        Batch page;
        try {
            page = Attempts.persistently(pace, failed -> read(() -> scan.next(wanted)));
        } catch (SkippedRowsException rows) {
            tally.skipped(rows);
            return 0;
        }
        pageSize.observe(page.rows());
        tally.scanned(page.rows().size());
        List<StoredRow> mine = inScope(page.rows());
        if (!scansSource()) {
            seekExtras(mine, page.readAt());
        } else if (unit.task() == Task.COPY) {
            copy(new Batch(sound(mine), page.readAt(), page.deadline()));
        } else {
            compare(sound(mine), page.readAt());
        }
        return page.rows().size();
    }

    /** Shows each row beside what the other store has at its key, or refuses it if that cannot be read. */
    private void pairUp(
            List<StoredRow> rows,
            RowSource other,
            RowSource.Detail wanted,
            BiConsumer<StoredRow, @Nullable StoredRow> action) {
        Attempts.inBatches(
                rows,
                lookupSize,
                batch -> {
                    List<@Nullable StoredRow> found =
                            Attempts.persistently(pace, failed -> other.lookUp(keys(batch), wanted));
                    lookupSize.observe(found);
                    for (int i = 0; i < batch.size(); i++) {
                        action.accept(batch.get(i), found.get(i));
                    }
                },
                (row, reason) -> tally.refused(row.key(), reason));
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
            pageSize.shrink(page.rows().size());
            Attempts.inBatches(
                    keys(page.rows()),
                    pageSize,
                    keys -> Attempts.persistently(
                            pace,
                            failed -> write(read(() -> sound(present(source.lookUp(keys, RowSource.Detail.CELLS)))))),
                    tally::refused);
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
        pairUp(rows, destination.rows(), RowSource.Detail.CELLS, (original, copy) -> {
            if (differ(original, copy, readAt)) {
                suspects.add(original.key());
            }
        });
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
        pairUp(requireNonNull(atHome.get(true)), source, detail, (copy, original) -> {
            if (original == null) {
                suspects.add(copy.key());
            } else if (unit.task() == Task.VERIFY && tally.echo() == null && differ(original, copy, readAt)) {
                echoes.add(copy.key());
            }
        });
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
