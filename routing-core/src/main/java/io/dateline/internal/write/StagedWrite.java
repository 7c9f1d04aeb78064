package io.dateline.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Changes that one store is known to be able to take, compressed and grouped into requests.
 * Staging does the work and may refuse; sending is cheap, and safe on a driver thread.
 */
public final class StagedWrite {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int REQUESTS_AT_ONCE = 64;
    private static final int BYTES_PER_VALUE = 32;

    private final Table table;
    private final Side side;
    private final List<Change> changes;
    private final Batching batching;
    private final StoreClient store;
    private final Statements statements;
    private final List<Batch> batches = new ArrayList<>();
    private final List<RowByRow> rowByRow = new ArrayList<>();

    /** A range delete, in a store that takes those only for a few rows. */
    private record RowByRow(Statements.Write write, Change.Delete delete) {}

    /** The statements of one request. */
    private final class Batch {
        private final PhysicalTable first;
        private final List<Statements.Write> writes = new ArrayList<>();
        private long bytes;

        Batch(Statements.Write write) {
            first = write.partition().table();
            add(write);
        }

        boolean hasRoomFor(Statements.Write write) {
            return (batching != Batching.BULK && !store.capabilities().isKeyspaces())
                    || (writes.size() < store.capabilities().batchRows() && bytes + write.bytes() <= BATCH_BYTES);
        }

        void add(Statements.Write write) {
            writes.add(write);
            bytes += write.bytes();
        }

        CompletableFuture<?> execute(RequestOptions options, Deadline deadline) {
            BatchRequest request = new BatchRequest(BatchType.UNLOGGED);
            writes.forEach(write -> write.addTo(request));
            boolean spansTables =
                    writes.stream().anyMatch(write -> !write.partition().table().equals(first));
            return store.execute(
                    spansTables ? first.name() + " or a table batched with it" : first.name(),
                    () -> request.bind(store, options),
                    deadline);
        }
    }

    /** Stages changes for a side that {@linkplain Catalog#covering covers} them, or refuses them all. */
    public StagedWrite(Table table, Side side, List<Change> changes, Batching batching) {
        this.batching = batching;

        this.table = table;
        this.side = side;
        this.changes = changes;
        this.store = side.store();
        this.statements = new Statements(table, side);
        Map<Record, Batch> open = new HashMap<>();
        for (Change change : changes) {
            if (change instanceof Change.Put put) {
                batch(statements.put(put), open);
            } else if (change instanceof Change.Edit edit) {
                Statements.Write write = statements.edit(edit);
                Batch before = open.get(batchKey(write));
                if (before != null && edit.editsList(table)) {
                    // Only one request keeps the order of a list's elements, whatever its size.
                    before.add(write);
                } else {
                    batch(write, open);
                }
            } else if (change instanceof Change.Delete delete) {
                for (Statements.Write write : statements.delete(delete)) {
                    if (store.capabilities().rangeDeletes()
                            || batching == Batching.LOGGED
                            || delete.range().isRow(table)) {
                        batch(write, open);
                    } else {
                        rowByRow.add(new RowByRow(write, delete));
                    }
                }
            }
        }
    }

    /** Completes when the store has every change; nothing is sent after the deadline. */
    public CompletableFuture<Void> send(RequestOptions options, Deadline deadline) {
        return batching == Batching.LOGGED
                ? sendTogether(BatchType.LOGGED, List.of(this), null, options, () -> {}, deadline)
                : sendApart(options, () -> {}, deadline);
    }

    /** Sends each physical partition its own requests. Takes what is run whenever the store has taken one. */
    CompletableFuture<Void> sendApart(RequestOptions options, Runnable onTaken, Deadline deadline) {
        if (!statements.lackingRange().isEmpty()) {
            return admitted().thenCompose(staged -> staged.sendApart(options, onTaken, deadline));
        }
        CompletableFuture<Void> sent = Futures.forEach(
                batches,
                REQUESTS_AT_ONCE,
                batch -> batch.execute(options, deadline).thenRun(onTaken));
        // These come last so that they find the rows of the same call. A later row outlives them by its timestamp.
        return rowByRow.isEmpty()
                ? sent
                : sent.thenCompose(
                        done -> Futures.forEach(rowByRow, 8, range -> deleteRows(range, null, options, deadline)));
    }

