package io.dateline.internal.concurrent;

import java.time.Duration;

/** A moment on the monotonic clock after which a request is not sent. */
public record Deadline(long nanos) {

    public static Deadline in(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public long remainingNanos() {
        return nanos - System.nanoTime();
    }

    public boolean hasPassed() {
        return remainingNanos() <= 0;
    }
}
