package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.PageSize;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SkippedRowsException;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.sync.Difference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The scan of one unit, page by page. */
final class UnitRun {
    private static final int MOST_PAGE_ROWS = 5_000;

    /** A heavier page is not held while the next is read. */
    private static final long MOST_OVERLAPPED_BYTES = 2 << 20;

    private final UnitRunner runner;
    private final Table table;
    private final Unit unit;
    private final Pace pace;
    private final RouteGuard watch;
    private final Tally tally;
    private final StorePair stores;
    private final Suspects suspects;
    private final Suspects echoes;
    private final RowSource.Detail detail;
    private final PageSize pageSize;
    private final PageSize lookupSize;
    private final long floor;
    private final Digests.@Nullable Builder digests;
    private @Nullable PartitionKey partition;
    private Timeline timeline = Timeline.LEGACY;
    private @Nullable Writing writing;

    /** A page that is on its way to the destination, and gives the reason for each key that was refused. */
    private record Writing(List<RowKey> keys, CompletableFuture<Map<RowKey, String>> refused) {}

    UnitRun(UnitRunner runner, Unit unit, Pace pace, RouteGuard watch, Tally tally) {
        this.runner = runner;
        this.table = runner.table();
        this.unit = unit;
        this.pace = pace;
        this.watch = watch;
        this.tally = tally;
        this.stores = new StorePair(
                runner, unit.source(), unit.task(), role -> runner.stated().get(), pace, watch);
        this.floor = runner.stores().floor();
        int most = Math.min(MOST_PAGE_ROWS, stores.destination().capabilities().bulkRows());
        this.pageSize = PageSize.startingAt(most);
        this.lookupSize = PageSize.startingAt(most);
        boolean repairs = unit.task() != Task.VERIFY;
        this.suspects = new Suspects(stores, repairs, new PageSize(most), pace, watch, tally);
        this.echoes = new Suspects(stores, repairs, new PageSize(most), pace, watch, tally.echoes());
        this.digests = unit.task() == Task.DIGEST ? new Digests.Builder(table, unit.scanned() == unit.source()) : null;
        boolean needsCells = unit.scanned() == unit.source() || unit.task() != Task.REPAIR;
        this.detail = needsCells ? RowSource.Detail.CELLS : RowSource.Detail.KEYS;
    }

    void run() {
        RowSource scanned =
                scansSource() ? stores.source() : stores.destination().rows();
        try (RowSource.Scan scan = runner.narrowed(scanned, unit.source()).scan(unit.part(), detail)) {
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
            finishWriting();
        } finally {
            // A job that ends lets go of the gate, so none of its writes may still be under way.
            if (writing != null) {
                writing.refused().handle((refused, failure) -> true).join();
            }
        }
        suspects.settle();
        echoes.settle();
        watch.check();
        if (digests != null) {
            tally.summed(digests.build());
        }
    }

    private boolean scansSource() {
        return unit.scanned() == unit.source();
    }

    /** Deals with one page, and gives its number of rows. Only a light page that is being written is held while the unit waits. */
    private int nextPage(RowSource.Scan scan, int wanted) {
        StorePair.Originals page;
        try {
            page = Attempts.persistently(pace, failed -> stores.read(() -> scan.next(wanted)));
        } catch (SkippedRowsException rows) {
            if (digests == null) {
                tally.skipped(rows);
            } else {
                digests.addUnknown();
            }
            return 0;
        }
        long bytes = pageSize.observe(page.rows());
        int scanned = page.rows().size() + scan.listed();
        tally.scanned(scanned);
        List<StoredRow> mine = inScope(present(page.rows()));
        if (digests != null) {
            for (StoredRow row : mine) {
                digests.add(row, page.readAt() + runner.timing().graceMicros());
            }
        } else if (scansSource()) {
            StorePair.Originals originals = stores.withLifetimes(
                    new StorePair.Originals(new ArrayList<>(mine), page.readAt(), page.deadline()));
            if (unit.task() == Task.COPY) {
                copy(originals);
                if (bytes > MOST_OVERLAPPED_BYTES) {
                    finishWriting();
                }
            } else {
                compare(sound(originals), page.readAt());
            }
        } else {
            seekExtras(mine, page.readAt());
        }
        return scanned;
    }

    /** Shows each row beside what the other store has at its key, or refuses it if that cannot be read. */
    private void pairUp(
            List<StoredRow> rows,
            Function<List<RowKey>, List<@Nullable StoredRow>> other,
            BiConsumer<StoredRow, @Nullable StoredRow> action) {
        Attempts.inBatches(
                rows,
                lookupSize,
                batch -> {
                    List<@Nullable StoredRow> found = Attempts.persistently(pace, failed -> other.apply(keys(batch)));
                    lookupSize.observe(found);
                    for (int i = 0; i < batch.size(); i++) {
                        action.accept(batch.get(i), found.get(i));
                    }
                },
                (row, reason) -> tally.refused(row.key(), reason));
    }

