package io.dateline.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses between attempts, which double from the first until they reach the longest. */
public record Backoff(Duration first, Duration longest) {

    /** The pause that follows this many earlier pauses. */
    public Duration pause(int earlier) {
        long nanos = first.toNanos();
        boolean overflows = earlier >= Long.numberOfLeadingZeros(nanos);
        return overflows || nanos << earlier > longest.toNanos() ? longest : Duration.ofNanos(nanos << earlier);
    }

    /** Between half of the {@link #pause} and all of it, so that callers who failed together do not retry together. */
    public Duration jittered(int earlier) {
        long nanos = pause(earlier).toNanos();
        return Duration.ofNanos(ThreadLocalRandom.current().nextLong(nanos / 2, nanos + 1));
    }
}
