package io.dateline.internal.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Mirror;
import io.dateline.internal.write.Outcome;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MirrorCounts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The mirror of one table. In DUAL_WRITE the caller is answered at once, and the write is retried until its deadline
 * and then counted as lost. A write that is not repeatable is tried only once. In SHADOW_READ the caller is answered as
 * soon as either the target or the journal has the write.
 */
public final class TargetMirror implements Mirror {
    private static final Logger LOG = LoggerFactory.getLogger(TargetMirror.class);
    private static final long MOST_PENDING_BYTES = 64 << 20;
    private static final int BYTES_PER_CHANGE = 512;
    private static final int ROWS_PER_WAIT = 500;
    private static final int OUTCOMES_AT_ONCE = 64;
    private static final Duration LONGEST_GATHERING = Duration.ofMillis(50);
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));
    private static final Duration BETWEEN_WARNINGS = Duration.ofSeconds(30);

    private final Table table;
    private final MirrorSender sender;
    private final Journal journal;
    private final Marker marker;
    private final KeyAligner aligner;
    private final Mender mender;
    private final Executor outcomeThreads;
    private final MigrationSettings settings;
    private final Workers workers;
    private final Breaker breaker;
    private final Rounds rounds;
    private final AtomicLong pendingBytes = new AtomicLong();
    private final AtomicLong pending = new AtomicLong();
    private final AtomicLong inBackground = new AtomicLong();
    private final LongAdder mirrored = new LongAdder();
    private final LongAdder journaled = new LongAdder();
    private final LongAdder lost = new LongAdder();
    private volatile Deadline nextWarning = Deadline.in(Duration.ZERO);
    private volatile boolean closing;

    public TargetMirror(
            Table table,
            MirrorSender sender,
            Journal journal,
            Marker marker,
            Mender mender,
            MigrationSettings settings,
            Workers workers) {
        this.table = table;
        this.sender = sender;
        this.journal = journal;
        this.marker = marker;
        this.mender = mender;
        this.outcomeThreads = workers.blocking(OUTCOMES_AT_ONCE);
        this.aligner = new KeyAligner(table.name(), mender, marker, workers);
        this.settings = settings;
        this.workers = workers;
        this.rounds = new Rounds(
                Collections.min(
                        List.of(LONGEST_GATHERING, settings.writeDeadline().dividedBy(20))),
                workers.compute());
        this.breaker = new Breaker(settings.poll());
    }

    @Override
    public CompletableFuture<Void> mirror(
            Table written, Phase phase, List<Change> changes, Batching batching, Deadline deadline) {
        if (phase == Phase.SHADOW_READ) {
            return toTargetOrJournal(written, changes, batching, deadline);
        }
        if (reserve(changes)) {
            inBackground.incrementAndGet();
            rounds.execute(() -> inBackground(written, changes, batching, deadline, 0));
        } else {
            lose(changes.size(), "too many writes are waiting for it");
        }
        return Futures.done();
    }

    @Override
    public CompletableFuture<Void> copyOutcome(Table written, Phase phase, Outcome outcome, Deadline deadline) {
        List<Change> changes = outcome.changes();
        if (phase.isAtLeast(Phase.HANDOVER)) {
            return copy(written, outcome, deadline)
                    .exceptionallyCompose(error -> markFailed(changes, true)
                            .thenCompose(marked -> failedFuture(new StoreException(
                                    "Table %s: the %s store has answered, but its rows could not be copied to the other, so a write may have been applied. %s"
                                            .formatted(
                                                    table.name(),
                                                    outcome.source(),
                                                    Futures.unwrap(error).getMessage()),
                                    new TimeoutException().initCause(Futures.unwrap(error)),
                                    outcome.source().other().asStores()))));
        }
        CompletableFuture<Void> copied;
        if (!breaker.isOpen() && reserve(changes)) {
            inBackground.incrementAndGet();
            copied = copy(written, outcome, deadline).whenComplete((done, error) -> endBackground(changes));
        } else {
            copied = failedFuture(new StoreException("it keeps failing, or too many writes are waiting for it", null));
        }
        if (phase == Phase.DUAL_WRITE) {
            copied.whenComplete((done, error) -> {
                if (error != null) {
                    lose(changes.size(), Futures.unwrap(error).toString());
                }
            });
            return Futures.done();
        }
        return copied.copy()
                .orTimeout(
                        Math.min(settings.mirrorWait().toNanos(), deadline.remainingNanos() / 2), TimeUnit.NANOSECONDS)
                .exceptionallyComposeAsync(
                        slowOrFailed -> journal.mark(marks(changes, Duration.ZERO))
                                .thenRun(() -> journaled.add(changes.size())),
                        workers.compute())
                .exceptionallyCompose(error -> markFailed(changes, false)
                        .thenCompose(marked -> failedFuture(new StoreException(
                                String.valueOf(Futures.unwrap(error).getMessage()),
                                new TimeoutException().initCause(Futures.unwrap(error))))));
    }

    /** A copy that had to choose a timestamp is checked again once no write from before it can be on its way. */
    private CompletableFuture<Void> copy(Table written, Outcome outcome, Deadline deadline) {
        return CompletableFuture.runAsync(
                () -> {
                    if (!mender.copy(written, outcome, deadline)) {
                        marker.keep(outcome.changes().stream()
                                .map(change -> Mark.afterGrace(change, settings.grace()))
                                .toList());
                    }
                    mirrored.add(outcome.changes().size());
                },
                outcomeThreads);
    }

    @Override
    public CompletableFuture<Void> markFailed(List<Change> changes, boolean inLegacy) {
        if (inLegacy) {
            return marker.mark(marks(changes, Duration.ZERO));
        }
        // Most such writes have landed by now or never will, but only a grace period makes that certain.
        marker.keep(Lists.concat(marks(changes, Duration.ZERO), marks(changes, settings.grace())));
        return Futures.done();
    }

    @Override
    public CompletableFuture<Void> alignKeys(List<Change> changes) {
        return aligner.align(marks(changes, Duration.ZERO));
    }

    /** Waits until the keys of the writes so far are aligned or marked. */
    public void awaitAligned(Deadline deadline) {
        while (!aligner.isIdle() && !deadline.hasPassed()) {
            Futures.pause(Duration.ofMillis(5));
        }
    }

    private List<Mark> marks(List<Change> changes, Duration inFlight) {
        return changes.stream().map(change -> Mark.of(change, inFlight)).toList();
    }

    public MirrorCounts counts(JournalReplayer replayer) {
        return new MirrorCounts(
                mirrored.sum(),
                journaled.sum(),
                replayer.replayed(),
                lost.sum() + replayer.discarded(),
                pending.get(),
                breaker.isOpen(),
                replayer.lastDepth());
    }

    /** Gives each background write one more attempt, and waits for them. */
    public void drain(Deadline deadline) {
        closing = true;
        awaitAligned(deadline);
        while (inBackground.get() > 0 && !deadline.hasPassed()) {
            Futures.pause(Duration.ofMillis(5));
        }
        if (inBackground.get() > 0) {
            LOG.warn("Table {}: shutting down before the target has answered {} writes", table.name(), pending.get());
        }
    }

    private CompletableFuture<Void> toTargetOrJournal(
            Table written, List<Change> changes, Batching batching, Deadline deadline) {
        if (!breaker.admits() || !reserve(changes)) {
            return toJournal(written, changes, deadline);
        }
        CompletableFuture<Map<Integer, String>> sent = Futures.done()
                .thenComposeAsync(begin -> sender.deliver(written, changes, batching, deadline), workers.compute())
                .whenComplete((refused, error) -> release(changes));
        long wait = Math.min(
                settings.mirrorWait().toNanos() * (1 + (changes.size() - 1) / ROWS_PER_WAIT),
                deadline.remainingNanos() / 2);
        return sent.copy()
                .orTimeout(wait, TimeUnit.NANOSECONDS)
                .handle((refused, error) -> {
                    if (error != null) {
                        breaker.failed();
                        warn("writes go to the journal, since the target is slow or failing: " + Futures.unwrap(error));
                        return eitherWay(toJournal(written, changes, deadline), sent);
                    }
                    breaker.succeeded();
                    mirrored.add(changes.size() - refused.size());
                    return refused.isEmpty()
                            ? Futures.done()
                            : toJournal(
                                    written,
                                    refused.keySet().stream().map(changes::get).toList(),
                                    deadline);
                })
                .thenCompose(Function.identity());
    }

    /** Completes once the journal or the target has everything, and fails as the journal did if neither does. */
    private static CompletableFuture<Void> eitherWay(
            CompletableFuture<Void> journaling, CompletableFuture<Map<Integer, String>> sent) {
        CompletableFuture<Boolean> result = journaling
                .thenApply(done -> true)
                .exceptionallyCompose(error -> sent.handle((refused, alsoFailed) -> true)
                        .thenCompose(ended ->
                                !sent.isCompletedExceptionally() && sent.join().isEmpty()
                                        ? completedFuture(true)
                                        : failedFuture(error)));
        sent.thenAccept(refused -> {
            if (refused.isEmpty()) {
                result.complete(true);
            }
        });
        return Futures.all(List.of(result));
    }

    private CompletableFuture<Void> toJournal(Table written, List<Change> changes, Deadline deadline) {
        return Futures.done()
                .thenComposeAsync(begin -> journal.append(written, changes, deadline), workers.compute())
                .thenRun(() -> journaled.add(changes.size()));
    }

    private void inBackground(Table written, List<Change> changes, Batching batching, Deadline deadline, int retries) {
        if (!breaker.admits()) {
            retry(written, changes, batching, deadline, retries, "it keeps failing");
            return;
        }
        Futures.attempt(() -> sender.deliver(written, changes, batching, deadline))
                .whenComplete((refused, error) -> {
                    if (error != null) {
                        breaker.failed();
                        String reason = Futures.unwrap(error).toString();
                        retry(written, repeatable(written, changes, reason), batching, deadline, retries, reason);
                        return;
                    }
                    breaker.succeeded();
                    mirrored.add(changes.size() - refused.size());
                    refused.values().forEach(reason -> lose(1, reason));
                    endBackground(changes);
                });
    }

    /** Gives up the changes that the target may have taken, and must not take twice. */
    private List<Change> repeatable(Table written, List<Change> changes, String reason) {
        Map<Boolean, List<Change>> parts =
                changes.stream().collect(Collectors.partitioningBy(change -> change.isRepeatable(written)));
        List<Change> sentOnce = requireNonNull(parts.get(false));
        if (!sentOnce.isEmpty()) {
            lose(sentOnce.size(), reason);
            release(sentOnce);
        }
        return requireNonNull(parts.get(true));
    }

    private void retry(
            Table written, List<Change> changes, Batching batching, Deadline deadline, int retries, String reason) {
        long pause = BACKOFF.jittered(retries).toNanos();
        if (closing || changes.isEmpty() || pause >= deadline.remainingNanos()) {
            lose(changes.size(), reason);
            endBackground(changes);
        } else {
            CompletableFuture.delayedExecutor(pause, TimeUnit.NANOSECONDS, workers.compute())
                    .execute(() -> inBackground(written, changes, batching, deadline, retries + 1));
        }
    }

    private void endBackground(List<Change> changes) {
        release(changes);
        inBackground.decrementAndGet();
    }

    private boolean reserve(List<Change> changes) {
        long bytes = weight(changes);
        if (pendingBytes.getAndUpdate(held -> held < MOST_PENDING_BYTES ? held + bytes : held) >= MOST_PENDING_BYTES) {
            return false;
        }
        pending.addAndGet(changes.size());
        return true;
    }

    private void release(List<Change> changes) {
        pendingBytes.addAndGet(-weight(changes));
        pending.addAndGet(-changes.size());
    }

    private static long weight(List<Change> changes) {
        long bytes = 0;
        for (Change change : changes) {
            bytes += change.bytes() + BYTES_PER_CHANGE;
        }
        return bytes;
    }

    private void lose(int count, String reason) {
        lost.add(count);
        warn("writes in DUAL_WRITE are not reaching the target, and will need a backfill or repair: " + reason);
    }

    private void warn(String problem) {
        if (nextWarning.hasPassed()) {
            nextWarning = Deadline.in(BETWEEN_WARNINGS);
            LOG.warn("Table {}: {}", table.name(), problem);
        }
    }
}
