package io.dateline.internal.sync.job;

import io.dateline.DatelineException;
import io.dateline.internal.store.Futures;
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
    private final Crew crew;
    private final Clock clock;
    private final CompletableFuture<R> result = new CompletableFuture<>();
    private volatile JobStatus.@Nullable State ended;

    record Label(String id, String table, JobStatus.Kind kind, Scope scope, Instant startedAt) {}

    RunningJob(Label label, SyncOptions options, Pressure pressure, Executor threads, Clock clock) {
        this.clock = clock;
        Progress progress = new Progress();
        this.label = label;
        this.crew = new Crew(options, new Throttle(options, pressure, progress), progress, threads);
    }

    void start(Function<Crew, R> body) {
        LOG.info("Table {}: job {} starts for {}", label.table(), label.id(), label.scope());
        CompletableFuture.supplyAsync(() -> body.apply(crew), crew.threads())
                .whenCompleteAsync(this::end, crew.threads());
    }

    private void end(R report, @Nullable Throwable error) {
        if (error == null) {
            boolean stopped = crew.throttle().isStopped();
            crew.progress().describe(stopped ? "Stopped" : "Finished");
            ended = stopped ? JobStatus.State.STOPPED : JobStatus.State.FINISHED;
            LOG.info(
                    "Table {}: job {} has ended with {}",
                    label.table(),
                    label.id(),
                    crew.progress().counts());
            result.complete(report);
        } else {
            Throwable cause = Futures.unwrap(error);
            crew.progress()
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
        Throttle throttle = crew.throttle();
        JobStatus.State state = ended;
        if (state == null && throttle.isStopped()) {
            state = JobStatus.State.STOPPING;
        } else if (state == null) {
            state = throttle.isPaused() ? JobStatus.State.PAUSED : JobStatus.State.RUNNING;
        }
        return crew.progress().status(clock.instant(), label, state, throttle.share() < 1);
    }

    @Override
    public void pause() {
        crew.throttle().setPaused(true);
    }

    @Override
    public void resume() {
        crew.throttle().setPaused(false);
    }

    @Override
    public void stop() {
        crew.throttle().stop();
    }

    @Override
    public void limitRate(long rowsPerSecond) {
        crew.throttle().setRate(rowsPerSecond);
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
