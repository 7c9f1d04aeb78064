package io.dateline;

/** How much row time one physical table holds. Periods begin at midnight in the table's zone. */
public enum Split {
    /** One table holds all rows. */
    NONE,
    DAY,
    /** ISO weeks, which begin on Monday. */
    WEEK,
    MONTH,
    YEAR
}
