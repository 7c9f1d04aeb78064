package io.dateline.internal.sync.fleet;

import io.dateline.DatelineException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.StoredJson;
import io.dateline.internal.sync.JobBody;
import io.dateline.internal.sync.JobRequest;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.UnitSharing;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.job.JobLabel;
import io.dateline.internal.sync.job.LatencyFeedback;
import io.dateline.internal.sync.job.Throttle;
import io.dateline.sync.JobStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at a job, in this process. */
final class JobRun {
    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);

    private final JobLabel label;
    private final int attempt;
    private final JobRequest request;
    private final List<SyncTable> tables;
    private final JobContext context;
    private final ControlPlane plane;
    private final @Nullable UnitOffers offers;
    private final CompletableFuture<Object> outcome = new CompletableFuture<>();
    private volatile boolean abandoned;

    /** Takes whether other instances know of the job, and so can help with it. */
    JobRun(JobEntry entry, JobRequest request, List<SyncTable> tables, boolean shared, LatencyFeedback feedback) {
        this.label = entry.label();
        this.attempt = entry.attempt();
        this.request = request;
        this.tables = tables;
        this.plane = tables.get(0).shared().plane();
        this.context = JobContext.of(request.options(), plane.workers().blocking(), feedback, attempt > 0);
        this.offers = shared ? new UnitOffers(plane, context, () -> publish()) : null;
        entry.orders().applyTo(context.throttle());
    }

    void start() {
        LOG.info("Job {} starts on {}, for {}", label.id(), label.tables(), label.scope());
        publish();
        CompletableFuture.supplyAsync(
                        new JobBody(label.id(), request, tables, context, offers == null ? UnitSharing.NONE : offers)
                                ::run,
                        context.threads())
                .whenCompleteAsync(this::end, context.threads());
    }

    int attempt() {
        return attempt;
    }

    JobRequest request() {
        return request;
    }

    List<SyncTable> tables() {
        return tables;
    }

    /** Completes with the report, or with why the job could not run. */
    CompletableFuture<Object> outcome() {
        return outcome;
    }

    void obey(JobEntry.Orders orders) {
        orders.applyTo(context.throttle());
    }

    /** Stops the work, without ending the job, which is another instance's from now on. */
    void abandon() {
        abandoned = true;
        context.throttle().stop();
    }

    boolean isAbandoned() {
        return abandoned;
    }

    /** Ends the heartbeat's note of the job. */
    void withdraw() {
        plane.membership().publish(noteKey(label.id(), attempt), null);
    }

    static String noteKey(String id, int attempt) {
        return id + "/" + attempt;
    }

    JobStatus status() {
        Throttle throttle = context.throttle();
        JobStatus.State state = throttle.isStopped()
                ? JobStatus.State.STOPPING
                : throttle.isPaused() ? JobStatus.State.PAUSED : JobStatus.State.RUNNING;
        return status(state);
    }

    /** Call once the {@link #outcome} is complete. */
    JobStatus lastStatus() {
        return status(
                outcome.isCompletedExceptionally()
                        ? JobStatus.State.FAILED
                        : context.throttle().isStopped() ? JobStatus.State.STOPPED : JobStatus.State.FINISHED);
    }

    private JobStatus status(JobStatus.State state) {
        List<String> instances =
                Lists.concat(List.of(plane.membership().id()), offers == null ? List.of() : offers.helpers());
        return context.progress()
                .status(
                        plane.clock().instant(),
                        label,
                        state,
                        context.throttle().share() < 1,
                        context.throttle().rate(),
                        instances);
    }

    private void publish() {
        if (offers != null && !outcome.isDone()) {
            plane.membership()
                    .publish(
                            noteKey(label.id(), attempt), () -> StoredJson.write(new JobNote(status(), offers.pass())));
        }
    }

    private void end(Object report, @Nullable Throwable error) {
        if (error == null) {
            context.progress().describe(context.throttle().isStopped() ? "Stopped" : "Finished");
            LOG.info(
                    "Job {} has ended here with {}",
                    label.id(),
                    context.progress().counts());
            outcome.complete(report);
        } else {
            Throwable cause = Futures.unwrap(error);
            context.progress()
                    .describe(
                            cause instanceof DatelineException ? String.valueOf(cause.getMessage()) : cause.toString());
            LOG.warn("Job {} on {} has failed", label.id(), label.tables(), cause);
            outcome.completeExceptionally(cause);
        }
    }
}
