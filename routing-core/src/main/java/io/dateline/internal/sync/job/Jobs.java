package io.dateline.internal.sync.job;

import io.dateline.InvalidRequestException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** One table's jobs in this process. */
public final class Jobs {
    private static final int ENDED_JOBS_KEPT = 50;

    private final String table;
    private final Executor threads;
    private final Clock clock;
    private final LatencyFeedback feedback = new LatencyFeedback(System::nanoTime);
    private final List<RunningJob<?>> jobs = new ArrayList<>();
    private boolean closed;

    public Jobs(String table, Executor threads, Clock clock) {
        this.clock = clock;
        this.table = table;
        this.threads = threads;
    }

    public LatencyFeedback feedback() {
        return feedback;
    }

    public synchronized <R> Job<R> start(
            JobStatus.Kind kind, Scope scope, SyncOptions options, Function<JobContext, R> body) {
        if (closed) {
            throw new InvalidRequestException(table, "Dateline is closed, so it starts no job.");
        }
        for (RunningJob<?> job : jobs) {
            if (!job.hasEnded()
                    && job.label().kind() == kind
                    && job.label().scope().equals(scope)) {
                throw new InvalidRequestException(
                        table, "job %s is doing this already. Wait for it, or stop it.".formatted(job.id()));
            }
        }
        List<RunningJob<?>> ended = jobs.stream().filter(RunningJob::hasEnded).toList();
        jobs.removeAll(ended.subList(0, Math.max(0, ended.size() - ENDED_JOBS_KEPT)));
        String id = "%s-%08x"
                .formatted(
                        kind.name().toLowerCase(Locale.ROOT),
                        ThreadLocalRandom.current().nextInt());
        RunningJob<R> job = new RunningJob<>(
                new RunningJob.Label(id, table, kind, scope, clock.instant()), options, feedback, threads, clock);
        jobs.add(job);
        job.start(body);
        return job;
    }

    public synchronized List<Job<?>> list() {
        return List.copyOf(jobs);
    }

    /** Stops every job, and gives them a while to let go of the gate. */
    public void close(Duration wait) {
        synchronized (this) {
            closed = true;
        }
        list().forEach(Job::stop);
        Futures.await(Futures.all(list().stream().map(Job::result).toList())
                .handle((done, reportedAlready) -> true)
                .completeOnTimeout(false, wait.toNanos(), TimeUnit.NANOSECONDS));
    }
}
