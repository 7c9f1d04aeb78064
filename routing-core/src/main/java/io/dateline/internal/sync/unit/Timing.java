package io.dateline.internal.sync.unit;

import io.dateline.migration.MigrationSettings;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The two limits that make a copy safe beside live writes.
 *
 * @param writeLimit how long after it was read a page may still be sent
 * @param grace how long after its timestamp a write may still be on its way to a store, clock skew included
 */
public record Timing(Duration writeLimit, Duration grace) implements Serializable {

    public static Timing of(MigrationSettings settings) {
        return new Timing(settings.writeDeadline(), settings.grace());
    }

    long graceMicros() {
        return TimeUnit.NANOSECONDS.toMicros(grace.toNanos());
    }

    /** A mirrored write starts its TTL when it arrives, and each store rounds to a second. */
    public long expiryToleranceSeconds() {
        return grace.toSeconds() + 3;
    }
}
