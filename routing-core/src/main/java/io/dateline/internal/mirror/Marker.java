package io.dateline.internal.mirror;

import io.dateline.internal.model.Lists;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.Workers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Puts marks in the journal. Those that legacy cannot take at once wait in memory, where they are lost only with the
 * process, whose eviction then voids the verification.
 */
public final class Marker {
    private static final int MOST_WAITING = 50_000;

    private final Journal journal;
    private final Workers workers;
    private final List<Mark> waiting = new ArrayList<>();
    private long dropped;

    public Marker(Journal journal, Workers workers) {
        this.journal = journal;
        this.workers = workers;
    }

    /** Completes once the marks are in the journal or waiting for {@link #flush}. Never fails. */
    CompletableFuture<Void> mark(List<Mark> marks) {
        return Futures.done()
                .thenComposeAsync(begin -> journal.mark(marks), workers.compute())
                .exceptionallyCompose(flushReportsIt -> {
                    keep(marks);
                    return Futures.done();
                });
    }

    /** Leaves marks for {@link #flush}, and so spares a legacy that has just failed. */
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
     * Journals the marks that are waiting. Blocks.
     *
     * @param onLoss run if some were dropped for want of room
     */
    public void flush(Runnable onLoss) {
        List<Mark> marks;
        long lost;
        synchronized (this) {
            marks = List.copyOf(waiting);
            lost = dropped;
        }
        if (lost > 0) {
            onLoss.run();
        }
        Lists.chunks(marks, Journal.SEGMENT_ENTRIES).forEach(chunk -> Futures.await(journal.mark(chunk)));
        synchronized (this) {
            waiting.removeAll(new HashSet<>(marks));
            dropped = Math.max(0, dropped - lost);
        }
    }
}
