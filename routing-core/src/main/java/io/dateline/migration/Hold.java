package io.dateline.migration;

/**
 * Why rows cannot take their next step.
 *
 * @param reason what is awaited, and what to do about it
 */
public record Hold(Gate gate, String reason) {

    public enum Gate {
        /** Too few replicas of the store that holds the routes are up, in some datacenter. */
        REPLICAS,
        /** The routes are fixed in the settings, or legacy is retired. */
        FIXED,
        /** An instance's settings describe no other place for the rows than the one that they are in. */
        LAYOUT,
        /** Another move of the same rows is under way, or has overtaken this one. */
        CONFLICT,
        /** Bypassing code, or a view of one of legacy's period tables, would go stale, and is not acknowledged. */
        BYPASS,
        /** The table has counters, or the application has a statement on it that cannot be routed. */
        UNROUTABLE,
        /** The target cannot have one of the table's indexes or views, and that is not acknowledged. */
        UNSUPPORTED,
        /** An instance of an earlier release is registered, which does not keep the gates as this one does. */
        UPGRADE,
        /** An instance's clock is too far from the store's. */
        CLOCK,
        /** The rows are not in a phase in which they can be verified. */
        PHASE,
        /** An instance has yet to take the last step. */
        SETTLING,
        /** An instance cannot use the target. */
        TARGET,
        /** An index or a view of the target has yet to take in all its rows. */
        BUILDING,
        /** Writes sent before the last step may still land. */
        GRACE,
        COPY_JOBS,
        /** The journal has entries to replay. */
        JOURNAL,
        /** The journal has entries that the target refused. */
        PARKED,
        /** No recent verification stands, or the stores have been seen to differ since. */
        VERIFICATION,
        /** Another table of the same move has yet to pass its gates. */
        GROUP
    }

    @Override
    public String toString() {
        return gate + ": " + reason;
    }
}
