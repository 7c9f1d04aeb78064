package io.dateline.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.Phase;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import java.util.ArrayList;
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
 */
final class PhaseWrite {
    private final Table table;
    private final Phase phase;
    private final List<Change> changes;
    private final StagedWrite first;
    private final @Nullable StagedWrite second;

    /** Refuses changes that one of the stores cannot take. */
    PhaseWrite(Table table, Phase phase, List<Change> changes, Map<Role, Side> sides) {

        Function<Role, StagedWrite> in = role -> new StagedWrite(table, requireNonNull(sides.get(role)), changes);
        this.table = table;
        this.phase = phase;
        this.changes = changes;
        this.first = in.apply(phase == Phase.TARGET ? Role.TARGET : Role.LEGACY);
        this.second = phase == Phase.HANDOVER || phase == Phase.READ_TARGET ? in.apply(Role.TARGET) : null;
    }

    CompletableFuture<Void> send(Mirror mirror, @Nullable ConsistencyLevel level, Deadline deadline) {
        CompletableFuture<Void> sent = first.send(level, deadline);
        if (phase == Phase.LEGACY || phase == Phase.TARGET) {
            return sent;
        }
        CompletableFuture<Void> both = sent.thenCompose(
                done -> second == null ? mirror.mirror(table, phase, changes, deadline) : second.send(level, deadline));
        if (phase == Phase.DUAL_WRITE) {
            // The verification that must follow this phase finds whatever differs.
            return both;
        }
        return both.exceptionallyCompose(error -> mirror.markFailed(changes, !sent.isCompletedExceptionally())
                        .thenCompose(marked -> failedFuture(Futures.unwrap(error))))
                .thenCompose(done -> alignKeys(mirror, deadline));
    }

    /** The caller waits only where its next read, from the target, could show a key that legacy does not have. */
    private CompletableFuture<Void> alignKeys(Mirror mirror, Deadline deadline) {
        List<Change> exposing = new ArrayList<>(0);
        boolean showsAtOnce = false;
        for (Change change : changes) {
            if (change instanceof Change.Put put && put.mayExposeKey(table)) {
                exposing.add(put);
                showsAtOnce |= put.onlyClears(table);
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
