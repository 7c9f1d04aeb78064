package io.dateline;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A keyspace in a cluster. Dateline never closes the session.
 *
 * @param session called when the store is first needed, and again after it has thrown
 * @param keyspace null for the session's own; a target whose session has none uses legacy's keyspace name
 * @param dialect null to detect it
 * @param consistency for data; null for the session's own level in legacy, and LOCAL_QUORUM in the target
 * @param concurrency the most requests in flight at once, across all tables
 * @param activeTimeout how long Keyspaces may take to make a new table usable
 */
public record Store(
        Supplier<CqlSession> session,
        @Nullable String keyspace,
        @Nullable Dialect dialect,
        @Nullable ConsistencyLevel consistency,
        int concurrency,
        Duration activeTimeout) {

    public Store {
        if (concurrency < 1) {
            throw new ConfigurationException("A store's concurrency must be at least 1, but is " + concurrency + ".");
        }
    }

    public static Store of(CqlSession session) {
        return connecting(() -> session);
    }

    /** A store that may be unreachable at start-up. */
    public static Store connecting(Supplier<CqlSession> session) {
        return new Store(session, null, null, null, 256, Duration.ofMinutes(3));
    }

    public Store withKeyspace(String keyspace) {
        return new Store(session, keyspace, dialect, consistency, concurrency, activeTimeout);
    }

    public Store withDialect(Dialect dialect) {
        return new Store(session, keyspace, dialect, consistency, concurrency, activeTimeout);
    }

    public Store withConsistency(ConsistencyLevel consistency) {
        return new Store(session, keyspace, dialect, consistency, concurrency, activeTimeout);
    }

    public Store withConcurrency(int concurrency) {
        return new Store(session, keyspace, dialect, consistency, concurrency, activeTimeout);
    }

    public Store withActiveTimeout(Duration activeTimeout) {
        return new Store(session, keyspace, dialect, consistency, concurrency, activeTimeout);
    }
}
