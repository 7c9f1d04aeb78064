package io.dateline.internal.sync.job;

import io.dateline.internal.concurrent.Futures;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the body of a job works with. */
public record JobContext(SyncOptions options, Throttle throttle, Progress progress, Executor threads) {
    /** A unit that waits to recheck rows gives up its turn, but keeps a thread and its keys. */
    private static final int UNITS_PER_TURN = 8;

    /**
     * Runs units in parallel, and returns once none is running. After one has thrown no more are started, and its
     * exception is thrown here.
     *
     * @param resumed how many more units the pass has, that need not be run
     */
    public <T> void forEach(List<T> units, int resumed, Consumer<T> work) {
        progress.beginPass(units.size(), resumed);
        int most = options.parallelism() * UNITS_PER_TURN;
        Semaphore underWay = new Semaphore(most);
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        for (T unit : units) {
            underWay.acquireUninterruptibly();
            throttle.turns().acquireUninterruptibly();
            Runnable release = () -> {
                throttle.turns().release();
                underWay.release();
            };
            if (outcome.isDone()) {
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
