package io.dateline.internal.bind;

import io.dateline.DatelineException;

/** CQL that may well be valid, but that cannot be turned into a query or into changes. The message holds no value. */
public final class UnroutableException extends DatelineException {
    private static final long serialVersionUID = 1;

    public UnroutableException(String what, String advice) {
        super(what + " cannot be routed. " + advice);
    }
}
