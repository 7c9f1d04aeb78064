package io.dateline;

import org.jspecify.annotations.Nullable;

/**
 * A store failed or could not be reached. The message names store and table, and the cause is the driver's error. A
 * write that ends so may or may not have been applied, and is safe to repeat.
 */
public final class StoreException extends DatelineException {
    private static final long serialVersionUID = 1;

    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
