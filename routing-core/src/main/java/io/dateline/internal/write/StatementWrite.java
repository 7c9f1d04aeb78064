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
import io.dateline.internal.model.Role;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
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

    /** By default Cassandra refuses a batch of more than 50 KB, unless it is on one partition. */
    private static final int UNLOGGED_BYTES = 40 << 10;

    /** The stamped changes to one table. */
    public record Part(LeasedWriter writer, List<Change> changes) {}

    /**
     * Writes to every store that the rows need.
     *
     * @param untouched sends the statement as it was given, if that is right for rows in LEGACY
     * @param onTaken is run whenever a store has taken some of the changes, so that a failure no longer means that none has
     * @return the answer to {@code untouched} if that was used, and otherwise null
     */
    public CompletableFuture<@Nullable AsyncResultSet> send(
            @Nullable Supplier<CompletableFuture<AsyncResultSet>> untouched, Runnable onTaken, Deadline deadline) {
        Function<List<LeasedWriter.Leased>, CompletableFuture<@Nullable AsyncResultSet>> sender =
                leased -> untouched != null && isAllInLegacy(leased)
                        ? untouched.get().thenApply(answer -> answer)
                        : send(leased, onTaken, deadline).thenApply(done -> null);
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

    private static boolean isAllInLegacy(List<LeasedWriter.Leased> leased) {
        for (LeasedWriter.Leased table : leased) {
            if (!table.changes().isAllIn(Phase.LEGACY)) {
                return false;
            }
        }
        return true;
    }

    private CompletableFuture<Void> send(List<LeasedWriter.Leased> leased, Runnable onTaken, Deadline deadline) {
        Map<PhaseWrite, Mirror> staged = new LinkedHashMap<>();
        for (LeasedWriter.Leased table : leased) {
            List<PhaseWrite> phases = PhaseWrite.ofStatement(table, batching);
            if (leased.size() == 1 && phases.size() == 1 && needsNoBatch(phases.get(0))) {
                return phases.get(0)
                        .send(table.writer().mirror(), write -> write.sendApart(options, onTaken, deadline), deadline);
            }
            phases.forEach(phase -> staged.put(phase, table.writer().mirror()));
        }
        return sendBatched(staged, onTaken, deadline);
    }

    private boolean needsNoBatch(PhaseWrite only) {
        return others.isEmpty()
                && batching != Batching.LOGGED
                && only.writes().get(0).requests() == 1;
    }

    /** A store applies none of a batch if it finds one statement invalid, so a small one is kept whole even if it is not logged. */
    private CompletableFuture<Void> sendBatched(Map<PhaseWrite, Mirror> staged, Runnable onTaken, Deadline deadline) {
        List<StagedWrite> own = new ArrayList<>(1);
        List<StagedWrite> rest = new ArrayList<>(1);
        boolean targetFirst = false;
        int requests = others.size();
        for (PhaseWrite phase : staged.keySet()) {
            List<StagedWrite> writes = phase.writes();
            for (StagedWrite write : writes) {
                StoreClient store = write.side().store();
                (store.role() == Role.LEGACY
                                        || (writes.size() == 1
                                                && store.session().equals(session))
                                ? own
                                : rest)
                        .add(write);
            }
            targetFirst |= writes.size() > 1 && writes.get(0).side().store().role() == Role.TARGET;
            requests += writes.get(0).requests();
        }
        List<CompletableFuture<?>> sent = new ArrayList<>();
        Function<StagedWrite, CompletableFuture<Void>> sender = write -> write.sendApart(options, onTaken, deadline);
        if (batching == Batching.LOGGED || (requests > 1 && isSmall(own) && isSmall(rest))) {
            BatchType type = batching == Batching.LOGGED ? BatchType.LOGGED : BatchType.UNLOGGED;
            Supplier<CompletableFuture<Void>> toOwn = () -> own.isEmpty()
                    ? sendOthers(type, onTaken)
                    : StagedWrite.sendTogether(
                            type, own, others.isEmpty() ? null : this::withOthers, options, onTaken, deadline);
            Supplier<CompletableFuture<Void>> toRest = () -> rest.isEmpty()
                    ? Futures.done()
                    : StagedWrite.sendTogether(type, rest, null, options, onTaken, deadline);
            Supplier<CompletableFuture<Void>> later = targetFirst ? toOwn : toRest;
            List<StagedWrite> earlier = targetFirst ? rest : own;
            CompletableFuture<Void> first = (targetFirst ? toRest : toOwn).get();
            CompletableFuture<Void> second = first.thenCompose(done -> later.get());
            sent.add(second);
            sender = write -> earlier.contains(write) ? first : second;
        } else {
            sent.add(sendOthers(BatchType.UNLOGGED, onTaken));
        }
        for (Map.Entry<PhaseWrite, Mirror> phase : staged.entrySet()) {
            sent.add(phase.getKey().send(phase.getValue(), sender, deadline));
        }
        return Futures.all(sent);
    }

    private static boolean isSmall(List<StagedWrite> writes) {
        return writes.stream().mapToLong(StagedWrite::batchedBytes).sum() <= UNLOGGED_BYTES;
    }

    private CompletableFuture<Void> sendOthers(BatchType type, Runnable onTaken) {
        if (others.isEmpty()) {
            return Futures.done();
        }
        BatchStatement empty = options.applyTo(BatchStatement.builder(type))
                .setConsistencyLevel(options.consistency())
                .build();
        return session.executeAsync(withOthers(empty)).toCompletableFuture().thenRun(onTaken);
    }

    private BatchStatement withOthers(BatchStatement batch) {
        return batch.addAll(others).setQueryTimestamp(timestamp).setIdempotent(false);
    }
}
