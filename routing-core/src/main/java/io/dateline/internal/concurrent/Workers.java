package io.dateline.internal.concurrent;

import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an engine runs on: its clock, and its own threads. Those are all daemons, and keep user code, compression and
 * waiting off the driver's.
 */
public final class Workers {
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger count = new AtomicInteger();

    // Neither pool is shut down, so that work in flight at close still completes its futures. Idle threads end.
    private final Executor compute = new ForkJoinPool(
            Math.max(2, Runtime.getRuntime().availableProcessors()),
            pool -> named(ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool), "compute"),
            null,
            true);
    private final Executor blocking = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            task -> named(new Thread(task), "background"));

    private final Clock clock;

    public Workers(Clock clock) {
        this.clock = clock;
    }

    /** Decides every wait and age that processes share or report. It stamps no write, and chooses no period. */
    public Clock clock() {
        return clock;
    }

    /** For merging, decoding and callers' continuations. */
    public Executor compute() {
        return compute;
    }

    /** For work that waits on a store. It has no bound of its own. */
    public Executor blocking() {
        return blocking;
    }

    /** A new pool for work that waits, with at most this many threads. */
    public Executor blocking(int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> named(new Thread(task), "background"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Continues on this thread if the future is done, and otherwise on a compute thread. */
    public <T extends @Nullable Object, R extends @Nullable Object> CompletableFuture<R> then(
            CompletableFuture<T> future, Function<T, CompletableFuture<R>> next) {
        return future.isDone() ? future.thenCompose(next) : future.thenComposeAsync(next, compute);
    }

    private <T extends Thread> T named(T thread, String kind) {
        thread.setName("dateline-" + kind + "-" + count.incrementAndGet());
        thread.setDaemon(true);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
