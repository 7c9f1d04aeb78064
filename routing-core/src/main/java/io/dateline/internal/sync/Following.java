package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.control.Gatekeeper;
import io.dateline.internal.model.Role;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Rows;
import io.dateline.internal.sync.job.Crew;
import io.dateline.internal.sync.unit.Halt;
import io.dateline.sync.FollowReport;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;

/** Repairs pass after pass. It outlasts outages and steps, and ends when no row has legacy as its source any more. */
record Following(Passes passes, Gatekeeper gates, Crew crew) {

    FollowReport follow(Rows rows) {
        long finished = 0;
        SyncReport last = null;
        String end = "Its rows are back in LEGACY, or have reached TARGET.";
        Gatekeeper.CopyJob job = passes.hold(rows, "follow");
        try {
            passes.beforeFollowing(rows);
            while (!Masks.of(gates.routes().current(), rows, Set.of(Role.LEGACY))
                    .equals(Routes.LEGACY)) {
                Instant start = gates.clock().instant();
                SyncReport pass = passes.followOnce(rows, job);
                if (pass.verdict() != Verdict.INCOMPLETE) {
                    finished++;
                    last = pass;
                }
                if (pass.verdict() == Verdict.CLEAN) {
                    crew.progress().carried(start);
                }
                crew.progress()
                        .describe("Between passes. The last was %s. %s"
                                .formatted(pass.verdict(), String.join(" ", pass.problems()))
                                .strip());
                crew.throttle()
                        .sleep(crew.options()
                                .followInterval()
                                .minus(Duration.between(start, gates.clock().instant())));
                if (pass.verdict() == Verdict.INCOMPLETE) {
                    crew.throttle().sleep(gates.settings().poll());
                    job = renewed(job, rows);
                }
            }
        } catch (Halt halt) {
            end = requireNonNull(halt.getMessage());
        } finally {
            passes.release(job);
        }
        return new FollowReport(
                finished, crew.progress().counts(), crew.progress().carriedUpTo(), last, end);
    }

    /** An outage of legacy may have cost the job its hold on the gate. While that lasts, passes fail and say so. */
    private Gatekeeper.CopyJob renewed(Gatekeeper.CopyJob job, Rows rows) {
        try {
            Gatekeeper.CopyJob fresh = passes.hold(rows, "follow");
            passes.release(job);
            return fresh;
        } catch (StoreException stillDown) {
            return job;
        }
    }
}
