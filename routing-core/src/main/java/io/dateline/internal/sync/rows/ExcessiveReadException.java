package io.dateline.internal.sync.rows;

import io.dateline.DatelineException;
import org.jspecify.annotations.Nullable;

/**
 * A read covered too much, and is no use repeating as it is. One of fewer rows may succeed. The message has the cause
 * and the remedy for a read that was of one row already.
 */
public final class ExcessiveReadException extends DatelineException {
    private static final long serialVersionUID = 1;

    enum Excess {
        BYTES,
        TOMBSTONES
    }

    private final Excess excess;

    ExcessiveReadException(Excess excess, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.excess = excess;
    }

    Excess excess() {
        return excess;
    }
}
