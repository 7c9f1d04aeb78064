package io.dateline.internal.sync.unit;

import io.dateline.DatelineException;

/** Ends a whole job early: it was stopped, or the routes that it relied on have changed. */
public final class JobHaltedException extends DatelineException {
    private static final long serialVersionUID = 1;

    public JobHaltedException(String reason) {
        super(reason);
    }
}
