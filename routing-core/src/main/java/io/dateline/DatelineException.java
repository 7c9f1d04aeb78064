package io.dateline;

import org.jspecify.annotations.Nullable;

/** The root of Dateline's errors. Messages may name keys, but never other row values. */
public class DatelineException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DatelineException(String message) {
        super(message);
    }

    public DatelineException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
