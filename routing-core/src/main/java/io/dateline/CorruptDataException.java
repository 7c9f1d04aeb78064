package io.dateline;

import org.jspecify.annotations.Nullable;

/** A stored value cannot be read. The message names its table, key and column. */
public final class CorruptDataException extends DatelineException {
    private static final long serialVersionUID = 1;

    public CorruptDataException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
