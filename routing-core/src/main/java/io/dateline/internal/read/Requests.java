package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The requests of one read, so that all that are in flight can be cancelled together. */
final class Requests {
    private static final Duration PATIENCE_WITH_THROTTLING = Duration.ofSeconds(30);

    private final Map<Role, Side> sides;
    private final @Nullable ConsistencyLevel level;
    private final Set<CompletableFuture<?>> inFlight = ConcurrentHashMap.newKeySet();
    private volatile boolean cancelled;

    Requests(Map<Role, Side> sides, @Nullable ConsistencyLevel level) {
        this.sides = sides;
        this.level = level;
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Futures are told apart by identity.
    CompletableFuture<AsyncResultSet> send(Select select, int rows, @Nullable ByteBuffer pagingState) {
        checkNotCancelled();
        StoreClient store = requireNonNull(sides.get(select.table().role())).store();
        CompletableFuture<AsyncResultSet> page = store.execute(
                select.table().name(),
                () -> select.page(store, level, rows, pagingState),
                Deadline.in(PATIENCE_WITH_THROTTLING));
        inFlight.add(page);
        page.whenComplete((result, error) -> inFlight.remove(page));
        if (cancelled) {
            page.cancel(false);
        }
        return page;
    }

    void checkNotCancelled() {
        if (cancelled) {
            throw new CancellationException("The read was closed");
        }
    }

    void cancel() {
        cancelled = true;
        inFlight.forEach(page -> page.cancel(false));
    }
}
