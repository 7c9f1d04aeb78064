package io.dateline.internal.concurrent;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.internal.core.util.concurrent.BlockingOperation;
import io.dateline.DatelineException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins the asynchronous core to its callers. */
public final class Futures {
    private Futures() {}

    /** Waits, and throws what the future failed with. Refuses on a driver thread, where waiting would deadlock. */
    public static <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        try {
            checkMayBlock();
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DatelineException("Interrupted while waiting for a store", e);
        } catch (ExecutionException e) {
            if (unwrap(e) instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new DatelineException(String.valueOf(unwrap(e)), unwrap(e));
        }
    }

    /** Sleeps; an interrupt ends it as it ends {@link #await}. */
    public static void pause(Duration time) {
        await(after(time));
    }

    /** Completes after a time, on a timer thread that must not be kept. */
    public static CompletableFuture<Boolean> after(Duration time) {
        return new CompletableFuture<Boolean>().completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Throws on a driver thread. */
    public static void checkMayBlock() {
        BlockingOperation.checkNotDriverThread();
    }

    /** A callback that passes an outcome on to a caller's future, without the wrappers that stages add to errors. */
    public static <T extends @Nullable Object> BiConsumer<T, @Nullable Throwable> completing(
            CompletableFuture<T> result) {
        return (value, error) -> {
            if (error == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(unwrap(error));
            }
        };
    }

    public static Throwable unwrap(Throwable error) {
        Throwable cause = error.getCause();
        boolean wrapper = error instanceof CompletionException || error instanceof ExecutionException;
        return wrapper && cause != null ? unwrap(cause) : error;
    }

    /** Turns an exception thrown while starting into a failed future. */
    public static <T extends @Nullable Object> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> start) {
        try {
            return start.get();
        } catch (RuntimeException e) {
            return failedFuture(e);
        }
    }

    public static CompletableFuture<Void> done() {
        return CompletableFuture.allOf();
    }

    /** Completes once all have, even if one fails early. */
    public static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]));
    }

    /**
     * Runs a task for each item, at most {@code width} at once. After a failure no more are started, and the result
     * fails once those in flight have ended.
     */
    public static <T> CompletableFuture<Void> forEach(
            List<T> items, int width, Function<T, CompletableFuture<?>> task) {
        if (items.size() == 1) {
            return attempt(() -> task.apply(items.get(0)).thenRun(() -> {}));
        }
        AtomicInteger next = new AtomicInteger();
        List<CompletableFuture<?>> lanes = new ArrayList<>();
        for (int i = 0; i < Math.min(width, items.size()); i++) {
            CompletableFuture<Boolean> lane = new CompletableFuture<>();
            lanes.add(lane);
            runLane(items, next, task, lane);
        }
        return all(lanes);
    }

    /** Runs a blocking task for each item on a pool, and waits for their results. A single item keeps to this thread. */
    public static <T, R> List<R> sideBySide(List<T> items, Executor pool, Function<T, R> task) {
        List<CompletableFuture<R>> results = items.stream()
                .map(item ->
                        CompletableFuture.supplyAsync(() -> task.apply(item), items.size() == 1 ? Runnable::run : pool))
                .toList();
        return results.stream().map(Futures::await).toList();
    }

    private static <T> void runLane(
            List<T> items,
            AtomicInteger next,
            Function<T, CompletableFuture<?>> task,
            CompletableFuture<Boolean> lane) {
        for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
            T item = items.get(i);
            CompletableFuture<Boolean> running = attempt(() -> task.apply(item).thenApply(result -> true));
            if (!running.isDone() || running.isCompletedExceptionally()) {
                running.whenComplete((result, error) -> {
                    if (error == null) {
                        runLane(items, next, task, lane);
                    } else {
                        next.set(items.size());
                        lane.completeExceptionally(unwrap(error));
                    }
                });
                return;
            }
        }
        lane.complete(true);
    }
}
