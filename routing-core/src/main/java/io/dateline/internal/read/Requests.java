package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.Release;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.ReadLimits;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The requests of one read, so that all that are in flight can be cancelled together. */
final class Requests {
    private static final Duration PATIENCE_WITH_THROTTLING = Duration.ofSeconds(30);

    private final Map<Role, StoreClient> stores;
    private final RequestOptions options;
    private final int largestPage;
    private final Map<Integer, CompletableFuture<?>> inFlight = new ConcurrentHashMap<>();
    private final AtomicInteger begun = new AtomicInteger();
    private volatile boolean cancelled;
    private volatile @Nullable StoreException late;

    Requests(Map<Role, StoreClient> stores, RequestOptions options, int largestPage) {
        this.stores = stores;
        this.options = options;
        this.largestPage = largestPage;
    }

    CompletableFuture<AsyncResultSet> send(Select select, int rows, @Nullable ByteBuffer pagingState) {
        StoreClient store = requireNonNull(stores.get(select.table().role()));
        return track(() -> store.execute(
                select.table().name(),
                () -> select.page(store, options, Math.min(rows, largestPage), pagingState),
                Deadline.in(PATIENCE_WITH_THROTTLING)));
    }

    Release releaseOf(PhysicalTable table) {
        return requireNonNull(stores.get(table.role())).schema().release();
    }

    ReadLimits limitsOf(PhysicalTable table) {
        return requireNonNull(stores.get(table.role())).limits();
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

    /** Cancels the read unless it is closed within the time-out of its options. */
    void limitTime(String table) {
        Duration timeout = options.timeout();
        if (timeout != null && !timeout.isZero()) {
            track(() -> new CompletableFuture<Void>().orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS))
                    .whenComplete((never, error) -> {
                        if (error instanceof TimeoutException) {
                            String message =
                                    "Table %s: a read took longer than its time-out of %s.".formatted(table, timeout);
                            late = new StoreException(message, new DriverTimeoutException(message));
                            cancel();
                        }
                    });
        }
    }

    /** The error to report, which is the time-out if that is what cancelled the read. */
    RuntimeException explain(RuntimeException error) {
        return Objects.requireNonNullElse(late, error);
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
