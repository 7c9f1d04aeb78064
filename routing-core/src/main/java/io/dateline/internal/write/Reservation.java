package io.dateline.internal.write;

import io.dateline.internal.catalog.SchemaRetries;

/**
 * The timestamps of a write that its caller does not wait for. They are taken as it is called, so it keeps its place
 * among the caller's writes even if a change of schema makes it run again. Each attempt is one microsecond later than
 * the last, since a list that is written twice at one time has its elements twice.
 */
public final class Reservation {
    private long first;
    private int size;
    private long madeAtNanos;
    private int attempts;

    /** The first timestamp of one attempt, and when its time limit began on the monotonic clock. */
    record Attempt(long first, long begunNanos) {
        /** For a write that has no place to keep. */
        static Attempt now(int changes) {
            long begun = System.nanoTime();
            return new Attempt(Timestamps.reserve(changes), begun);
        }
    }

    public Reservation(int mutations) {
        reserve(Math.min(mutations, Writer.SMALL_WRITE));
    }

    synchronized Attempt next(int changes) {
        if (changes > size) {
            reserve(changes);
        }
        return new Attempt(first + attempts++, madeAtNanos);
    }

    private void reserve(int changes) {
        size = changes;
        madeAtNanos = System.nanoTime();
        first = Timestamps.reserve(changes + SchemaRetries.MOST_ATTEMPTS);
    }
}
