package io.dateline.internal.sync.rows;

import java.nio.ByteBuffer;

/**
 * A value that is not null, in logical form.
 *
 * @param writeTime in microseconds, or {@link #UNKNOWN}
 * @param expiry in epoch seconds, or {@link #NEVER}
 * @param expiryKnown false if the store cannot tell, and {@code expiry} is inferred from the rest of the row
 */
public record Cell(ByteBuffer value, long writeTime, long expiry, boolean expiryKnown) {
    /** Sorts before every write time. */
    public static final long UNKNOWN = Long.MIN_VALUE;

    public static final long NEVER = Long.MAX_VALUE;

    public boolean hasWriteTime() {
        return writeTime != UNKNOWN;
    }
}
