package io.dateline.internal.sync.job;

import io.dateline.DatelineException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's handle. */
final class RunningJob<R> implements Job<R> {
    private static final Logger LOG = LoggerFactory.getLogger(RunningJob.class);

    private final Label label;
    private final JobContext context;
    private final Clock clock;
    private final CompletableFuture<R> result = new CompletableFuture<>();
    private volatile JobStatus.@Nullable State ended;

    record Label(String id, String table, JobStatus.Kind kind, Scope scope, Instant startedAt) {}

    RunningJob(Label label, SyncOptions options, LatencyFeedback feedback, Executor threads, Clock clock) {
        this.clock = clock;
        Progress progress = new Progress();
        this.label = label;
        this.context = new JobContext(options, new Throttle(options, feedback, progress), progress, threads);
    }

    void start(Function<JobContext, R> body) {
        LOG.info("Table {}: job {} starts for {}", label.table(), label.id(), label.scope());
        CompletableFuture.supplyAsync(() -> body.apply(context), context.threads())
                .whenCompleteAsync(this::end, context.threads());
    }

    private void end(R report, @Nullable Throwable error) {
        if (error == null) {
            boolean stopped = context.throttle().isStopped();
            context.progress().describe(stopped ? "Stopped" : "Finished");
            ended = stopped ? JobStatus.State.STOPPED : JobStatus.State.FINISHED;
            LOG.info(
                    "Table {}: job {} has ended with {}",
                    label.table(),
                    label.id(),
                    context.progress().counts());
            result.complete(report);
        } else {
            Throwable cause = Futures.unwrap(error);
            context.progress()
                    .describe(
                            cause instanceof DatelineException ? String.valueOf(cause.getMessage()) : cause.toString());
            ended = JobStatus.State.FAILED;
            LOG.warn("Table {}: job {} has failed", label.table(), label.id(), cause);
            result.completeExceptionally(cause);
        }
    }

    Label label() {
        return label;
    }

    boolean hasEnded() {
        return ended != null;
    }

    @Override
    public String id() {
        return label.id();
    }

    @Override
    public JobStatus status() {
        Throttle throttle = context.throttle();
        JobStatus.State state = ended;
        if (state == null && throttle.isStopped()) {
            state = JobStatus.State.STOPPING;
        } else if (state == null) {
            state = throttle.isPaused() ? JobStatus.State.PAUSED : JobStatus.State.RUNNING;
        }
        return context.progress().status(clock.instant(), label, state, throttle.share() < 1);
    }

    @Override
    public void pause() {
        context.throttle().setPaused(true);
    }

    @Override
    public void resume() {
        context.throttle().setPaused(false);
    }

    @Override
    public void stop() {
        context.throttle().stop();
    }

    @Override
    public void limitRate(long rowsPerSecond) {
        context.throttle().setRate(rowsPerSecond);
    }

    @Override
    public CompletableFuture<R> result() {
        return result.copy();
    }

    @Override
    public R await() {
        return Futures.await(result);
    }
}
