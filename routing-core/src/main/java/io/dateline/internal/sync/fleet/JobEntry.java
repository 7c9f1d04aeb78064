package io.dateline.internal.sync.fleet;

import io.dateline.internal.sync.job.JobLabel;
import io.dateline.internal.sync.job.Throttle;
import io.dateline.sync.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * One job as every instance sees it. Stored as JSON.
 *
 * @param digest {@linkplain JobRequest#digest of its request}
 * @param owner the instance that runs it; null once that has handed it on
 * @param attempt how many instances have run it before that one
 * @param ended null until it has
 */
record JobEntry(
        JobLabel label,
        String digest,
        @Nullable String owner,
        int attempt,
        Orders orders,
        @Nullable JobStatus ended) {

    /** What operators have asked of a job. */
    record Orders(boolean paused, boolean stopped, long rowsPerSecond) {

        void applyTo(Throttle throttle) {
            throttle.setRate(rowsPerSecond);
            throttle.setPaused(paused);
            if (stopped) {
                throttle.stop();
            }
        }

        JobStatus.State state() {
            return stopped ? JobStatus.State.STOPPING : paused ? JobStatus.State.PAUSED : JobStatus.State.RUNNING;
        }
    }

    String id() {
        return label.id();
    }

    JobEntry ownedBy(@Nullable String instance, int newAttempt) {
        return new JobEntry(label, digest, instance, newAttempt, orders, ended);
    }

    JobEntry ordered(Orders newOrders) {
        return new JobEntry(label, digest, owner, attempt, newOrders, ended);
    }

    JobEntry endedAs(JobStatus status) {
        return new JobEntry(label, digest, owner, attempt, orders, status);
    }
}
