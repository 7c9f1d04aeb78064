package io.dateline.spring.actuate;

import io.dateline.DatelineException;

/** A request names a table, operation or job that does not exist. */
final class NotFound extends DatelineException {
    private static final long serialVersionUID = 1;

    NotFound(String message) {
        super(message);
    }
}
