package io.dateline.internal.sync.unit;

/** What is done with a unit's rows. */
public enum Task {
    /** Writes every row without looking at the destination. */
    COPY,
    /** Compares, and writes nothing. */
    VERIFY,
    /** Compares, writes what differs, and reads it back. */
    REPAIR
}
