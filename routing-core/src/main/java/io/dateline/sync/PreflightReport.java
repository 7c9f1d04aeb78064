package io.dateline.sync;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a migration would meet.
 *
 * @param problems what would stop it or hold its gate; empty if nothing would
 * @param schemaDifferences that do not stop it
 * @param rows in the scope
 * @param bytes of those rows as the target would hold them, before its own compression
 * @param oldestRow null if there is no row, or the table has no time
 * @param tooLarge rows that the target cannot take, even compressed
 * @param outsideTables rows whose period would have no table: they go to the overflow table, unless retention has
 *     dropped that period
 * @param blocked rows that cannot be read, copied or compared faithfully; {@code problems} has each reason and remedy
 * @param beforeCutover rows of the scope's accounts that would stay in legacy
 * @param widest the largest partitions as the target would have them without buckets, largest first
 * @param suggestedBuckets the fewest that keep the widest within 100,000 rows and 100 MB
 * @param trial the kinds of statement that were tried on the target; {@code problems} has those that it refused
 * @param warnings what may not be as the operator meant, such as a named account that has no rows
 */
public record PreflightReport(
        List<String> problems,
        List<String> schemaDifferences,
        long tablesToCreate,
        long rows,
        long bytes,
        @Nullable Instant oldestRow,
        @Nullable Instant newestRow,
        Found tooLarge,
        Found outsideTables,
        Found blocked,
        long beforeCutover,
        List<Partition> widest,
        int suggestedBuckets,
        Trial trial,
        List<String> warnings) {

    /** A report that an earlier release stored has no trial and no warnings. */
    public PreflightReport {
        trial = Objects.requireNonNullElse(trial, new Trial(List.of(), List.of()));
        warnings = Objects.requireNonNullElse(warnings, List.of());
    }

    /**
     * The trial of statements on the target.
     *
     * @param accepted each kind of statement that the target took
     * @param notTried what could not be tried, and why
     */
    public record Trial(List<String> accepted, List<String> notTried) {}

    /** A number of rows, and the keys of some. */
    public record Found(long rows, List<String> examples) {}

    /**
     * One logical partition's rows in one period or slot.
     *
     * @param from the start of that period or slot; null if the target is not split
     */
    public record Partition(String key, @Nullable Instant from, long rows, long bytes) {}

    /** The same, with these warnings too. */
    public PreflightReport withWarnings(List<String> more) {
        return new PreflightReport(
                problems,
                schemaDifferences,
                tablesToCreate,
                rows,
                bytes,
                oldestRow,
                newestRow,
                tooLarge,
                outsideTables,
                blocked,
                beforeCutover,
                widest,
                suggestedBuckets,
                trial,
                Stream.concat(warnings.stream(), more.stream()).toList());
    }
}
