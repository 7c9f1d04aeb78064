package io.dateline.internal.control.membership;

import io.dateline.migration.MigrationSettings;
import java.time.Duration;

/**
 * The times by which one instance's liveness and lease are judged, in milliseconds. Each instance registers its own, so
 * that others wait for as long as it really may serve. Stored as JSON.
 *
 * @param silence after which an instance whose heartbeat has not changed is silent
 * @param targetReads for how long a lease allows reads in READ_TARGET. A rollback waits this out
 * @param requests for how long a lease allows any other request. A step forward waits this out
 */
public record LeaseTerms(long silence, long targetReads, long requests) {
    private static final long LEAST_SILENCE = 2000;
    private static final long LEAST_LEASE = 1000;

    public static LeaseTerms of(MigrationSettings settings) {
        long poll = settings.poll().toMillis();
        long targetReads = Math.max(3 * poll, LEAST_LEASE);
        return new LeaseTerms(
                Math.max(5 * poll, LEAST_SILENCE),
                targetReads,
                Math.max(2 * settings.grace().toMillis(), targetReads));
    }

    /** From an instance's death until steps forward pass it. */
    public Duration timeToPass() {
        return Duration.ofMillis(silence + requests);
    }
}
