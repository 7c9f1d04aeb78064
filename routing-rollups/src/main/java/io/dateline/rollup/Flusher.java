package io.dateline.rollup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.RoutedTable;
import io.dateline.rollup.RunningTotals.Total;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the backlog's batches, retrying each until the table takes or refuses it.
 *
 * <p>A write sets a row to a total, so repeating it changes nothing. A row's next total is written only after the last
 * was acknowledged, and so has a later timestamp than any attempt that may still be on its way: those lose, in whatever
 * order they arrive.
 *
 * <p>Its state belongs to one thread, which runs none of the callers' code.
 */
final class Flusher {
    private static final Logger LOG = LoggerFactory.getLogger(Rollup.class);
    private static final int ROWS_PER_WRITE = 500;
    private static final int WRITES_AT_ONCE = 16;
    private static final long FIRST_BACKOFF_MILLIS = 50;
    private static final long LONGEST_BACKOFF_MILLIS = 2000;
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final RoutedTable table;
    private final String name;
    private final Backlog backlog;
    private final RunningTotals totals;
    private final Duration interval;
    private final Duration closeTimeout;
    private final ScheduledExecutorService thread;

    /** Never shut down, so that results still complete after close. Idle threads end. */
    private final Executor callbacks;

    private final AtomicBoolean hurried = new AtomicBoolean();
    private final Queue<Flush> ready = new ArrayDeque<>();
    private int writing;
    private long nextWarning = System.nanoTime();
    private volatile @Nullable Throwable lastFailure;

    /** A batch on its way, in parts that are small enough to get through a store that fails now and then. */
    private final class Flush {
        final Batch batch;
        final Iterator<Map.Entry<TotalKey, Long>> unsent;
        final Map<TotalKey, Total> part = new HashMap<>();
        int failures;
        boolean mayBeStored;

        Flush(Batch batch) {
            this.batch = batch;
            this.unsent = batch.increments.entrySet().iterator();
        }

        /** The same rows, with the same writers and totals, until they are stored. */
        List<Mutation> rows() {
            while (part.size() < ROWS_PER_WRITE && unsent.hasNext()) {
                Map.Entry<TotalKey, Long> increment = unsent.next();
                part.put(increment.getKey(), totals.plus(increment.getKey(), increment.getValue()));
            }
            List<Mutation> rows = new ArrayList<>();
            part.forEach((key, total) -> rows.add(RollupTable.row(key, total.writer(), total.events())));
            return rows;
        }
    }

    Flusher(RoutedTable table, Backlog backlog, RunningTotals totals, Duration interval, Duration closeTimeout) {
        this.table = table;
        this.name = table.spec().name();
        this.backlog = backlog;
        this.totals = totals;
        this.interval = interval;
        this.closeTimeout = closeTimeout;
        ThreadFactory daemons = task -> {
            Thread daemon = new Thread(task, "dateline-rollup-" + table.spec().name());
            daemon.setDaemon(true);
            return daemon;
        };
        thread = new ScheduledThreadPoolExecutor(1, daemons, new ThreadPoolExecutor.DiscardPolicy());
        callbacks = Executors.newCachedThreadPool(daemons);
    }

    void start() {
        thread.scheduleWithFixedDelay(this::flushAll, interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Begins to store everything that has been tracked. Does not block. */
    void hurry() {
        if (!hurried.getAndSet(true)) {
            thread.execute(this::flushAll);
        }
    }

    synchronized void close() {
        if (thread.isShutdown()) {
            return;
        }
        backlog.close();
        CompletableFuture<Void> finished = Batch.allOf(backlog.unfinished());
        hurry();
        // A refusal has been reported already. An interrupt is left for the caller: shutdown is when counts get lost.
        finished.exceptionally(refusal -> null)
                .completeOnTimeout(null, closeTimeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        thread.shutdownNow();
        List<Batch> left = backlog.unfinished();
        if (!left.isEmpty()) {
            DatelineException failure = new DatelineException(
                    "Table %s: its rollup closed after %s with %d event(s) not acknowledged. Each series may or may not have them."
                            .formatted(
                                    name,
                                    closeTimeout,
                                    left.stream()
                                            .mapToLong(batch -> batch.events)
                                            .sum()),
                    lastFailure);
            callbacks.execute(() -> left.forEach(batch -> batch.outcome.completeExceptionally(failure)));
            throw failure;
        }
    }

    private void flushAll() {
        hurried.set(false);
        backlog.takeAll().forEach(batch -> ready.add(new Flush(batch)));
        sendReady();
    }

    private void sendReady() {
        while (writing < WRITES_AT_ONCE && !ready.isEmpty()) {
            Flush flush = ready.remove();
            writing++;
            completedFuture(flush)
                    .thenCompose(next -> table.writeAsync(next.rows()))
                    .whenCompleteAsync((done, error) -> written(flush, error), thread);
        }
    }

    private void written(Flush flush, @Nullable Throwable error) {
        writing--;
        Throwable cause = error instanceof CompletionException ? error.getCause() : error;
        if (cause == null) {
            stored(flush);
        } else if (cause instanceof InvalidRequestException) {
            refused(flush, cause);
        } else {
            retry(flush, cause);
        }
        sendReady();
    }

    private void stored(Flush flush) {
        backlog.progressed();
        flush.part.forEach(totals::remember);
        flush.part.clear();
        flush.failures = 0;
        flush.mayBeStored = true;
        if (flush.unsent.hasNext()) {
            ready.add(flush);
        } else {
            finish(flush, () -> flush.batch.outcome.complete(null));
        }
    }

    /** Logs too, since most callers never look at their results. */
    private void refused(Flush flush, Throwable refusal) {
        String problem = "%s So %d event(s) of the day that begins at %s %s."
                .formatted(
                        refusal.getMessage(),
                        flush.batch.events,
                        flush.batch.lane.day(),
                        flush.mayBeStored ? "may be counted in only some series" : "are not counted");
        LOG.error(problem);
        DatelineException failure = flush.mayBeStored
                ? new DatelineException(problem, refusal)
                : new InvalidRequestException(problem, refusal);
        finish(flush, () -> flush.batch.outcome.completeExceptionally(failure));
    }

    private void retry(Flush flush, Throwable failure) {
        lastFailure = failure;
        flush.mayBeStored = true;
        if (System.nanoTime() - nextWarning >= 0) {
            nextWarning = System.nanoTime() + WARNING_INTERVAL_NANOS;
            LOG.warn("Table {}: its rollup could not store counts, and keeps trying", name, failure);
        }
        long ceiling = Math.min(LONGEST_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(flush.failures++, 10));
        Runnable again = () -> {
            ready.add(flush);
            sendReady();
        };
        thread.schedule(again, ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling), TimeUnit.MILLISECONDS);
    }

    private void finish(Flush flush, Runnable tellCallers) {
        backlog.finish(flush.batch).ifPresent(next -> ready.add(new Flush(next)));
        callbacks.execute(tellCallers);
    }
}
