package io.dateline.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchType;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement or batch with a condition. One store decides, and the other is given the {@link Outcome}, whether or not the
 * write was applied: the caller may have seen the effect of an earlier one that timed out, and that nobody has copied.
 *
 * @param options with a serial consistency level
 */
public record ConditionalWrite(LeasedWriter writer, List<RowWrite> rows, boolean batch, RequestOptions options) {

    /** The deciding store's answer. It has no table if the statement was sent as it was given. */
    public record Answer(AsyncResultSet result, @Nullable PhysicalTable table) {}

    /** Whether the target's layout would put these rows in several physical partitions. */
    public boolean spansPartitions() {
        Table table = writer.table();
        Layout layout = table.spec().target();
        Change first = rows.get(0).changes().get(0);
        if (changes().stream().allMatch(change -> change.range().equals(first.range()))
                && first.range().isRow(table)) {
            return false;
        }
        TimeRange times = Change.span(changes());
        Split unit = layout.slot() == Layout.Slot.NONE ? layout.split() : Split.DAY;
        long end = layout.slot() == Layout.Slot.HOUR || (unit != Split.NONE && times.from() == Long.MIN_VALUE)
                ? times.from() + 1
                : new Periods(unit, table.spec().zone())
                        .containing(times.from())
                        .to();
        return table.keySize() > table.partitionSize() && (layout.buckets() > 1 || times.to() > end);
    }

    /** Takes what {@link StatementWrite#send} does. Once a store has decided, any failure is a time-out. */
    public CompletableFuture<Answer> send(
            @Nullable Supplier<CompletableFuture<AsyncResultSet>> untouched, Deadline deadline) {

        return LeasedWriter.whileUndecided(
                writer.workers(),
                deadline,
                () -> writer.run(changes(), deadline, leased -> {
                    if (untouched != null && leased.changes().isAllIn(Phase.LEGACY)) {

                        return untouched.get().thenApply(result -> new Answer(result, null));
                    } else if (leased.changes().byPhase().size() > 1 || spansPartitions()) {
                        throw spanning();
                    }
                    Phase phase = leased.changes().byPhase().keySet().iterator().next();
                    List<Role> deciders =
                            changes().stream().map(leased::decider).distinct().toList();
                    if (deciders.size() > 1) {
                        throw spanning();
                    }
                    // Staging refuses what either store cannot take, before one of them has it.
                    Map<Role, StagedWrite> staged = new EnumMap<>(Role.class);
                    leased.sides()
                            .forEach((role, side) -> staged.put(
                                    role, new StagedWrite(writer.table(), side, changes(), Batching.PARTITION)));
                    return writer.workers()
                            .then(
                                    requireNonNull(staged.get(deciders.get(0))).admitted(),
                                    admitted -> followed(
                                            decide(admitted.side(), deadline), phase, deciders.get(0), deadline));
                }));
    }

    /** Sends one row's conditional write to one store, which no other follows. */
    public static CompletableFuture<AsyncResultSet> decideAlone(
            Table table, Side side, RowWrite row, RequestOptions options, Deadline deadline) {
        ConditionalStatements statements = new ConditionalStatements(table, side);
        Statements.Partition home = statements.homeOf(row).orElseThrow();
        BatchRequest request = new BatchRequest(BatchType.UNLOGGED);
        statements.add(row, home, request);
        return side.store().execute(home.table().name(), () -> request.bind(side.store(), options), deadline);
    }

    private CompletableFuture<Answer> decide(Side side, Deadline deadline) {
        ConditionalStatements statements = new ConditionalStatements(writer.table(), side);
        List<Statements.Partition> partitions = rows.stream()
                .flatMap(row ->
                        statements.homeOf(row).map(Stream::of).orElseGet(() -> statements.partitionsOf(row).stream()))
                .distinct()
                .toList();
        if (partitions.isEmpty()) {
            Change first = changes().get(0);
            // This refuses, and names the table that is missing.
            side.tableFor(first.key(), first.times().from(), writer.table().name());
        }
        if (partitions.size() != 1) {
            throw spanning();
        }
        BatchRequest request = new BatchRequest(BatchType.UNLOGGED);
        rows.forEach(row -> statements.add(row, partitions.get(0), request));
        if (rows.size() > 1) {
            rows.forEach(row -> statements.addClears(row, partitions.get(0), request));
        }
        StoreClient store = side.store();
        PhysicalTable physical = partitions.get(0).table();
        return store.execute(
                        physical.name(),
                        () -> batch ? request.bindBatch(store, options) : request.bind(store, options),
                        deadline)
                .thenApply(result -> new Answer(result, physical));
    }

    private CompletableFuture<Answer> followed(
            CompletableFuture<Answer> decided, Phase phase, Role decider, Deadline deadline) {
        if (!PhaseWrite.usesBothStores(phase)) {
            return decided;
        }
        Mirror mirror = writer.mirror();
        return decided.exceptionallyCompose(error ->
                        mirror.markFailed(changes(), false).thenCompose(marked -> failedFuture(Futures.unwrap(error))))
                .thenCompose(answer -> {
                    Outcome outcome = new Outcome(
                            decider, changes(), answer.result().wasApplied(), tested(), options.serialConsistency());
                    return mirror.copyOutcome(writer.table(), phase, outcome, deadline)
                            .thenApply(copied -> answer);
                });
    }

    private BitSet tested() {
        BitSet tested = new BitSet();
        for (RowWrite row : rows) {
            List<RowWrite.Test> tests = row.tests();
            if (tests != null && tests.isEmpty()) {
                tested.set(0, writer.table().size());
            } else if (tests != null) {
                tests.forEach(test -> tested.set(test.column()));
            }
        }
        return tested;
    }

    private List<Change> changes() {
        return rows.stream().flatMap(row -> row.changes().stream()).toList();
    }

    private InvalidRequestException spanning() {
        return new InvalidRequestException(
                writer.table().name(),
                "a condition covers rows of several physical partitions, which no store can decide together. "
                        + "Send one conditional statement for each row, or use a layout that keeps these rows together.");
    }
}
