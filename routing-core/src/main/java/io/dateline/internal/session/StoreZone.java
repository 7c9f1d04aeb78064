package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import io.dateline.internal.concurrent.Futures;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds out once whether the application's store reads a time that has no offset as UTC. Thread-safe. */
final class StoreZone {
    private static final Instant WINTER = Instant.parse("2024-01-01T00:00:00Z");
    private static final Instant SUMMER = Instant.parse("2024-07-01T00:00:00Z");

    private final CqlSession session;
    private volatile @Nullable CompletableFuture<Boolean> utc;

    StoreZone(CqlSession session) {
        this.session = session;
    }

    CompletableFuture<Boolean> isUtc() {
        CompletableFuture<Boolean> known = utc;
        if (known == null || known.isCompletedExceptionally()) {
            SimpleStatement probe = SimpleStatement.newInstance(
                            "SELECT (timestamp) '2024-01-01', (timestamp) '2024-07-01' FROM system.local LIMIT 1")
                    .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                    .setIdempotent(true);
            known = session.executeAsync(probe)
                    .toCompletableFuture()
                    .thenApply(result -> requireNonNull(result.one()))
                    .thenApply(row -> WINTER.equals(row.getInstant(0)) && SUMMER.equals(row.getInstant(1)))
                    // A store that selects no constants is taken to be in UTC, as Keyspaces and ScyllaDB's images are.
                    .exceptionallyCompose(error -> Futures.unwrap(error) instanceof QueryValidationException
                            ? completedFuture(true)
                            : failedFuture(error));
            utc = known;
        }
        return known;
    }
}
