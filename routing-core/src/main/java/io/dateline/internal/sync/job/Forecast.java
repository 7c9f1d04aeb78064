package io.dateline.internal.sync.job;

import io.dateline.sync.Counts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Estimates how long steps will take, from the scans that a job has timed. Not thread-safe. */
final class Forecast {
    private final Map<@Nullable String, Scan> byTable = new HashMap<>();
    private @Nullable Scan latest;

    /** The selectivity is the share of the scanned rows that were in the step's scope. */
    private record Scan(long nanos, int percent, double selectivity) {

        /** A scan that passed over most of its rows takes no longer for more accounts. */
        long nanosFor(int otherPercent) {
            return Math.round(nanos * Math.max(1, selectivity * otherPercent / percent));
        }
    }

    /** Takes how long a step's scan took or will take, and what it has counted. */
    void observe(Step step, long nanos, Counts counts) {
        Scan earlier = byTable.get(step.table());
        // Only a copy counts the rows that are in its scope.
        double selectivity = counts.copied() > 0
                ? (double) counts.copied() / counts.scanned()
                : earlier == null ? 1 : earlier.selectivity();
        latest = new Scan(nanos, step.percent(), selectivity);
        byTable.put(step.table(), latest);
    }

    /** Empty until a scan has been timed, if they need one. A table that has had none is taken to be like the last. */
    OptionalLong nanosFor(List<Step> steps) {
        long nanos = 0;
        for (Step step : steps) {
            nanos += step.waiting().toNanos();
            if (step.table() != null) {
                Scan scan = byTable.getOrDefault(step.table(), latest);
                if (scan == null) {
                    return OptionalLong.empty();
                }
                nanos += scan.nanosFor(step.percent());
            }
        }
        return OptionalLong.of(nanos);
    }
}
