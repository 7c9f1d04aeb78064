package io.dateline.sync;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row on which the stores disagree. It names the key and columns, and never another value.
 *
 * @param key as in {@code (account=42, at='2026-03-01T00:00:00.000Z')}; the partition key alone for static columns
 * @param detail what the kind and columns do not say, such as why a row was refused
 */
public record Difference(
        Kind kind,
        String key,
        List<String> columns,
        @Nullable String detail) implements Serializable {

    /** What is wrong with the copy, against the store that serves the row's reads. A row counts as its first kind. */
    public enum Kind {
        MISSING_ROW,
        EXTRA_ROW,
        CHANGED_CELL,
        MISSING_CELL,
        EXTRA_CELL,
        /** The values agree, but they do not expire together. */
        WRONG_TTL,
        /** The row lies in a bucket, slot or period table where reads do not look for it. */
        MISPLACED_ROW,
        /** The row cannot be copied faithfully. The detail says why, and what to do. */
        REFUSED,
        /** A store cannot tell when the row's key or an element expires, and no {@link Lifetime} is stated. */
        UNKNOWN_LIFETIME,
        /** The row changed throughout the comparison and was never seen equal. */
        UNSETTLED
    }

    public Difference {
        columns = List.copyOf(columns);
    }
}
