package io.dateline.internal.sync.unit;

import io.dateline.internal.store.Deadline;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.PageSize;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Difference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Rechecks the rows that differed in a scan, until each is seen equal, is known to differ, or has been repaired and
 * read back. The scan goes on meanwhile, unless too many are waiting.
 */
final class Suspects {
    private static final int MOST_WAITING = 5_000;

    /** A repair is safe at any time. It waits for these looks only so as not to count a mirror that is under way. */
    private static final int LOOKS_BEFORE_REPAIR = 3;

    private final Worksite site;
    private final Task task;
    private final RowSource source;
    private final Destination destination;
    private final Rewrites rewrites;
    private final PageSize pageSize;
    private final Pace pace;
    private final RouteWatch watch;
    private final Tally tally;
    private final Queue<Suspect> waiting = new PriorityQueue<>((one, other) -> Long.signum(one.due() - other.due()));

    private record Look(List<RowPair> pairs, Deadline deadline) {}

    Suspects(
            Worksite site,
            Task task,
            RowSource source,
            Destination destination,
            PageSize pageSize,
            Pace pace,
            RouteWatch watch,
            Tally tally) {
        this.site = site;
        this.task = task;
        this.source = source;
        this.destination = destination;
        this.rewrites = new Rewrites(site.table(), destination, site.timing());
        this.pageSize = pageSize;
        this.pace = pace;
        this.watch = watch;
        this.tally = tally;
    }

    void add(List<ByteBuffer> key) {
        waiting.add(new Suspect(key));
    }

    void recheckDue() {
        long now = System.nanoTime();
        while (isDue(now)) {
            List<Suspect> batch = new ArrayList<>();
            while (isDue(now) && batch.size() < pageSize.rows()) {
                batch.add(waiting.remove());
            }
            Attempts.inBatches(
                    batch,
                    pageSize,
                    some -> Attempts.persistently(pace, failed -> recheck(some)).forEach(waiting::add),
                    (suspect, reason) -> tally.refused(suspect.key(), reason));
        }
    }

    void makeRoom() {
        waitUntilAtMost(MOST_WAITING);
    }

    void settle() {
        waitUntilAtMost(0);
    }

    private void waitUntilAtMost(int size) {
        while (waiting.size() > size) {
            pace.idle(Duration.ofNanos(waiting.element().due() - System.nanoTime()));
            long start = System.nanoTime();
            recheckDue();
            pace.spent(0, Duration.ofNanos(System.nanoTime() - start));
        }
    }

    private boolean isDue(long now) {
        return !waiting.isEmpty() && waiting.element().due() - now <= 0;
    }

    /** Gives the suspects that need another look. Nothing is counted until the repairs are sent, so it can be repeated. */
    private List<Suspect> recheck(List<Suspect> batch) {
        Look look = read(batch.stream().map(Suspect::key).toList());
        List<Runnable> verdicts = new ArrayList<>();
        List<Suspect> undecided = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        Map<Suspect, Runnable> attempts = new HashMap<>();
        for (int i = 0; i < batch.size(); i++) {
            Suspect suspect = batch.get(i);
            RowPair pair = look.pairs().get(i);
            BitSet open = suspect.look(pair);
            Runnable verdict = verdict(suspect, pair, open);
            if (verdict != null) {
                verdicts.add(verdict);
                continue;
            }
            undecided.add(suspect);
            if (task == Task.REPAIR && (pair.isCertain(open) || suspect.looks() >= LOOKS_BEFORE_REPAIR)) {
                rewrites.repair(pair, open, suspect.repairs() != null, changes);
                attempts.put(suspect, () -> suspect.repaired(pair.kind(open), pair.readAt()));
            }
        }
        if (!changes.isEmpty()) {
            watch.confirm();
        }
        Map<List<ByteBuffer>, String> refused = destination.write(changes, look.deadline());
        attempts.values().forEach(Runnable::run);
        verdicts.forEach(Runnable::run);
        refused.forEach(tally::refused);
        undecided.removeIf(suspect -> refused.containsKey(suspect.key()));
        return undecided;
    }

    /** How to count the suspect, or null if it is too early to say. */
    private @Nullable Runnable verdict(Suspect suspect, RowPair pair, BitSet open) {
        String damage = pair.original() == null ? null : pair.original().damage();
        Suspect.Repairs repairs = suspect.repairs();
        if (damage != null) {
            return () -> tally.refused(suspect.key(), damage);
        }
        if (open.isEmpty()) {
            return repairs == null ? () -> {} : () -> tally.repaired(repairs.kind());
        }
        if (task == Task.REPAIR) {
            String why = "A repair does not show. The copy may have a cell or a delete that is stamped in the future.";
            return suspect.isBeyondRepair(pair)
                    ? () -> tally.unresolved(pair.kind(open), suspect.key(), open, why)
                    : null;
        }
        if (pair.isCertain(open) || suspect.hasStood(pair)) {
            return () -> tally.unresolved(pair.kind(open), suspect.key(), open, null);
        }
        return suspect.isRestless(pair)
                ? () -> tally.unresolved(Difference.Kind.UNSETTLED, suspect.key(), open, null)
                : null;
    }

    /** Reads the copy first. Writes reach the source first, so whatever the copy then shows, the source has had. */
    private Look read(List<List<ByteBuffer>> keys) {
        watch.check();
        List<@Nullable StoredRow> copies = destination.rows().lookUp(keys, RowSource.Detail.CELLS);
        long readAt = Timestamps.reserve(1);
        Deadline deadline = Deadline.in(site.timing().writeLimit());
        List<@Nullable StoredRow> originals = source.lookUp(keys, RowSource.Detail.CELLS);
        List<RowPair> pairs = new ArrayList<>();
        List<@Nullable StoredRow> either = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            pairs.add(new RowPair(site.table(), site.timing(), originals.get(i), copies.get(i), readAt));
            either.add(originals.get(i) == null ? copies.get(i) : originals.get(i));
        }
        pageSize.observe(either);
        return new Look(pairs, deadline);
    }
}
