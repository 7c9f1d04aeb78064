package io.dateline.sync;

import io.dateline.migration.Hold;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far {@code migrate} got. Rows stay where it left them.
 *
 * @param complete whether every batch has reached READ_TARGET
 * @param passes its backfills, verifications and repairs, in order
 * @param stoppedBecause null if it is complete
 * @param gate the gate that held, if one did
 * @param warnings what may not be as the operator meant, such as a named account that has no rows
 */
public record MigrateReport(
        boolean complete,
        List<Pass> passes,
        @Nullable String stoppedBecause,
        Hold.@Nullable Gate gate,
        List<String> warnings) {

    /** A report that an earlier release stored has no warnings. */
    public MigrateReport {
        warnings = Objects.requireNonNullElse(warnings, List.of());
    }

    /** One pass over one batch of one table. */
    public record Pass(String table, String scope, JobStatus.Kind kind, SyncReport report) {}

    /** The same, with these warnings too. */
    public MigrateReport withWarnings(List<String> more) {
        return new MigrateReport(
                complete,
                passes,
                stoppedBecause,
                gate,
                Stream.concat(warnings.stream(), more.stream()).toList());
    }
}
