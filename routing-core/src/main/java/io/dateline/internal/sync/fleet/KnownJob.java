package io.dateline.internal.sync.fleet;

import io.dateline.CorruptDataException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.membership.Peers;
import io.dateline.internal.store.StoredJson;
import io.dateline.sync.JobStatus;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What this process knows of one job: its entry, the attempt that runs here if one does, and its result. Thread-safe. */
final class KnownJob {
    private final Peers peers;
    private final boolean shared;
    private volatile CompletableFuture<Object> result = new CompletableFuture<>();
    private volatile JobEntry entry;
    private volatile @Nullable JobRun run;
    private volatile @Nullable JobStatus endedHere;
    private volatile @Nullable JobStatus lastHeard;
    private volatile boolean startedHere;
    private volatile boolean awaited;

    /** Takes whether it is on the board. One that is not belongs to this process alone. */
    KnownJob(JobEntry entry, boolean shared, Peers peers) {
        this.entry = entry;
        this.shared = shared;
        this.peers = peers;
    }

    JobEntry entry() {
        return entry;
    }

    boolean isShared() {
        return shared;
    }

    /** The latest attempt in this process. */
    @Nullable
    JobRun run() {
        return run;
    }

    /** The attempt in this process, if the job is still its own. */
    Optional<JobRun> ownRun() {
        return Optional.ofNullable(run).filter(mine -> mine.attempt() == entry.attempt() && !mine.isAbandoned());
    }

    CompletableFuture<Object> result() {
        return result;
    }

    boolean hasEnded() {
        return entry.ended() != null || endedHere != null;
    }

    /** Whether a request for the same work would find it in the way. */
    boolean isRunning() {
        return !hasEnded() && !entry.orders().stopped();
    }

    boolean wasStartedHere() {
        return startedHere;
    }

    /** Whether anyone here wants the report, which is otherwise not read. */
    boolean isAwaited() {
        return awaited;
    }

    void markStartedHere() {
        startedHere = true;
    }

    /** Gives the result, and notes that someone wants it. */
    synchronized CompletableFuture<Object> awaitResult() {
        awaited = true;
        return result;
    }

    /** What an attempt came to here stops counting once the job has been taken over, as after this instance was cut off. */
    synchronized void update(JobEntry latest) {
        if (endedHere != null && latest.attempt() != entry.attempt()) {
            endedHere = null;
            result = new CompletableFuture<>();
        }
        entry = latest;
    }

    void begin(JobRun attempt) {
        run = attempt;
        attempt.start();
    }

    /** Gives those who wait the outcome of the attempt in this process. */
    synchronized void endHere(JobRun attempt) {
        endedHere = attempt.lastStatus();
        attempt.outcome().whenComplete(Futures.completing(result));
    }

    /** Fails those who wait for a report that could not be read. Whoever asks later has it read again. */
    @SuppressWarnings("ReferenceEquality") // Each reading belongs to one future.
    void failReading(CompletableFuture<Object> awaiting, Throwable error) {
        synchronized (this) {
            if (result == awaiting) {
                result = new CompletableFuture<>();
                awaited = false;
            }
        }
        awaiting.completeExceptionally(error);
    }

    /** What the owner's last heartbeat said, if that is another instance and is alive. */
    Optional<JobNote> note() {
        JobEntry known = entry;
        return Optional.ofNullable(known.owner())
                .flatMap(owner -> peers.note(owner, JobRun.noteKey(known.id(), known.attempt())))
                .map(KnownJob::parse);
    }

    JobStatus status() {
        JobEntry known = entry;
        JobStatus ended = known.ended() == null ? endedHere : known.ended();
        Optional<JobRun> mine = ownRun();
        if (ended != null || mine.isPresent()) {
            return ended != null ? ended : mine.get().status();
        }
        JobStatus.State state = known.orders().state();
        String owner = known.owner();
        if (owner == null || peers.isSilent(owner)) {
            return known.label().status(state, "Waiting for an instance to take the job over");
        }
        note().ifPresent(note -> lastHeard = note.status());
        JobStatus heard = lastHeard;
        return heard == null
                ? known.label().status(state, "Starting")
                : new JobStatus(
                        heard.id(),
                        heard.table(),
                        heard.kind(),
                        heard.scope(),
                        state,
                        heard.activity(),
                        heard.startedAt(),
                        heard.rows(),
                        heard.rowsPerSecond(),
                        known.orders().rowsPerSecond(),
                        heard.step(),
                        heard.unitsDone(),
                        heard.units(),
                        heard.timeLeft(),
                        heard.percentDone(),
                        heard.slowed(),
                        heard.counts(),
                        heard.lag(),
                        heard.instances());
    }

    private static JobNote parse(String json) {
        try {
            return StoredJson.read(json, JobNote.class);
        } catch (IOException e) {
            throw new CorruptDataException("An instance's note of a job cannot be read", e);
        }
    }
}
