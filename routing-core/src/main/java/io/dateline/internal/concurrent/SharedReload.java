package io.dateline.internal.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a blocking reload for many callers, one at a time. */
public final class SharedReload<T> {
    private final Supplier<T> reload;
    private final Executor executor;
    private @Nullable CompletableFuture<T> last;
    private @Nullable CompletableFuture<T> next;

    public SharedReload(Supplier<T> reload, Executor executor) {
        this.reload = reload;
        this.executor = executor;
    }

    /** Callers share a reload that has yet to begin. One already under way may have read too early for them. */
    public synchronized CompletableFuture<T> afterNow() {
        if (next == null) {
            CompletableFuture<?> previous = last == null ? Futures.done() : last;
            next = previous.handleAsync((ignored, failure) -> begin(), executor);
            last = next;
        }
        return next.copy();
    }

    private T begin() {
        synchronized (this) {
            next = null;
        }
        return reload.get();
    }
}
