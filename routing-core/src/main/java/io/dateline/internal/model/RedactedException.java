package io.dateline.internal.model;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * Stands for an exception from a converter, a codec or other code that was given row values. It keeps the class and
 * stack trace of that exception and of its causes, and drops their messages, which often quote the values.
 */
public final class RedactedException extends Exception {
    private static final long serialVersionUID = 1;

    public RedactedException(Throwable original) {
        this(original, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private RedactedException(Throwable original, Set<Throwable> seen) {
        super(
                original.getClass().getName(),
                seen.add(original) && original.getCause() != null
                        ? new RedactedException(original.getCause(), seen)
                        : null);
        setStackTrace(original.getStackTrace());
    }
}
