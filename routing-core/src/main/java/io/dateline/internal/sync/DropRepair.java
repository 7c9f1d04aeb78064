package io.dateline.internal.sync;

import io.dateline.internal.control.upkeep.ColumnDrops;
import io.dateline.migration.MigrationSettings;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a repair whenever {@linkplain ColumnDrops a dropped column calls for one}. */
public final class DropRepair {
    private static final Logger LOG = LoggerFactory.getLogger(DropRepair.class);

    private final TableSync sync;
    private final ColumnDrops drops;
    private long stoppedFor = Long.MIN_VALUE;

    public DropRepair(TableSync sync, ColumnDrops drops) {
        this.sync = sync;
        this.drops = drops;
    }

    /** One round, which lasts as long as the job does. Gives the wait before the next. */
    public Duration turn() {
        MigrationSettings settings = sync.gates().settings();
        OptionalLong drop = drops.awaitingRepair();
        if (drop.isEmpty() || drop.getAsLong() == stoppedFor) {
            return settings.poll();
        }
        Job<SyncReport> job = sync.repairAfterDrop();
        SyncReport report = job.await();
        if (job.status().state() == JobStatus.State.STOPPED) {
            stoppedFor = drop.getAsLong();
        } else if (report.verdict() != Verdict.INCOMPLETE) {
            drops.recordRepaired(drop.getAsLong());
        }
        if (report.verdict() == Verdict.CLEAN) {
            return settings.poll();
        }
        LOG.warn(
                "Table {}: job {}, the repair after a dropped column, ended {}. Its report says why.",
                job.status().table(),
                job.id(),
                report.verdict());
        return settings.poll().multipliedBy(10);
    }
}