    private List<StoredRow> inScope(List<StoredRow> rows) {
        List<StoredRow> mine = new ArrayList<>(rows.size());
        for (StoredRow row : rows) {
            PartitionKey next = row.key().partition();
            if (!next.equals(partition)) {
                partition = next;
                timeline = runner.routes().of(table, next);
            }
            long time = table.timeOf(row.key());
            if (time >= floor
                    && UnitRunner.isSyncedFrom(unit.source(), timeline.phaseAt(time))
                    && (unit.proven().isEmpty() || !unit.proven().contains(Digests.groupOf(table, row.key())))) {
                mine.add(row);
            }
        }
        return mine;
    }

    /** Gives the rows that can be copied now. A row with an {@link Obstacle} is reported, and one that changed is rechecked. */
    private List<StoredRow> sound(StorePair.Originals originals) {
        List<StoredRow> sound = new ArrayList<>(originals.rows().size());
        for (StoredRow row : present(originals.rows())) {
            Obstacle obstacle = stores.obstacleTo(row, originals.readAt());
            if (obstacle != null) {
                tally.blocked(row.key(), obstacle);
            } else if (row.has(Expiry.Basis.UNSTEADY)) {
                suspects.add(row.key());
            } else {
                sound.add(row);
            }
        }
        return sound;
    }

    /** Begins to write a page once the last is written, and leaves the unit free to read the next meanwhile. */
    private void copy(StorePair.Originals page) {
        finishWriting();
        writing = send(page);
    }

    /** A page that could not be written is read again: by then it may hold rows that have been deleted. */
    private void finishWriting() {
        Writing page = writing;
        if (page == null) {
            return;
        }
        try {
            count(page);
        } catch (StoreException firstFailure) {
            pageSize.shrink(page.keys().size());
            Attempts.inBatches(
                    page.keys(),
                    pageSize,
                    keys -> Attempts.persistently(pace, failed -> count(send(stores.lookUpOriginals(keys)))),
                    tally::refused);
        }
        writing = null;
    }

    private Writing send(StorePair.Originals page) {
        List<StoredRow> rows = sound(page);
        List<Change> changes = new ArrayList<>(rows.size());
        rows.forEach(row -> stores.rewrites().copy(stores.pair(row, null, page.readAt()), changes));
        watch.check();
        return new Writing(
                keys(rows), Futures.attempt(() -> stores.destination().send(changes, page.deadline())));
    }

    /** Waits for a page to be written, and gives the number of its rows that were. */
    private int count(Writing page) {
        Map<RowKey, String> refused = Futures.await(page.refused());
        int copied = page.keys().size() - refused.size();
        refused.forEach(tally::refused);
        tally.copied(copied);
        return copied;
    }

    private void compare(List<StoredRow> rows, long readAt) {
        pairUp(rows, stores::lookUpCopies, (original, copy) -> {
            if (!stores.pair(original, copy, readAt).differing().isEmpty()) {
                suspects.add(original.key());
            }
        });
    }

    /**
     * Rows that both stores have are left to the units that scan the source, except by a verification. The source may
     * have lacked such a row when it was scanned: one that was deleted there alone and has been written again since,
     * or that has expired or been deleted there alone in between. Its lifetimes are not looked for twice.
     */
    private void seekExtras(List<StoredRow> rows, long readAt) {
        Map<Boolean, List<StoredRow>> atHome =
                rows.stream().collect(Collectors.partitioningBy(row -> row.stray() == null));
        dealWithStrays(requireNonNull(atHome.get(false)));
        pairUp(requireNonNull(atHome.get(true)), keys -> stores.source().lookUp(keys, detail), (copy, original) -> {
            if (original == null) {
                suspects.add(copy.key());
            } else if (unit.task() == Task.VERIFY
                    && tally.echo() == null
                    && stores.pair(original, copy, readAt).differsInWhatIsKnown()) {
                echoes.add(copy.key());
            }
        });
    }

    /** A stray in legacy is the application's own row, and may be the only copy. */
    private void dealWithStrays(List<StoredRow> strays) {
        if (unit.task() != Task.REPAIR || stores.destination().role() == Role.LEGACY) {
            strays.forEach(tally::misplaced);
            return;
        }
        List<Boolean> gone = Attempts.persistently(
                pace,
                failed -> stores.destination()
                        .removeStrays(strays, Deadline.in(runner.timing().writeLimit())));
        for (int i = 0; i < strays.size(); i++) {
            if (gone.get(i)) {
                tally.repaired(Difference.Kind.MISPLACED_ROW);
            } else {
                tally.misplaced(strays.get(i));
            }
        }
    }

    private static List<RowKey> keys(List<StoredRow> rows) {
        return rows.stream().map(StoredRow::key).toList();
    }

    private static List<StoredRow> present(List<@Nullable StoredRow> rows) {
        List<StoredRow> present = new ArrayList<>(rows.size());
        for (StoredRow row : rows) {
            if (row != null) {
                present.add(row);
            }
        }
        return present;
    }
}
