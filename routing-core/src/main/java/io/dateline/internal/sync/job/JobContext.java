package io.dateline.internal.sync.job;

import io.dateline.internal.concurrent.Futures;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What the body of a job works with.
 *
 * @param resumed whether another instance began the job
 */
public record JobContext(
        SyncOptions options,
        Throttle throttle,
        Progress progress,
        Executor threads,
        LatencyFeedback feedback,
        boolean resumed) {
    /** A unit that waits to recheck rows gives up its turn, but keeps a thread and its keys. */
    private static final int UNITS_PER_TURN = 8;

    public static JobContext of(SyncOptions options, Executor threads, LatencyFeedback feedback, boolean resumed) {
        Progress progress = new Progress();
        return new JobContext(options, new Throttle(options, feedback, progress), progress, threads, feedback, resumed);
    }

    /** Runs all the units of a pass, as {@link #drain} does. */
    public <T> void forEach(List<T> units, Consumer<T> work) {
        progress.beginPass(units.size(), 0);
        drain(new ArrayDeque<>(units), work);
    }

    /**
     * Runs units in parallel, and returns once none is left or running. Each is taken only when its turn has come, so
     * others may take from the queue too. After one has thrown no more are started, and its exception is thrown here.
     */
    public <T> void drain(Queue<T> units, Consumer<T> work) {
        int most = options.parallelism() * UNITS_PER_TURN;
        Semaphore underWay = new Semaphore(most);
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        Runnable release = () -> {
            throttle.turns().release();
            underWay.release();
        };
        while (true) {
            underWay.acquireUninterruptibly();
            throttle.turns().acquireUninterruptibly();
            T unit = outcome.isDone() ? null : units.poll();
            if (unit == null) {
                release.run();
                break;
            }
            CompletableFuture.runAsync(() -> work.accept(unit), threads).whenComplete((done, error) -> {
                if (error == null) {
                    progress.unitEnded();
                } else {
                    outcome.completeExceptionally(error);
                }
                release.run();
            });
        }
        underWay.acquireUninterruptibly(most);
        outcome.complete(true);
        Futures.await(outcome);
    }

    /** Makes a call that blocks for long, without making a stop wait for it. */
    public <T> T stoppably(Supplier<T> call) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(call, threads);
        while (!result.isDone()) {
            throttle.sleep(Duration.ofMillis(20));
        }
        return Futures.await(result);
    }
}
