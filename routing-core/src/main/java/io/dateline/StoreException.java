package io.dateline;

import org.jspecify.annotations.Nullable;

/**
 * A store failed or could not be reached. The message names store and table, and the cause is the driver's error. A
 * write that ends so may or may not have been applied, and is safe to repeat.
 */
public final class StoreException extends DatelineException {
    private static final long serialVersionUID = 1;

    private final Observer.@Nullable Stores store;

    public StoreException(String message, @Nullable Throwable cause) {
        this(message, cause, null);
    }

    public StoreException(String message, @Nullable Throwable cause, Observer.@Nullable Stores store) {
        super(message, cause);
        this.store = store;
    }

    /** The store that failed; null if the failure is not one store's, as when a write runs out of time. */
    public Observer.@Nullable Stores store() {
        return store;
    }
}
