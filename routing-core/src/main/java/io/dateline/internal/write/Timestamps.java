package io.dateline.internal.write;

import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Write timestamps: the wall clock in microseconds, strictly increasing across the JVM. */
public final class Timestamps {
    private static final AtomicLong LAST = new AtomicLong();

    private Timestamps() {}

    /** Reserves consecutive timestamps, and gives the first. */
    public static long reserve(int count) {
        long now = now();
        return LAST.updateAndGet(last -> Math.max(last + 1, now) + count - 1) - count + 1;
    }

    public static long now() {
        Instant now = Instant.now();
        return TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + now.get(ChronoField.MICRO_OF_SECOND);
    }
}
