package io.dateline.migration;

import java.time.Instant;

/**
 * One change to a table's migration.
 *
 * @param number counts the table's entries from 1
 * @param version of the routes after it
 * @param by an operator, or the instance that acted by itself
 */
public record AuditEntry(long number, Instant at, long version, String by, Action action, String detail) {

    public enum Action {
        MOVE,
        FORCED_MOVE,
        FIXED_ROUTE,
        STEP,
        /** A gate shut under a move, which ends short of its phase. */
        MOVE_ENDED,
        /** The journal passed a cap, so rows in SHADOW_READ fall to DUAL_WRITE. */
        FALL,
        VERIFIED,
        VOIDED,
        /** An instance was evicted, or passed once its lease had run out. */
        EVICTION,
        PARKED_RETRIED,
        PARKED_DISCARDED,
        /** An operator had the unroutable statements forgotten. */
        STATEMENTS_DISMISSED,
        /** An operator stated the lifetime of keys and elements that a store cannot tell. */
        LIFETIME_STATED,
        JOB_STARTED,
        /** An operator paused, resumed or stopped a job, or changed its rate. */
        JOB_STEERED,
        /** Another instance went on with a job whose own had gone. */
        JOB_TAKEN_OVER,
        /** The detail has the result. */
        JOB_ENDED,
        RETIRED,
        HANDED_BACK
    }
}
