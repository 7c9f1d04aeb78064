package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.RequestOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One statement or batch that has no condition, as changes to the routed tables that it names.
 *
 * @param others a batch's statements on tables that are not routed
 * @param session the application's, to which those go
 * @param timestamp the one for those statements
 */
public record StatementWrite(
        List<Part> parts,
        Batching batching,
        List<BatchableStatement<?>> others,
        CqlSession session,
        long timestamp,
        RequestOptions options) {

    /** The stamped changes to one table. */
    public record Part(LeasedWriter writer, List<Change> changes) {}

    /**
     * Writes to every store that the rows need.
     *
     * @param untouched sends the statement as it was given, if that is right for rows in LEGACY
     * @param beforeSending is run before the first request that could change a row
     * @return the answer to {@code untouched} if that was used, and otherwise null
     */
    public CompletableFuture<@Nullable AsyncResultSet> send(
            @Nullable Supplier<CompletableFuture<AsyncResultSet>> untouched,
            Runnable beforeSending,
            Deadline deadline) {
        Function<List<LeasedWriter.Leased>, CompletableFuture<@Nullable AsyncResultSet>> sender = leased -> {
            if (untouched != null
                    && leased.stream().allMatch(table -> table.changes().isAllIn(Phase.LEGACY))) {
                beforeSending.run();
                return untouched.get().thenApply(answer -> answer);
            }
            Map<PhaseWrite, Mirror> staged = new LinkedHashMap<>();
            leased.forEach(table -> PhaseWrite.ofStatement(table, batching)
                    .forEach(phase -> staged.put(phase, table.writer().mirror())));
            beforeSending.run();
            return send(staged, deadline).thenApply(done -> null);
        };
        return LeasedWriter.whileUndecided(
                parts.get(0).writer().workers(), deadline, () -> lease(List.of(), sender, deadline));
    }

    private CompletableFuture<@Nullable AsyncResultSet> lease(
            List<LeasedWriter.Leased> held,
            Function<List<LeasedWriter.Leased>, CompletableFuture<@Nullable AsyncResultSet>> sender,
            Deadline deadline) {
        if (held.size() == parts.size()) {
            return sender.apply(held);
        }
        Part next = parts.get(held.size());
        return next.writer()
                .run(next.changes(), deadline, leased -> lease(Lists.concat(held, List.of(leased)), sender, deadline));
    }

    private CompletableFuture<Void> send(Map<PhaseWrite, Mirror> staged, Deadline deadline) {
        List<CompletableFuture<?>> requests = new ArrayList<>();
        Function<StagedWrite, CompletableFuture<Void>> sender;
        if (batching == Batching.LOGGED) {
            sender = logged(staged.keySet(), requests, deadline);
        } else {
            sender = write -> write.send(options, deadline);
            requests.add(sendOthers(BatchType.UNLOGGED));
        }
        staged.forEach((phase, mirror) -> requests.add(phase.send(mirror, sender, deadline)));
        return Futures.all(requests);
    }

    /** One batch has all that goes first to the application's session, and a second has the rest, which is the target's. */
    private Function<StagedWrite, CompletableFuture<Void>> logged(
            Set<PhaseWrite> phases, List<CompletableFuture<?>> requests, Deadline deadline) {
        List<StagedWrite> first = new ArrayList<>();
        List<StagedWrite> second = new ArrayList<>();
        for (PhaseWrite phase : phases) {
            (phase.first().side().store().session().equals(session) ? first : second).add(phase.first());
            phase.second().ifPresent(second::add);
        }
        CompletableFuture<Void> firstSent = first.isEmpty()
                ? sendOthers(BatchType.LOGGED)
                : StagedWrite.sendLogged(first, this::withOthers, options, deadline);
        CompletableFuture<Void> secondSent = second.isEmpty()
                ? firstSent
                : firstSent.thenCompose(
                        done -> StagedWrite.sendLogged(second, UnaryOperator.identity(), options, deadline));
        requests.add(secondSent);
        return write -> first.contains(write) ? firstSent : secondSent;
    }

    private CompletableFuture<Void> sendOthers(BatchType type) {
        if (others.isEmpty()) {
            return Futures.done();
        }
        BatchStatement empty = options.applyTo(BatchStatement.builder(type))
                .setConsistencyLevel(options.consistency())
                .build();
        return session.executeAsync(withOthers(empty)).toCompletableFuture().thenRun(() -> {});
    }

    private BatchStatement withOthers(BatchStatement batch) {
        return others.isEmpty()
                ? batch
                : batch.addAll(others).setQueryTimestamp(timestamp).setIdempotent(false);
    }
}
