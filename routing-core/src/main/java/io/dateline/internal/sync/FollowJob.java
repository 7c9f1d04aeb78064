package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.sync.FollowReport;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;

/** Repairs pass after pass. It outlasts outages and steps, and ends when no row has legacy as its source any more. */
record FollowJob(PassRunner passes, SyncGates gates, JobContext context) {

    FollowReport follow(ResolvedScope rows) {
        long finished = 0;
        SyncReport last = null;
        String end = "Its rows are back in LEGACY, or have reached TARGET.";
        SyncGates.CopyJob job = passes.hold(rows, "follow");
        try {
            passes.beforeFollowing(rows);
            while (!RouteFilter.of(gates.routes().current(), rows, Set.of(Role.LEGACY))
                    .equals(Routes.LEGACY)) {
                Instant start = gates.clock().instant();
                SyncReport pass = passes.followOnce(rows, job);
                if (pass.verdict() != Verdict.INCOMPLETE) {
                    finished++;
                    last = pass;
                }
                if (pass.verdict() == Verdict.CLEAN) {
                    context.progress().carried(start);
                }
                context.progress()
                        .describe("Between passes. The last was %s. %s"
                                .formatted(pass.verdict(), String.join(" ", pass.problems()))
                                .strip());
                context.throttle()
                        .sleep(context.options()
                                .followInterval()
                                .minus(Duration.between(start, gates.clock().instant())));
                if (pass.verdict() == Verdict.INCOMPLETE) {
                    context.throttle().sleep(gates.settings().poll());
                    job = renewed(job, rows);
                }
            }
        } catch (JobHaltedException halt) {
            end = requireNonNull(halt.getMessage());
        } finally {
            passes.release(job);
        }
        return new FollowReport(
                finished, context.progress().counts(), context.progress().carriedUpTo(), last, end);
    }

    /** An outage of legacy may have cost the job its hold on the gate. While that lasts, passes fail and say so. */
    private SyncGates.CopyJob renewed(SyncGates.CopyJob job, ResolvedScope rows) {
        try {
            SyncGates.CopyJob fresh = passes.hold(rows, "follow");
            passes.release(job);
            return fresh;
        } catch (StoreException stillDown) {
            return job;
        }
    }
}
