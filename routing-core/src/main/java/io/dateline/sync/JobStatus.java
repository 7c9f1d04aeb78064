package io.dateline.sync;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment.
 *
 * @param table the names of a group's tables are separated by commas
 * @param activity what it is doing or waiting for, or why it failed
 * @param rows scanned since it started
 * @param rowsPerSecond over the last several seconds
 * @param rateLimit the most rows that it may scan each second; 0 for no limit
 * @param step null if it has not begun one, has ended, or is {@code follow}
 * @param unitsDone of the pass under way, with those that the ledger had
 * @param timeLeft an estimate for the whole job, from the scans that it has timed; null until it has one
 * @param percentDone by that estimate
 * @param slowed whether it is giving way to the application
 * @param counts over all the units that have ended
 * @param lag for {@code follow}, the age of the oldest write that may not have been carried; null until a pass is clean
 * @param instances the one that runs it, and then those that help with its units. Empty while it waits for one
 */
public record JobStatus(
        String id,
        String table,
        Kind kind,
        String scope,
        State state,
        String activity,
        Instant startedAt,
        long rows,
        long rowsPerSecond,
        long rateLimit,
        @Nullable Step step,
        int unitsDone,
        int units,
        @Nullable Duration timeLeft,
        @Nullable Integer percentDone,
        boolean slowed,
        Counts counts,
        @Nullable Duration lag,
        List<String> instances) {

    /**
     * Where a job is. Batches, and the steps of each, count from 1.
     *
     * @param name as in {@code Copy position}
     */
    public record Step(int batch, int batches, int number, int steps, String name) {}

    public enum Kind {
        PREFLIGHT,
        BACKFILL,
        VERIFY,
        REPAIR,
        REVERSE,
        FOLLOW,
        MIGRATE,
        /** The check alone. */
        RETIREMENT,
        RETIRE,
        /** Started by Dateline itself, since a dropped column or a new default TTL may have left the stores apart. */
        REPAIR_AFTER_ALTER
    }

    public enum State {
        RUNNING,
        PAUSED,
        STOPPING,
        STOPPED,
        /** It has a report, whatever the verdict. */
        FINISHED,
        FAILED;

        public boolean hasEnded() {
            return this == STOPPED || this == FINISHED || this == FAILED;
        }
    }
}
