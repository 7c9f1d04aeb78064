package io.dateline.internal.control.gates;

import io.dateline.DatelineException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.store.Replicas;
import io.dateline.migration.MigrationSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The copy jobs running on a table, in any process. A job's row outlives its leave to send pages by one grace period, so
 * once the row has expired nothing of a dead job can still land.
 */
public final class CopyJobs {

    private final ControlList list;
    private final Replicas replicas;
    private final MigrationSettings settings;
    private final PeriodicTasks tasks;

    /** Used again, so that many short jobs do not each leave a tombstone in the list. */
    private final Queue<String> freeIds = new ConcurrentLinkedQueue<>();

    /** Stored as JSON. Accounts are known only by their cohorts, so a job may hold a gate that it need not. */
    public record Job(String name, Set<Integer> cohorts, long from, long to) {
        boolean overlaps(ResolvedScope rows) {
            return rows.times().overlaps(new TimeRange(from, to))
                    && !Collections.disjoint(cohorts, rows.touchedCohorts());
        }
    }

    CopyJobs(ControlTables tables, String owner, MigrationSettings settings, PeriodicTasks tasks) {
        this.list = tables.list(owner, "copies");
        this.replicas = tables.store().replicas();
        this.settings = settings;
        this.tasks = tasks;
    }

    public List<Job> list() {
        return List.copyOf(list.bodies(Job.class).values());
    }

    public SyncGates.CopyJob begin(ResolvedScope rows, String name) {
        return new Running(new Job(
                name, rows.touchedCohorts(), rows.times().from(), rows.times().to()));
    }

    private final class Running implements SyncGates.CopyJob {
        private final String id = Objects.requireNonNullElseGet(freeIds.poll(), Membership::newId);
        private final Duration lease =
                settings.writeDeadline().plus(settings.poll().multipliedBy(5));
        private final Job job;
        private final PeriodicTasks.Handle renewal;
        private volatile Deadline leave;
        private volatile boolean closed;

        Running(Job job) {
            this.job = job;
            this.leave = Deadline.in(lease);
            announce(job);
            this.renewal = tasks.start("the renewal of copy job " + job.name(), settings.poll(), this::renew);
        }

        @Override
        public void check() {
            if (closed || leave.hasPassed()) {
                throw new DatelineException(
                        "Copy job %s has ended, or could not renew its entry in %s for %s. Start it again."
                                .formatted(job.name(), ControlTables.LISTS, lease));
            }
        }

        @Override
        public synchronized void close() {
            if (closed) {
                return;
            }
            closed = true;
            renewal.stop();
            list.delete(id);
            freeIds.add(id);
        }

        private synchronized Duration renew() {
            if (!closed && !leave.hasPassed()) {
                Deadline renewed = Deadline.in(lease);
                announce(job);
                leave = leave.hasPassed() ? leave : renewed;
            }
            return settings.poll();
        }

        private void announce(Job running) {
            // A TTL runs from the start of the server's current second.
            list.at(replicas.capabilities().quorum())
                    .put(id, "body", running, lease.plus(settings.grace()).plusSeconds(1));
        }
    }
}
