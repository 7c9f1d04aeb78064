package io.dateline.internal.sync.fleet;

import io.dateline.internal.concurrent.Futures;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncOptions;
import java.util.concurrent.CompletableFuture;

/** An operator's handle on a job, wherever that runs. */
record JobHandle<R>(FleetJobs jobs, KnownJob job, String by) implements Job<R> {

    @Override
    public String id() {
        return job.entry().id();
    }

    @Override
    public JobStatus status() {
        return job.status();
    }

    @Override
    public void pause() {
        jobs.steer(job, by, "paused", orders -> new JobEntry.Orders(true, orders.stopped(), orders.rowsPerSecond()));
    }

    @Override
    public void resume() {
        jobs.steer(job, by, "resumed", orders -> new JobEntry.Orders(false, orders.stopped(), orders.rowsPerSecond()));
    }

    @Override
    public void stop() {
        jobs.steer(job, by, "stopped", orders -> new JobEntry.Orders(orders.paused(), true, orders.rowsPerSecond()));
    }

    @Override
    public void limitRate(long rowsPerSecond) {
        long rate = SyncOptions.DEFAULT.withRowsPerSecond(rowsPerSecond).rowsPerSecond();
        String how = rate == 0 ? "freed of its rate limit" : "limited to %d rows a second".formatted(rate);
        jobs.steer(job, by, how, orders -> new JobEntry.Orders(orders.paused(), orders.stopped(), rate));
    }

    @Override
    @SuppressWarnings("unchecked") // Whoever starts a job names the type that its kind reports.
    public CompletableFuture<R> result() {
        return jobs.resultOf(job).thenApply(report -> (R) report);
    }

    @Override
    public R await() {
        return Futures.await(result());
    }
}