    /**
     * Sends the changes of several tables that share a session as one batch. A store limits the size of a batch only if it is on
     * several partitions, so one that it refuses only because the layout has divided its partition is sent in parts.
     *
     * @param complete adds whatever else belongs in the batch; null if nothing does
     * @param onTaken as for {@link #sendApart}
     */
    static CompletableFuture<Void> sendTogether(
            BatchType type,
            List<StagedWrite> parts,
            @Nullable UnaryOperator<BatchStatement> complete,
            RequestOptions options,
            Runnable onTaken,
            Deadline deadline) {
        List<CompletableFuture<StagedWrite>> admitted =
                parts.stream().map(StagedWrite::admitted).toList();
        StagedWrite first = parts.get(0);
        return Futures.all(admitted).thenCompose(ready -> {
            BatchRequest request = new BatchRequest(type);
            admitted.stream()
                    .flatMap(part -> part.join().batches.stream())
                    .forEach(batch -> batch.writes.forEach(write -> write.addTo(request)));
            return first.store
                    .execute(
                            first.table.name(),
                            () -> request.bindBatch(first.store, options)
                                    .thenApply(batch -> complete == null ? batch : complete.apply(batch)),
                            deadline)
                    .thenRun(onTaken)
                    .exceptionallyCompose(error ->
                            complete == null && first.isAboutBatches(error) && isOnePartition(parts)
                                    ? Futures.forEach(
                                            parts,
                                            1,
                                            part -> new StagedWrite(
                                                            part.table, part.side, part.changes, Batching.PARTITION)
                                                    .sendApart(options, onTaken, deadline))
                                    : CompletableFuture.failedFuture(error));
        });
    }

    /** Keyspaces has many more rules for a batch than its size. */
    private boolean isAboutBatches(Throwable error) {
        return Futures.unwrap(error).getCause() instanceof InvalidQueryException refusal
                && (store.capabilities().isKeyspaces()
                        || String.valueOf(refusal.getMessage()).contains("Batch too large"));
    }

    private static boolean isOnePartition(List<StagedWrite> parts) {
        return parts.stream()
                        .flatMap(part -> part.changes.stream().map(change -> List.of(part.table, change.partition())))
                        .distinct()
                        .count()
                == 1;
    }

    /** The same write once its rows may go to the overflow table. It is staged anew, since another instance may have created their period's table first. */
    CompletableFuture<StagedWrite> admitted() {
        return statements.lackingRange().isEmpty()
                ? completedFuture(this)
                : side.admitting(table, statements.lackingRange())
                        .thenCompose(admitting -> new StagedWrite(table, admitting, changes, batching).admitted());
    }

    int requests() {
        return batches.size() + rowByRow.size();
    }

    /** About how much a node would count it as in a batch, and more than any takes if the store has no use for batches. */
    long batchedBytes() {
        return store.capabilities().isKeyspaces()
                ? Integer.MAX_VALUE
                : batches.stream()
                        .flatMap(batch -> batch.writes.stream())
                        .mapToLong(write -> write.bytes()
                                + (long) BYTES_PER_VALUE * write.values().size())
                        .sum();
    }

    Side side() {
        return side;
    }

    private void batch(Statements.Write write, Map<Record, Batch> open) {
        Batch current = open.get(batchKey(write));
        if (current != null && current.hasRoomFor(write)) {
            current.add(write);
        } else {
            Batch next = new Batch(write);
            open.put(batchKey(write), next);
            batches.add(next);
        }
    }

    /** Equal for statements that may share a request. */
    private Record batchKey(Statements.Write write) {
        return store.capabilities().batchesAcrossTables() ? write.partition().key() : write.partition();
    }

    private CompletableFuture<Void> deleteRows(
            RowByRow range, @Nullable ByteBuffer pagingState, RequestOptions options, Deadline deadline) {
        Statements.Partition partition = range.write().partition();
        Change.Delete whole = range.delete();
        return RangeKeys.read(store, partition.table(), partition.key(), whole.range(), pagingState, deadline)
                .thenCompose(page -> {
                    List<Statements.Write> deletes = page.clusterings().stream()
                            .map(clustering -> statements.delete(
                                    partition,
                                    KeyRange.of(clustering),
                                    whole.stamp().timestamp()))
                            .toList();
                    ByteBuffer more = page.more();
                    return Futures.forEach(
                                    deletes, REQUESTS_AT_ONCE, delete -> new Batch(delete).execute(options, deadline))
                            // The range itself goes last, when it is small, to shadow older writes that are still on
                            // their way.
                            .thenCompose(done -> more != null
                                    ? deleteRows(range, more, options, deadline)
                                    : Futures.all(List.of(new Batch(range.write()).execute(options, deadline))));
                });
    }
}
