package io.dateline.internal.model;

/** What the generation before the target is, and what follows from that for the rest of the code. */
public enum LegacyKind {
    /** CQL tables: the application's own, or those of an earlier migration. */
    STORE,
    /** The user's code. */
    SUPPLIED,
    /** There is none any more. */
    RETIRED;

    static LegacyKind of(TableConfig spec) {
        return spec.legacyRetired() ? RETIRED : spec.supplied() == null ? STORE : SUPPLIED;
    }

    /** Whether it is written by others and never by Dateline, so that it is ahead of the target between any two loads. */
    public boolean hasOwnWriters() {
        return this == SUPPLIED;
    }

    /** Whether the target's rows have a source from which they could be copied or compared. */
    public boolean hasRows() {
        return this != RETIRED;
    }
}
