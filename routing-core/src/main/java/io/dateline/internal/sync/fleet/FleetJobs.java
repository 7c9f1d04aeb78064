package io.dateline.internal.sync.fleet;

import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.sync.JobRequest;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.job.JobLabel;
import io.dateline.internal.sync.job.LatencyFeedback;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.MoveHeldException;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's part in the jobs of one keyspace. It runs those that the board gives it, takes over those whose owner
 * has gone, and helps with the units of the others. Two instances may run one job for a moment, which is harmless: a job
 * holds the gates by itself, and its work can be repeated.
 */
public final class FleetJobs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FleetJobs.class);
    private static final int OWN_ENDED_KEPT = 50;

    private final ControlPlane plane;
    private final Membership membership;
    private final boolean shares;
    private final JobBoard board;
    private final LatencyFeedback feedback = new LatencyFeedback(System::nanoTime);
    private final Map<String, SyncTable> tables = new ConcurrentHashMap<>();
    private final List<KnownJob> jobs = new CopyOnWriteArrayList<>();
    private final UnitHelper helper;
    private final PeriodicTasks.Handle task;
    private final Runnable unsubscribe;
    private long boardVersion;
    private volatile boolean closed;

    /** Takes whether this process is one of the application's instances. Any other keeps its jobs to itself. */
    public FleetJobs(ControlPlane plane, boolean shares) {
        this.plane = plane;
        this.membership = plane.membership();
        this.shares = shares;
        this.board = new JobBoard(plane.tables(), membership);
        this.helper = new UnitHelper(plane, jobs, tables, feedback);
        this.task =
                plane.tasks().start("looking after the jobs", plane.settings().poll(), this::turn);
        this.unsubscribe = membership.subscribe(JobBoard.TOPIC, task::wake);
    }

    /** From now on this instance can run the table's jobs. */
    public void add(SyncTable table) {
        tables.put(table.name(), table);
        task.wake();
    }

    /** Blocks until the job is recorded. Where another process has started the same one, gives that. */
    public <R> Job<R> start(JobRequest request, List<SyncTable> of) {
        String name = String.join(", ", request.tables());
        if (closed) {
            throw new InvalidRequestException(name, "Dateline is closed, so it starts no job.");
        }
        if (request.kind() == JobStatus.Kind.MIGRATE) {
            of.get(0).shared().createTables();
        }
        // Without control tables there is no other instance to tell, and a preflight creates nothing.
        boolean shared = shares && plane.tables().exist();
        plane.tables().shortage().ifPresent(reason -> {
            throw new MoveHeldException(name, "no job can start", new Hold(Hold.Gate.REPLICAS, reason));
        });
        JobLabel label = JobLabel.of(
                request.tables(), request.kind(), request.scope(), plane.clock().instant());
        JobEntry entry = new JobEntry(
                label,
                request.digest(),
                membership.id(),
                0,
                new JobEntry.Orders(false, false, request.options().rowsPerSecond()),
                null);
        KnownJob job = begin(entry, request, of, shared);
        Job<R> handle = new JobHandle<>(this, job, request.by());
        if (!job.entry().id().equals(entry.id())) {
            checkSameWork(job, request);
            // A request that states no limit must not lift one that an operator has set.
            if (request.options().rowsPerSecond() > 0) {
                handle.limitRate(request.options().rowsPerSecond());
            }
        }
        return handle;
    }

    /** Reads the board. Blocks. */
    public void refresh() {
        if (shares && !closed) {
            board.read().ifPresent(this::take);
        }
    }

    /** The jobs on any of these tables as last seen, oldest first. Does not block. */
    public List<Job<?>> list(Collection<String> names, boolean onlyOwn, String by) {
        return jobs.stream()
                .filter(job -> !Collections.disjoint(job.entry().label().tables(), names)
                        && (!onlyOwn || job.ownRun().isPresent()))
                .sorted(Comparator.comparing(job -> job.entry().label().startedAt()))
                .<Job<?>>map(job -> new JobHandle<>(this, job, by))
                .toList();
    }

    public boolean isIdle() {
        return jobs.stream().allMatch(KnownJob::hasEnded);
    }

    /** Hands each job on if another instance can take it, stops the others, and gives them a while to let go of the gate. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        unsubscribe.run();
        task.stop();
        helper.close();
        List<KnownJob> own = jobs.stream()
                .filter(job -> !job.hasEnded() && job.ownRun().isPresent())
                .toList();
        own.forEach(job -> job.ownRun().ifPresent(run -> release(job, run)));
        Futures.await(Futures.all(own.stream().map(KnownJob::result).toList())
                .handle((done, reportedAlready) -> true)
                .completeOnTimeout(false, plane.settings().writeDeadline().toNanos(), TimeUnit.NANOSECONDS));
        jobs.stream()
                .filter(job -> !job.hasEnded())
                .forEach(job -> job.result()
                        .completeExceptionally(
                                new DatelineException("Dateline has been closed. Job %s may go on in another instance."
                                        .formatted(job.entry().id()))));
    }

    void steer(KnownJob job, String by, String how, UnaryOperator<JobEntry.Orders> change) {
        if (!job.isShared()) {
            synchronized (this) {
                job.update(job.entry().ordered(change.apply(job.entry().orders())));
                job.ownRun().ifPresent(run -> run.obey(job.entry().orders()));
            }
            return;
        }
        if (job.hasEnded()) {
            return;
        }
        AtomicBoolean changed = new AtomicBoolean();
        SharedDocuments.Versioned<JobBoard.Entries> after =
                board.change(job.entry().id(), entry -> {
                    JobEntry.Orders orders = change.apply(entry.orders());
                    changed.compareAndSet(false, !orders.equals(entry.orders()));
                    return entry.ordered(orders);
                });
        try {
            if (changed.get()) {
                audit(
                        served(job.entry()),
                        by,
                        AuditEntry.Action.JOB_STEERED,
                        table -> "Job %s was %s".formatted(job.entry().id(), how));
            }
        } finally {
            take(after);
        }
    }

    CompletableFuture<Object> resultOf(KnownJob job) {
        CompletableFuture<Object> result = job.awaitResult();
        deliver(job);
        return result;
    }

    private synchronized KnownJob begin(JobEntry entry, JobRequest request, List<SyncTable> of, boolean shared) {
        Predicate<KnownJob> same =
                job -> job.isRunning() && job.entry().digest().equals(entry.digest());
        if (shared) {
            refresh();
        }
        jobs.stream().filter(same.and(KnownJob::wasStartedHere)).findFirst().ifPresent(job -> {
            throw new InvalidRequestException(
                    String.join(", ", request.tables()),
                    "job %s is doing this already. Wait for it, or stop it."
                            .formatted(job.entry().id()));
        });
        KnownJob job = new KnownJob(entry, shared, membership.peers());
        if (shared) {
            SharedDocuments.Versioned<JobBoard.Entries> after = board.add(
                    entry,
                    request,
                    other -> other.ended() == null
                            && !other.orders().stopped()
                            && find(other.id()).filter(KnownJob::hasEnded).isEmpty());
            if (after.value().jobs().stream().noneMatch(added -> added.id().equals(entry.id()))) {
                take(after);
                return jobs.stream().filter(same).findFirst().orElseThrow();
            }
            audit(
                    of,
                    request.by(),
                    AuditEntry.Action.JOB_STARTED,
                    table -> "Job %s, for %s"
                            .formatted(entry.id(), request.scope().inFull()));
            jobs.add(job);
            take(after);
        } else {
            List<KnownJob> ended = jobs.stream()
                    .filter(other -> !other.isShared() && other.hasEnded())
                    .toList();
            jobs.removeAll(ended.subList(0, Math.max(0, ended.size() - OWN_ENDED_KEPT)));
            jobs.add(job);
        }
        job.markStartedHere();
        run(job, request, of);
        return job;
    }

    /** Refuses to give a running job to a caller who asked for something that it will not do. */
    private void checkSameWork(KnownJob job, JobRequest asked) {
        JobRequest running = board.request(job.entry().id()).orElse(asked);
        if (!running.percents().equals(asked.percents())
                || (asked.lifetime() != null && !asked.lifetime().equals(running.lifetime()))) {
            throw new InvalidRequestException(
                    String.join(", ", asked.tables()),
                    "job %s is working on these rows already, with other batches or another stated lifetime. Wait for it, or stop it."
                            .formatted(job.entry().id()));
        }
    }

    /** One round, which is due only when there is news. Gives the wait before the next. */
    private Duration turn() {
        refresh();
        for (KnownJob job : jobs) {
            if (job.isShared()) {
                lookAfter(job);
            }
        }
        return plane.settings().upkeep();
    }

    private synchronized void lookAfter(KnownJob job) {
        JobEntry entry = job.entry();
        if (entry.ended() != null) {
            return;
        }
        String self = membership.id();
        String owner = entry.owner();
        JobRun run = job.ownRun().orElse(null);
        if (run != null && run.outcome().isDone()) {
            recordEnd(run);
        } else if (run != null && !self.equals(owner)) {
            // This instance was taken for dead and has a new id, but no other has taken the job over yet.
            take(board.change(
                    entry.id(), now -> now.attempt() == run.attempt() ? now.ownedBy(self, now.attempt()) : now));
        } else if (run == null
                && !closed
                && (owner == null || owner.equals(self) || membership.peers().isSilent(owner))) {
            if (tables.keySet().containsAll(entry.label().tables())) {
                takeOver(job);
            } else if (entry.orders().stopped() && !served(entry).isEmpty()) {
                endWithoutOwner(entry);
            }
        }
    }

    /** Ends a job that has been stopped, since no instance may ever have all its tables open again. */
    private void endWithoutOwner(JobEntry entry) {
        String why =
                "It was stopped after its instance had gone. It has no report, which needs an instance with all of these tables open: %s."
                        .formatted(String.join(", ", entry.label().tables()));
        audit(
                served(entry),
                membership.id(),
                AuditEntry.Action.JOB_ENDED,
                table -> "Job %s has failed: %s".formatted(entry.id(), why));
        take(board.end(entry.id(), entry.attempt(), entry.label().status(JobStatus.State.FAILED, why), null));
    }

    private void takeOver(KnownJob job) {
        JobEntry seen = job.entry();
        String self = membership.id();
        JobRequest request = board.request(seen.id()).orElse(null);
        if (request == null) {
            return;
        }
        take(board.change(
                seen.id(),
                now -> now.attempt() == seen.attempt() && Objects.equals(now.owner(), seen.owner())
                        ? now.ownedBy(self, now.attempt() + 1)
                        : now));
        if (self.equals(job.entry().owner()) && job.entry().ended() == null) {
            List<SyncTable> of = served(seen);
            audit(
                    of,
                    self,
                    AuditEntry.Action.JOB_TAKEN_OVER,
                    table -> "Job %s goes on in instance %s".formatted(seen.id(), self));
            run(job, request, of);
        }
    }

    private void run(KnownJob job, JobRequest request, List<SyncTable> of) {
        JobRun run = new JobRun(job.entry(), request, of, job.isShared(), feedback);
        job.begin(run);
        run.outcome()
                .whenCompleteAsync(
                        (report, error) -> end(job, run), plane.workers().blocking());
    }

    /** Records the end of an attempt. Callers in this process get its outcome even if the store cannot take the record yet. */
    private synchronized void end(KnownJob job, JobRun run) {
        try {
            if (job.isShared() && !run.isAbandoned() && job.entry().ended() == null) {
                recordEnd(run);
            }
        } catch (DatelineException e) {
            LOG.warn(
                    "Job {} has ended, which could not be recorded yet: {}",
                    job.entry().id(),
                    e.getMessage());
            task.wake();
        } finally {
            run.withdraw();
            if (!run.isAbandoned() || closed) {
                job.endHere(run);
            }
        }
    }

    private void recordEnd(JobRun run) {
        JobStatus status = run.lastStatus();
        Object report =
                status.state() == JobStatus.State.FAILED ? null : run.outcome().join();
        String how =
                "Job %s has %s: ".formatted(status.id(), status.state().name().toLowerCase(Locale.ROOT));
        audit(
                run.tables(),
                run.request().by(),
                AuditEntry.Action.JOB_ENDED,
                table -> how + (report == null ? status.activity() : JobReports.summary(report, table)));
        take(board.end(status.id(), run.attempt(), status, report));
    }

    private void release(KnownJob job, JobRun run) {
        try {
            String self = membership.id();
            if (job.isShared()
                    && job.isRunning()
                    && run.tables().stream()
                            .allMatch(table -> table.shared().members().list().stream()
                                    .anyMatch(member -> !member.id().equals(self) && !member.silent()))) {
                run.abandon();
                board.change(
                        job.entry().id(),
                        now -> now.attempt() == run.attempt() ? now.ownedBy(null, now.attempt()) : now);
            }
        } catch (StoreException e) {
            LOG.warn(
                    "Job {} could not be handed on, and is taken over once this instance is silent: {}",
                    job.entry().id(),
                    e.getMessage());
            run.abandon();
        }
        run.obey(new JobEntry.Orders(false, true, 0));
    }

    /** Takes in a reading of the board, unless a later one has been. */
    private synchronized void take(SharedDocuments.Versioned<JobBoard.Entries> read) {
        if (read.version() <= boardVersion) {
            return;
        }
        boardVersion = read.version();
        Set<String> listed = new HashSet<>();
        for (JobEntry entry : read.value().jobs()) {
            listed.add(entry.id());
            KnownJob job = find(entry.id()).orElseGet(() -> {
                KnownJob added = new KnownJob(entry, true, membership.peers());
                jobs.add(added);
                return added;
            });
            job.update(entry);
            JobRun run = job.run();
            if (run != null && run.attempt() != entry.attempt()) {
                run.abandon();
            } else if (run != null && !run.outcome().isDone()) {
                run.obey(entry.orders());
            }
            deliver(job);
        }
        jobs.stream()
                .filter(job -> job.isShared() && !listed.contains(job.entry().id()))
                .forEach(this::forget);
    }

    /** Drops a job that has left the board. This instance may have been cut off for so long that it missed the job's end. */
    private void forget(KnownJob job) {
        jobs.remove(job);
        if (!job.hasEnded()) {
            job.ownRun().ifPresent(JobRun::abandon);
            job.result()
                    .completeExceptionally(new DatelineException(
                            "Job %s has ended, and is no longer listed. The audit log has its result."
                                    .formatted(job.entry().id())));
        }
    }

    /** Reads the report of a job that has ended in another instance, once someone here wants it. */
    private void deliver(KnownJob job) {
        JobEntry entry = job.entry();
        CompletableFuture<Object> result = job.result();
        if (job.isAwaited() && entry.ended() != null && job.ownRun().isEmpty() && !result.isDone()) {
            var unused = CompletableFuture.supplyAsync(
                            () -> board.report(entry), plane.workers().blocking())
                    .whenComplete((report, error) -> {
                        if (error == null) {
                            result.complete(report);
                        } else {
                            job.failReading(result, Futures.unwrap(error));
                        }
                    });
        }
    }

    private Optional<KnownJob> find(String id) {
        return jobs.stream().filter(job -> job.entry().id().equals(id)).findFirst();
    }

    /** Those of a job's tables that this instance has open. */
    private List<SyncTable> served(JobEntry entry) {
        return entry.label().tables().stream()
                .flatMap(name -> Stream.ofNullable(tables.get(name)))
                .toList();
    }

    /** Takes what gives the detail for a table. */
    private static void audit(List<SyncTable> of, String by, AuditEntry.Action action, UnaryOperator<String> detail) {
        of.forEach(table -> table.shared().audit(by, action, detail.apply(table.name())));
    }
}
