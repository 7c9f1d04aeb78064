package io.dateline.migration;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an instance's shadow reads of a table have found since it started, or those of several together.
 *
 * @param reads the sampled reads that have ended, by every outcome
 * @param legacy the time of whole queries as they are served today
 * @param target the time of the same queries as READ_TARGET would serve them
 * @param mismatches the latest, newest first
 * @param lastFailure why a replay last failed; null if none has
 */
public record ShadowReport(
        Map<Outcome, Long> reads,
        Percentiles legacy,
        Percentiles target,
        List<Mismatch> mismatches,
        @Nullable String lastFailure) {

    public enum Outcome {
        /** The answers were equal, at once or on a recheck. */
        MATCHED,
        /** A difference stayed the same through every recheck. */
        MISMATCHED,
        /** The answers differed, but the rows or routes kept changing, the journal was behind, or rechecks were full. */
        UNCONFIRMED,
        /** A store failed, or the target was too slow. */
        FAILED,
        /** Not replayed, because replays were full, a store was busy, or the target had just failed. */
        SHED
    }

    public long count(Outcome outcome) {
        return reads.getOrDefault(outcome, 0L);
    }

    /** In milliseconds, over the latest queries that both stores answered: all at first, then 10,000 to 20,000. */
    public record Percentiles(long queries, double p50, double p90, double p99, double p999, double max) {}

    /**
     * A row on which the answers disagree. It gives key values, and never another.
     *
     * @param partitions the first that the query names, and how many more; "all" for a scan
     * @param key of the row or group, with {@code ?} for a group's value that is no key; empty if there is none
     * @param columns the columns or fields that differ
     */
    public record Mismatch(Instant at, Kind kind, String partitions, String key, List<String> columns) {
        /** What is wrong with the target's answer. */
        public enum Kind {
            MISSING_ROW,
            EXTRA_ROW,
            CHANGED_ROW,
            /** The same rows came in another order. */
            ORDER
        }
    }
}
