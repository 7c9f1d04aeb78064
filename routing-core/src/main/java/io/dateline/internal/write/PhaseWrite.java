package io.dateline.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.Phase;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one phase, staged for each store that must acknowledge them. Wherever both stores take a write, legacy
 * takes it first. So the target never has a write that legacy lacks, and the journal, which is in legacy, can record
 * what the target has missed.
 *
 * <p>Two kinds of change could leave the stores different although both took it, and are followed by a copy of their
 * {@link Outcome}. A change to a list's elements goes to the deciding store alone. A change with an old timestamp goes to
 * both, but may meet tombstones in one that the other never got.
 */
final class PhaseWrite {
    /** A timestamp that is older than this was chosen by the caller, and is not the time of the write. */
    private static final long BACKDATED_MICROS = TimeUnit.SECONDS.toMicros(1);

    private final Table table;
    private final Phase phase;
    private final List<Change> changes;
    private final Batching batching;
    private final Map<Change, Role> deciders;
    private final StagedWrite first;
    private final @Nullable StagedWrite second;

    /** Refuses changes that one of the stores cannot take. */
    PhaseWrite(Table table, Phase phase, List<Change> changes, Map<Role, Side> sides) {
        this(table, phase, changes, sides, Batching.BULK, Map.of());
    }

    private PhaseWrite(
            Table table,
            Phase phase,
            List<Change> changes,
            Map<Role, Side> sides,
            Batching batching,
            Map<Change, Role> deciders) {
        this.table = table;
        this.phase = phase;
        this.changes = changes;
        this.batching = batching;
        this.deciders = deciders;
        Function<Role, StagedWrite> in =
                role -> new StagedWrite(table, requireNonNull(sides.get(role)), sentTo(role), batching);
        // A store may refuse a change to a list, and must do so before the other has the rest of the statement.
        boolean targetEdits =
                deciders.containsValue(Role.TARGET) && changes.stream().anyMatch(change -> change.editsList(table));
        Role leading = phase == Phase.TARGET || targetEdits ? Role.TARGET : Role.LEGACY;
        this.first = in.apply(leading);
        this.second = phase == Phase.HANDOVER || phase == Phase.READ_TARGET ? in.apply(leading.other()) : null;
    }

    /** Stages the changes of a CQL statement, which may be of any kind. */
    static List<PhaseWrite> ofStatement(LeasedWriter.Leased leased, Batching batching) {
        Table table = leased.writer().table();
        List<PhaseWrite> staged = new ArrayList<>();
        leased.changes().byPhase().forEach((phase, changes) -> {
            Map<Change, Role> deciders = new HashMap<>();
            for (Change change : usesBothStores(phase) ? changes : List.<Change>of()) {
                if (change.editsList(table) || (phase != Phase.DUAL_WRITE && isBackdated(change))) {
                    deciders.put(change, leased.decider(change));
                }
            }
            staged.add(new PhaseWrite(table, phase, changes, leased.sides(), batching, deciders));
        });
        return staged;
    }

    static boolean usesBothStores(Phase phase) {
        return phase != Phase.LEGACY && phase != Phase.TARGET;
    }

    /** The share of each store that must acknowledge, in the order in which they are sent. */
    List<StagedWrite> writes() {
        return second == null ? List.of(first) : List.of(first, second);
    }

    /** Takes what sends the share of one store. */
    CompletableFuture<Void> send(
            Mirror mirror, Function<StagedWrite, CompletableFuture<Void>> sender, Deadline deadline) {
        CompletableFuture<Void> sent = sender.apply(first);
        if (!usesBothStores(phase)) {
            return sent;
        }
        CompletableFuture<Void> both =
                sent.thenCompose(done -> second == null ? toMirror(mirror, deadline) : sender.apply(second));
        if (phase == Phase.DUAL_WRITE) {
            // The verification that must follow this phase finds whatever differs.
            return both.thenCompose(done -> copyOutcomes(mirror, deadline));
        }
        return both.exceptionallyCompose(error -> mirror.markFailed(changes, !sent.isCompletedExceptionally())
                        .thenCompose(marked -> failedFuture(Futures.unwrap(error))))
                .thenCompose(done -> copyOutcomes(mirror, deadline))
                .thenCompose(done -> alignKeys(mirror, deadline));
    }

    private static boolean isBackdated(Change change) {
        return change.stamp().timestamp() < change.stamp().issuedAt() - BACKDATED_MICROS;
    }

    private List<Change> sentTo(Role store) {
        return deciders.isEmpty()
                ? changes
                : changes.stream()
                        .filter(change -> !change.editsList(table) || deciders.get(change) == store)
                        .toList();
    }

    private CompletableFuture<Void> toMirror(Mirror mirror, Deadline deadline) {
        List<Change> mirrored = sentTo(Role.TARGET);
        return mirrored.isEmpty() ? Futures.done() : mirror.mirror(table, phase, mirrored, batching, deadline);
    }

    private CompletableFuture<Void> copyOutcomes(Mirror mirror, Deadline deadline) {
        if (deciders.isEmpty()) {
            return Futures.done();
        }
        record Kind(Role source, boolean listEdit) {}
        return Futures.all(Lists.groups(
                        List.copyOf(deciders.keySet()),
                        change -> new Kind(requireNonNull(deciders.get(change)), change.editsList(table)))
                .entrySet()
                .stream()
                .map(group -> new Outcome(
                        group.getKey().source(),
                        group.getValue(),
                        group.getKey().listEdit(),
                        new BitSet(),
                        null))
                .map(outcome -> mirror.copyOutcome(table, phase, outcome, deadline))
                .toList());
    }

    /** The caller waits only where its next read, from the target, could show a key that legacy does not have. */
    private CompletableFuture<Void> alignKeys(Mirror mirror, Deadline deadline) {
        List<Change> exposing = new ArrayList<>(0);
        boolean showsAtOnce = false;
        for (Change change : changes) {
            if (change.mayExposeKey(table)) {
                exposing.add(change);
                showsAtOnce |= change.onlyClears(table);
            }
        }
        if (exposing.isEmpty()) {
            return Futures.done();
        }
        CompletableFuture<Void> aligned = mirror.alignKeys(exposing);
        return showsAtOnce && phase.isAtLeast(Phase.HANDOVER)
                ? Futures.all(List.of(aligned.thenApply(done -> true)
                        .completeOnTimeout(false, deadline.remainingNanos() / 2, TimeUnit.NANOSECONDS)))
                : Futures.done();
    }
}
