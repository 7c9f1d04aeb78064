package io.dateline.internal.mirror;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.RowKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the {@linkplain Mender#alignKeys keys of rows aligned} right after their writes, many at a time on one thread. Only
 * what cannot be aligned at once is marked in the journal. Marking every such write would keep the journal from ever
 * being empty, and so hold the gates for as long as the application runs.
 */
final class KeyAligner {
    private static final Logger LOG = LoggerFactory.getLogger(KeyAligner.class);
    private static final int ROWS_PER_ROUND = 500;
    private static final int MOST_WAITING = 20_000;

    private final String table;
    private final Mender mender;
    private final Marker marker;
    private final Workers workers;
    private final Queue<Request> requests = new ArrayDeque<>();
    private int waiting;
    private boolean running;

    private record Request(List<Mark> rows, CompletableFuture<Boolean> done) {}

    KeyAligner(String table, Mender mender, Marker marker, Workers workers) {
        this.table = table;
        this.mender = mender;
        this.marker = marker;
        this.workers = workers;
    }

    /** Completes once the rows are aligned or marked. Never fails. */
    synchronized CompletableFuture<Void> align(List<Mark> rows) {
        if (waiting >= MOST_WAITING) {
            return marker.mark(rows);
        }
        Request request = new Request(rows, new CompletableFuture<>());
        requests.add(request);
        waiting += rows.size();
        if (!running) {
            running = true;
            workers.blocking().execute(this::run);
        }
        return Futures.all(List.of(request.done()));
    }

    synchronized boolean isIdle() {
        return !running;
    }

    private void run() {
        for (List<Request> round = take(); !round.isEmpty(); round = take()) {
            List<Mark> left = unaligned(
                    round.stream().flatMap(request -> request.rows().stream()).toList());
            if (!left.isEmpty()) {
                marker.mark(left).join();
            }
            round.forEach(request -> request.done().complete(true));
        }
    }

    private synchronized List<Request> take() {
        List<Request> round = new ArrayList<>();
        int rows = 0;
        while (rows < ROWS_PER_ROUND && !requests.isEmpty()) {
            round.add(requests.element());
            rows += requests.remove().rows().size();
        }
        waiting -= rows;
        running = !round.isEmpty();
        return round;
    }

    private List<Mark> unaligned(List<Mark> rows) {
        try {
            Set<RowKey> unknown =
                    mender.alignKeys(rows.stream().map(Mark::key).distinct().toList());
            return rows.stream().filter(row -> unknown.contains(row.key())).toList();
        } catch (RuntimeException e) {
            // Mending the marks meets the same fault, and reports it.
            LOG.debug("Table {}: {} rows are left to the journal", table, rows.size(), e);
            return rows;
        }
    }
}
