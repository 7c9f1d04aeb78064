package io.dateline.internal.sync.unit;

import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.PageSize;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.sync.Difference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Rechecks the rows that differed in a scan, until each is seen equal, is known to differ, or has been repaired and
 * read back. The scan goes on meanwhile, unless too many are waiting.
 */
final class Suspects {
    private static final int MOST_WAITING = 5_000;

    /** A repair is safe at any time. It waits for these looks only so as not to count a mirror that is under way. */
    private static final int LOOKS_BEFORE_REPAIR = 3;

    private final StorePair stores;
    private final boolean repairs;
    private final PageSize pageSize;
    private final Pace pace;
    private final RouteGuard watch;
    private final Verdicts tally;
    private final Queue<Suspect> waiting = new PriorityQueue<>((one, other) -> Long.signum(one.due() - other.due()));

    private record Look(List<RowPair> pairs, Deadline deadline) {}

    Suspects(StorePair stores, boolean repairs, PageSize pageSize, Pace pace, RouteGuard watch, Verdicts tally) {
        this.stores = stores;
        this.repairs = repairs;
        this.pageSize = pageSize;
        this.pace = pace;
        this.watch = watch;
        this.tally = tally;
    }

    void add(RowKey key) {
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
        waitUntil(() -> waiting.size() <= MOST_WAITING);
    }

    void settle() {
        waitUntil(waiting::isEmpty);
    }

    /** Gives the keys of the rows that are still undecided after a time. */
    List<RowKey> settleWithin(Duration time) {
        Deadline end = Deadline.in(time);
        waitUntil(() -> waiting.isEmpty()
                || (end.hasPassed() && waiting.stream().allMatch(suspect -> suspect.looks() > LOOKS_BEFORE_REPAIR)));
        return waiting.stream().map(Suspect::key).toList();
    }

    private void waitUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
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
            BitSet repairable = pair.repairable(open);
            if (repairs && !repairable.isEmpty() && (pair.isCertain(open) || suspect.looks() >= LOOKS_BEFORE_REPAIR)) {
                stores.rewrites().repair(pair, repairable, suspect.repairs() != null, changes);
                attempts.put(suspect, () -> suspect.repaired(pair.kind(repairable), pair.readAt()));
            }
        }
        if (!changes.isEmpty()) {
            watch.confirm();
        }
        Map<RowKey, String> refused = stores.destination().write(changes, look.deadline());
        attempts.values().forEach(Runnable::run);
        verdicts.forEach(Runnable::run);
        refused.forEach(tally::refused);
        undecided.removeIf(suspect -> refused.containsKey(suspect.key()));
        return undecided;
    }

    /** How to count the suspect, or null if it is too early to say. */
    private @Nullable Runnable verdict(Suspect suspect, RowPair pair, BitSet open) {
        Obstacle obstacle = pair.original() == null ? null : stores.obstacleTo(pair.original(), pair.readAt());
        Suspect.Repairs made = suspect.repairs();
        if (obstacle != null) {
            return () -> tally.blocked(suspect.key(), obstacle);
        }
        if (open.isEmpty()) {
            return made == null ? () -> {} : () -> tally.repaired(made.kind());
        }
        if (pair.withKnownProblem(open).isEmpty()) {
            return () -> tally.blocked(
                    suspect.key(), Obstacle.unknownLifetime(stores.destination().role()));
        }
        if (repairs && suspect.isBeyondRepair(pair)) {
            String why = "A repair does not show. The copy may have a cell or a delete that is stamped in the future.";
            return () -> tally.unresolved(pair.kind(open), suspect.key(), open, why);
        }
        if (!repairs && (pair.isCertain(pair.withKnownProblem(open)) || suspect.hasStood(pair))) {
            return () -> unresolved(pair.kind(open), suspect, pair, open);
        }
        return suspect.isRestless(pair) ? () -> unresolved(Difference.Kind.UNSETTLED, suspect, pair, open) : null;
    }

    private void unresolved(Difference.Kind kind, Suspect suspect, RowPair pair, BitSet open) {
        tally.unresolved(kind, suspect.key(), open, null);
        open.stream().forEach(position -> {
            Cell original = pair.originalCell(position);
            Cell copy = pair.copiedCell(position);
            // A stamp in the future says nothing of when it was written, and a copy that was just written keeps up.
            if (original != null
                    && original.writeTime() <= pair.readAt()
                    && (copy == null || copy.writeTime() < Math.min(original.writeTime(), pair.safeTime()))) {
                tally.missed(suspect.key(), original.writeTime());
            }
        });
    }

    /** Reads the copy first. Writes reach legacy first, so whatever the target then shows, legacy has had. */
    private Look read(List<RowKey> keys) {
        List<@Nullable StoredRow> copies = stores.lookUpCopies(keys);
        StorePair.Originals read = stores.lookUpOriginals(keys);
        stores.checkTables(keys);
        List<@Nullable StoredRow> originals = read.rows();
        List<RowPair> pairs = new ArrayList<>();
        List<@Nullable StoredRow> either = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            pairs.add(stores.pair(originals.get(i), copies.get(i), read.readAt()));
            either.add(originals.get(i) == null ? copies.get(i) : originals.get(i));
        }
        pageSize.observe(either);
        return new Look(pairs, read.deadline());
    }
}
