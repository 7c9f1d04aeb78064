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
 * @param maxInPartitions the most partitions to name in one statement. A lower limit is learnt from the store's refusal
 * @param maxInProduct the most combinations of IN values to send in one statement, which is learnt likewise
 */
public record Store(
        Supplier<CqlSession> session,
        @Nullable String keyspace,
        @Nullable Dialect dialect,
        @Nullable ConsistencyLevel consistency,
        int concurrency,
        Duration activeTimeout,
        int maxInPartitions,
        int maxInProduct) {

    /** The default of both limits on IN. No statement has more values, even if a limit is set higher. */
    public static final int MAX_IN = 100;

    public Store {
        if (concurrency < 1) {
            throw new ConfigurationException("A store's concurrency must be at least 1, but is " + concurrency + ".");
        }
        if (maxInPartitions < 1 || maxInProduct < 1) {
            throw new ConfigurationException(
                    "A store's max-in-partitions and max-in-product must be at least 1, but are %d and %d. Leave them out for a store that has no such limit."
                            .formatted(maxInPartitions, maxInProduct));
        }
    }

    /** A store with the default limits on IN. */
    public Store(
            Supplier<CqlSession> session,
            @Nullable String keyspace,
            @Nullable Dialect dialect,
            @Nullable ConsistencyLevel consistency,
            int concurrency,
            Duration activeTimeout) {
        this(session, keyspace, dialect, consistency, concurrency, activeTimeout, MAX_IN, MAX_IN);
    }

    public static Store of(CqlSession session) {
        return connecting(() -> session);
    }

    /** A store that may be unreachable at start-up. */
    public static Store connecting(Supplier<CqlSession> session) {
        return new Store(session, null, null, null, 256, Duration.ofMinutes(3));
    }

    public Store withKeyspace(String keyspace) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withDialect(Dialect dialect) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withConsistency(ConsistencyLevel consistency) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withConcurrency(int concurrency) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withActiveTimeout(Duration activeTimeout) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withMaxInPartitions(int maxInPartitions) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }

    public Store withMaxInProduct(int maxInProduct) {
        return new Store(
                session, keyspace, dialect, consistency, concurrency, activeTimeout, maxInPartitions, maxInProduct);
    }
}
