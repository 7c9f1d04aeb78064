package io.dateline.internal.write;

import io.dateline.internal.concurrent.Futures;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Write timestamps: the wall clock in microseconds, strictly increasing across the JVM. */
public final class Timestamps {
    private static final AtomicLong LAST = new AtomicLong();

    /** A greater lead comes from a clock that was set back, and no write waits for that. */
    private static final long LONGEST_LEAD = TimeUnit.SECONDS.toMicros(1);

    private Timestamps() {}

    /** Reserves consecutive timestamps, and gives the first. */
    public static long reserve(int count) {
        long now = now();
        return LAST.updateAndGet(last -> Math.max(last + 1, now) + count - 1) - count + 1;
    }

    /**
     * Completes once the clock has passed a timestamp, as it almost always has. Large reservations run ahead of it, and
     * a write that was acknowledged before its time would hide one that another instance began afterwards.
     */
    public static CompletableFuture<Void> passed(long timestamp) {
        long lead = timestamp - now();
        return lead < 0 || lead > LONGEST_LEAD
                ? Futures.done()
                : Futures.after(Duration.of(lead + 1, ChronoUnit.MICROS)).thenRun(() -> {});
    }

    /** The latest timestamp that has been reserved. */
    public static long last() {
        return LAST.get();
    }

    public static long now() {
        Instant now = Instant.now();
        return TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + now.get(ChronoField.MICRO_OF_SECOND);
    }
}
