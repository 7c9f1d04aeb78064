package io.dateline.sync;

import io.dateline.migration.Hold;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far {@code migrate} got. Rows stay where it left them.
 *
 * @param complete whether every batch has reached READ_TARGET
 * @param passes its backfills, verifications and repairs, in order
 * @param stoppedBecause null if it is complete
 * @param gate the gate that held, if one did
 */
public record MigrateReport(
        boolean complete, List<Pass> passes, @Nullable String stoppedBecause, Hold.@Nullable Gate gate) {

    /** One pass over one batch of one table. */
    public record Pass(String table, String scope, JobStatus.Kind kind, SyncReport report) {}
}
