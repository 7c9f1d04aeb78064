package io.dateline.internal.control.membership;

import org.jspecify.annotations.Nullable;

/**
 * An instance that is registered for a table, as it was seen at one moment.
 *
 * @param lastHeard the millisecond of its last heartbeat
 * @param skew by how many milliseconds its clock is ahead of the store's
 * @param written the timestamp of the latest write to its row
 */
public record Member(
        String id,
        Registration registration,
        Progress progress,
        boolean silent,
        long lastHeard,
        long skew,
        long written) {

    /** Whether it runs a release that holds no lease, and so is passed only by an eviction. */
    public boolean isOutdated() {
        return registration.terms() == null;
    }

    /**
     * What an instance says once of how it serves a table. Stored as JSON.
     *
     * @param host empty. An earlier release needs the field, and would look for the process if it named its own host
     * @param silence how long a gap in an earlier release's progress makes it silent
     * @param stays whether its settings describe no other place for the rows than the one that they are in
     */
    public record Registration(
            String host,
            boolean fixed,
            long silence,
            long at,
            @Nullable LeaseTerms terms,
            boolean stays) {}

    /**
     * How far an instance has come with a table. Stored as JSON.
     *
     * @param version the oldest routes under which it may still acknowledge a write
     * @param prepared the latest version since which it has read the target's catalog
     * @param floor the retention floor that it keeps to in the target
     * @param earlierFloor the one that it keeps to in the generation before, if Dateline laid that out
     * @param at when it said so. An earlier release says so at each poll
     */
    public record Progress(
            long version,
            long prepared,
            long floor,
            @Nullable Long earlierFloor,
            @Nullable String problem,
            long at) {

        public Progress at(long millis) {
            return new Progress(version, prepared, floor, earlierFloor, problem, millis);
        }
    }
}
