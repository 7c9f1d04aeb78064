package io.dateline.internal.mirror;

import io.dateline.DatelineException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Lists;
import io.dateline.internal.write.Timestamps;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts marks in the journal. Those of writes that legacy did not acknowledge wait in memory and are mended from there: in
 * the journal, a few such writes in each grace period would hold the gates for ever. They are lost only with the process,
 * whose eviction then voids the verification.
 */
public final class Marker {
    private static final Logger LOG = LoggerFactory.getLogger(Marker.class);
    private static final int MOST_WAITING = 50_000;

    private final Journal journal;
    private final Mender mender;
    private final Workers workers;
    private final Set<Mark> waiting = new LinkedHashSet<>();
    private long dropped;

    public Marker(Journal journal, Mender mender, Workers workers) {
        this.mender = mender;
        this.journal = journal;
        this.workers = workers;
    }

    /** Completes once the marks are in the journal or waiting in memory. Never fails. */
    CompletableFuture<Void> mark(List<Mark> marks) {
        return Futures.done()
                .thenComposeAsync(begin -> journal.mark(marks), workers.compute())
                .exceptionallyCompose(mendingReportsIt -> {
                    keep(marks);
                    return Futures.done();
                });
    }

    /** Leaves marks in memory, and so spares a legacy that has just failed. */
    synchronized void keep(List<Mark> marks) {
        if (waiting.size() < MOST_WAITING) {
            waiting.addAll(marks);
        } else {
            dropped++;
        }
    }

    synchronized boolean isIdle() {
        return waiting.isEmpty() && dropped == 0;
    }

    /**
     * Mends the waiting marks that are due, and journals those that cannot be mended at once. Blocks.
     *
     * @param onLoss run if some were dropped for want of room
     */
    public void mendDue(Runnable onLoss) {
        long now = Timestamps.now();
        clear(onLoss, mark -> mark.dueAt() <= now, this::unmended);
    }

    /** Journals every waiting mark, for other instances to mend. Blocks. */
    public void handOver(Runnable onLoss) {
        clear(onLoss, mark -> true, marks -> marks);
    }

    private void clear(Runnable onLoss, Predicate<Mark> which, UnaryOperator<List<Mark>> toJournal) {
        List<Mark> marks;
        long lost;
        synchronized (this) {
            marks = waiting.stream().filter(which).toList();
            lost = dropped;
        }
        if (lost > 0) {
            onLoss.run();
            synchronized (this) {
                dropped = Math.max(0, dropped - lost);
            }
        }
        for (List<Mark> chunk : Lists.chunks(marks, Journal.SEGMENT_ENTRIES)) {
            Futures.await(journal.mark(toJournal.apply(chunk)));
            synchronized (this) {
                chunk.forEach(waiting::remove);
            }
        }
    }

    private List<Mark> unmended(List<Mark> marks) {
        try {
            Mender.Remainder left = mender.mend(marks);
            return marks.stream()
                    .filter(mark ->
                            left.later().contains(mark) || left.refused().containsKey(mark))
                    .toList();
        } catch (DatelineException e) {
            // The journal's replay meets the same fault, and reports it.
            LOG.debug("{} rows are left to the journal", marks.size(), e);
            return marks;
        }
    }
}
