package io.dateline.internal.sync;

import io.dateline.internal.control.upkeep.SchemaRepairs;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a repair whenever {@linkplain SchemaRepairs a change of schema calls for one}. */
public final class SchemaRepair {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaRepair.class);

    private final TableSync sync;
    private final SchemaRepairs repairs;
    private SchemaRepairs.@Nullable Changes givenUp;

    public SchemaRepair(TableSync sync, SchemaRepairs repairs) {
        this.sync = sync;
        this.repairs = repairs;
    }

    /** One round, which lasts as long as the job does. Gives the wait before the next. */
    public Duration turn() {
        Duration poll = sync.table().get().gates().settings().poll();
        SchemaRepairs.Changes changes = repairs.awaitingRepair().orElse(null);
        if (changes == null || changes.equals(givenUp)) {
            return poll;
        }
        Job<SyncReport> job = sync.start(JobStatus.Kind.REPAIR_AFTER_ALTER, Scope.all());
        SyncReport report = job.await();
        if (report.verdict() == Verdict.CLEAN) {
            repairs.recordRepaired(changes);
            return poll;
        }
        if (report.verdict() == Verdict.DIFFERENT || job.status().state() == JobStatus.State.STOPPED) {
            givenUp = changes;
        }
        LOG.warn(
                "Table {}: job {}, the repair after a change of schema, ended {}, as its report explains. Rows in READ_TARGET "
                        + "are read from legacy until they are repaired and verified.",
                job.status().table(),
                job.id(),
                report.verdict());
        return poll.multipliedBy(10);
    }
}
