package io.dateline.internal.sync.fleet;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.job.LatencyFeedback;
import io.dateline.internal.sync.job.Throttle;
import io.dateline.internal.sync.unit.UnitResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the units that the owners of other jobs offer this instance. It makes no request until a heartbeat names it. */
final class UnitHelper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UnitHelper.class);

    private final ControlPlane plane;
    private final List<KnownJob> jobs;
    private final Map<String, SyncTable> tables;
    private final LatencyFeedback feedback;
    private final Map<String, Helping> passes = new HashMap<>();
    private final PeriodicTasks.Handle task;
    private boolean closed;

    /** One pass, with the unit that each of this instance's slots has last been given. */
    private record Helping(
            UnitSlots slots, Assignment assignment, SyncTable table, Throttle throttle, Map<String, Work> work) {}

    /** The result is empty if the unit is to be given back. */
    private record Work(long number, CompletableFuture<Optional<UnitResult>> result) {}

    UnitHelper(ControlPlane plane, List<KnownJob> jobs, Map<String, SyncTable> tables, LatencyFeedback feedback) {
        this.plane = plane;
        this.jobs = jobs;
        this.tables = tables;
        this.feedback = feedback;
        this.task = plane.tasks()
                .start("helping with other instances' jobs", plane.settings().poll(), this::turn);
    }

    /** Gives the units under way a while to let go of the gate. */
    @Override
    public synchronized void close() {
        closed = true;
        task.stop();
        passes.values().forEach(helping -> helping.throttle().stop());
        Futures.await(Futures.all(passes.values().stream()
                        .flatMap(helping -> helping.work().values().stream())
                        .map(Work::result)
                        .toList())
                .thenApply(done -> true)
                .completeOnTimeout(false, plane.settings().writeDeadline().toNanos(), TimeUnit.NANOSECONDS));
    }

    private synchronized Duration turn() {
        String self = plane.membership().id();
        Map<String, Runnable> asked = new HashMap<>();
        for (KnownJob job : jobs) {
            if (!closed && job.isRunning()) {
                job.note()
                        .filter(note ->
                                note.pass() != null && note.status().instances().contains(self))
                        .ifPresent(note -> asked.put(note.pass(), () -> help(job, note, self)));
            }
        }
        passes.entrySet().removeIf(pass -> {
            boolean over = !asked.containsKey(pass.getKey());
            if (over) {
                pass.getValue().throttle().stop();
            }
            return over;
        });
        asked.values().forEach(Runnable::run);
        return plane.settings().poll().dividedBy(asked.isEmpty() ? 1 : 4);
    }

    private void help(KnownJob job, JobNote note, String self) {
        Helping helping = passes.computeIfAbsent(requireNonNull(note.pass()), this::join);
        if (helping == null) {
            return;
        }
        helping.throttle().setShares(note.status().instances().size());
        job.entry().orders().applyTo(helping.throttle());
        for (UnitSlots.Slot slot : helping.slots().read()) {
            if (UnitSlots.helperOf(slot.id()).equals(self) && !slot.isAnswered()) {
                Work work = helping.work()
                        .compute(
                                slot.id(),
                                (id, last) -> last != null
                                                && last.number() == slot.offer().number()
                                        ? last
                                        : begin(helping, slot.offer()));
                if (work.result().isDone()) {
                    helping.slots()
                            .answer(
                                    slot.id(),
                                    new UnitSlots.Answer(
                                            work.number(), work.result().join().orElse(null)));
                }
            }
        }
    }

    /** Null if the pass has ended, or its table is not open here yet. */
    private @Nullable Helping join(String name) {
        UnitSlots slots = new UnitSlots(plane.tables(), name);
        UnitSlots.Pass pass = slots.pass().orElse(null);
        SyncTable table = pass == null ? null : tables.get(pass.table());
        if (pass == null || table == null) {
            return null;
        }
        feedback.watch(table.catalogs().home().latency());
        table.catalogs()
                .target()
                .loaded()
                .ifPresent(target -> feedback.watch(target.store().latency()));
        Throttle throttle = JobContext.of(
                        pass.assignment().options(), plane.workers().blocking(), feedback, false)
                .throttle();
        return new Helping(slots, pass.assignment(), table, throttle, new HashMap<>());
    }

    private Work begin(Helping helping, UnitSlots.Offer offer) {
        SyncTable table = helping.table();
        CompletableFuture<Optional<UnitResult>> result = CompletableFuture.supplyAsync(
                        () -> helping.assignment()
                                .run(offer.unit(), table.catalogs(), table.gates(), helping.throttle()),
                        plane.workers().blocking())
                .handle((ran, error) -> {
                    if (error != null) {
                        LOG.info(
                                "Table {}: unit {} goes back to its job's owner: {}",
                                table.name(),
                                offer.unit().id(),
                                Futures.unwrap(error).toString());
                    }
                    return Optional.ofNullable(ran).filter(whole -> whole.failure() == null);
                });
        result.thenRun(task::wake);
        return new Work(offer.number(), result);
    }
}
