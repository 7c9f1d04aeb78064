package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.PartitionBatch;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Changes that one store is known to be able to take, compressed and grouped into small unlogged batches of one
 * partition each. Staging does the work and may refuse; sending is cheap, and safe on a driver thread.
 */
public final class StagedWrite {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int REQUESTS_AT_ONCE = 64;

    private final Table table;
    private final Side side;
    private final List<Change> changes;
    private final StoreClient store;
    private final Statements statements;
    private final List<Batch> batches = new ArrayList<>();
    private final List<RowByRow> rowByRow = new ArrayList<>();

    /** A range delete, in a store that takes those only for a few rows. */
    private record RowByRow(Statements.Write write, Change.Delete delete) {}

    /** The statements of one request. */
    private final class Batch {
        private final String physical;
        private final PartitionBatch writes = new PartitionBatch();
        private long bytes;

        Batch(Statements.Write first) {
            physical = first.partition().table().name();
            add(first);
        }

        boolean hasRoomFor(Statements.Write write) {
            return writes.size() < store.capabilities().batchRows() && bytes + write.bytes() <= BATCH_BYTES;
        }

        void add(Statements.Write write) {
            writes.add(write.cql(), write.values(), write.idempotent());
            bytes += write.bytes();
        }

        CompletableFuture<?> execute(@Nullable ConsistencyLevel level, Deadline deadline) {
            return store.execute(physical, () -> writes.bind(store, store.writeLevel(level)), deadline);
        }
    }

    /** Stages changes for a side that {@linkplain Catalog#covering covers} them, or refuses them all. */
    public StagedWrite(Table table, Side side, List<Change> changes) {

        this.table = table;
        this.side = side;
        this.changes = changes;
        this.store = side.store();
        this.statements = new Statements(table, side);
        Map<Statements.Partition, Batch> open = new HashMap<>();
        for (Change change : changes) {
            if (change instanceof Change.Put put) {
                batch(statements.put(put), open);
            } else if (change instanceof Change.Add add) {
                Statements.Write write = statements.add(add);
                Batch before = open.get(write.partition());
                if (before != null && !add.isRepeatable(table)) {
                    // Only one request keeps the order of a list's elements, whatever its size.
                    before.add(write);
                } else {
                    batch(write, open);
                }
            } else if (change instanceof Change.Delete delete) {
                for (Statements.Write write : statements.delete(delete)) {
                    if (store.capabilities().rangeDeletes() || delete.range().isRow(table)) {
                        batch(write, open);
                    } else {
                        rowByRow.add(new RowByRow(write, delete));
                    }
                }
            }
        }
    }

    /** Completes when the store has every change; nothing is sent after the deadline. */
    public CompletableFuture<Void> send(@Nullable ConsistencyLevel level, Deadline deadline) {
        if (!statements.lackingRange().isEmpty()) {
            // Staged anew, since another instance may have created their period's table first.
            return side.admitting(table, statements.lackingRange())
                    .thenCompose(admitted -> new StagedWrite(table, admitted, changes).send(level, deadline));
        }
        CompletableFuture<Void> sent =
                Futures.forEach(batches, REQUESTS_AT_ONCE, batch -> batch.execute(level, deadline));
        // These come last so that they find the rows of the same call. A later row outlives them by its timestamp.
        return rowByRow.isEmpty()
                ? sent
                : sent.thenCompose(
                        done -> Futures.forEach(rowByRow, 8, range -> deleteRows(range, null, level, deadline)));
    }

    private void batch(Statements.Write write, Map<Statements.Partition, Batch> open) {
        Batch current = open.get(write.partition());
        if (current != null && current.hasRoomFor(write)) {
            current.add(write);
        } else {
            Batch next = new Batch(write);
            open.put(write.partition(), next);
            batches.add(next);
        }
    }

    private CompletableFuture<Void> deleteRows(
            RowByRow range, @Nullable ByteBuffer pagingState, @Nullable ConsistencyLevel level, Deadline deadline) {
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
                                    deletes, REQUESTS_AT_ONCE, delete -> new Batch(delete).execute(level, deadline))
                            // The range itself goes last, when it is small, to shadow older writes that are still on
                            // their way.
                            .thenCompose(done -> more != null
                                    ? deleteRows(range, more, level, deadline)
                                    : Futures.all(List.of(new Batch(range.write()).execute(level, deadline))));
                });
    }
}
