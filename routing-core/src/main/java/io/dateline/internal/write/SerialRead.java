package io.dateline.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A read of one partition at a serial level. It goes to the store that decides conditional writes, and what it sees of a
 * single row is copied to the other, since it may have completed a write that had timed out.
 */
public record SerialRead(LeasedWriter writer, PartitionKey partition, KeyRange range, ConsistencyLevel level) {

    /** Takes the read, which is given the routes to go by. */
    public <T> CompletableFuture<T> run(Function<Routes, CompletableFuture<T>> read) {
        Table table = writer.table();
        Deadline deadline = Deadline.in(writer.timeLimit());
        long now = Timestamps.now();
        // It is never sent. A delete is the change that can name any range.
        Change rows = Change.Delete.of(table, partition, range, new Change.Stamp(now, now));
        return LeasedWriter.whileUndecided(
                writer.workers(),
                deadline,
                () -> writer.run(List.of(rows), deadline, leased -> {
                    Timeline timeline = leased.lease().routes().of(table, partition);
                    for (Change part : leased.changes().byPhase().getOrDefault(Phase.READ_TARGET, List.of())) {
                        if (leased.decider(part) == Role.LEGACY) {
                            timeline = timeline.with(part.times(), phase -> Phase.HANDOVER);
                        }
                    }
                    Phase phase = leased.lease()
                            .routes()
                            .of(table, partition)
                            .phaseAt(rows.times().from());
                    Outcome seen = range.isRow(table) && PhaseWrite.usesBothStores(phase)
                            ? new Outcome(leased.decider(rows), List.of(rows), false, new BitSet(), level)
                            : null;
                    return read.apply(Routes.of(timeline, Map.of()))
                            .thenCompose(result -> seen == null
                                    ? completedFuture(result)
                                    : writer.mirror()
                                            .copyOutcome(table, phase, seen, deadline)
                                            .thenApply(copied -> result));
                }));
    }
}
