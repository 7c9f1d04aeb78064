package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The requests of one read, so that all that are in flight can be cancelled together. */
final class Requests {
    private static final Duration PATIENCE_WITH_THROTTLING = Duration.ofSeconds(30);

    private final Map<Role, StoreClient> stores;
    private final @Nullable ConsistencyLevel level;
    private final Map<Integer, CompletableFuture<?>> inFlight = new ConcurrentHashMap<>();
    private final AtomicInteger begun = new AtomicInteger();
    private volatile boolean cancelled;

    Requests(Map<Role, StoreClient> stores, @Nullable ConsistencyLevel level) {
        this.stores = stores;
        this.level = level;
    }

    CompletableFuture<AsyncResultSet> send(Select select, int rows, @Nullable ByteBuffer pagingState) {
        StoreClient store = requireNonNull(stores.get(select.table().role()));
        return track(() -> store.execute(
                select.table().name(),
                () -> select.page(store, level, rows, pagingState),
                Deadline.in(PATIENCE_WITH_THROTTLING)));
    }

    <T> CompletableFuture<T> track(Supplier<CompletableFuture<T>> start) {
        checkNotCancelled();
        CompletableFuture<T> request = start.get();
        Integer number = begun.incrementAndGet();
        inFlight.put(number, request);
        request.whenComplete((result, error) -> inFlight.remove(number));
        if (cancelled) {
            request.cancel(false);
        }
        return request;
    }

    void whenCancelled(Runnable action) {
        track(CompletableFuture<Void>::new).whenComplete((never, cancellation) -> action.run());
    }

    void checkNotCancelled() {
        if (cancelled) {
            throw new CancellationException("The read was closed");
        }
    }

    /** The latest goes first, since cancelling a request that has been sent makes room for one that waits. */
    void cancel() {
        cancelled = true;
        if (!inFlight.isEmpty()) {
            new TreeMap<>(inFlight).descendingMap().values().forEach(page -> page.cancel(false));
        }
    }
}
