package io.dateline.internal.sync.unit;

/** What is done with a unit's rows. */
public enum Task {
    /** Writes every row without looking at the destination. */
    COPY,
    /** Sums up their {@link Digests}, and does not look at the other store. */
    DIGEST,
    /** Compares, and writes nothing. */
    VERIFY,
    /** Compares, writes what differs, and reads it back. */
    REPAIR
}
