package io.dateline.sync;

/** How a pass over a table ended. */
public enum Verdict {
    /** A backfill wrote every row. Only a verification shows that the stores agree. */
    COPIED,
    /** Every row was seen equal in both stores. */
    CLEAN,
    /** Every row was examined, and some still differ or could not be copied. */
    DIFFERENT,
    /** Some rows were not examined: a unit failed, the job was stopped, or the routes changed. */
    INCOMPLETE
}
