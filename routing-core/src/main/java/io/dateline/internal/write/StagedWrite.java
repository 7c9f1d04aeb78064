package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.PartitionBatch;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that one store is known to be able to take, compressed and grouped into small unlogged batches of one
 * partition each. Staging does the work and may refuse; sending is cheap, and safe on a driver thread.
 */
public final class StagedWrite {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int REQUESTS_AT_ONCE = 64;
    private static final int KEYS_PER_PAGE = 500;

    private final Table table;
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
        this.store = side.store();
        this.statements = new Statements(table, side);
        Map<Statements.Partition, Batch> open = new HashMap<>();
        for (Change change : changes) {
            if (change instanceof Change.Put put) {
                batch(statements.put(put), open);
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
        PhysicalTable physical = partition.table();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        String cql = "SELECT " + String.join(", ", physical.columnsCql(table.partitionSize(), table.keySize()))
                + " FROM " + physical.cql() + " WHERE "
                + statements.where(partition, range.delete().range(), values);
        Supplier<CompletableFuture<? extends Statement<?>>> select = () -> store.bind(cql, values)
                .thenApply(builder -> builder.setIdempotence(true)
                        .setConsistencyLevel(store.capabilities().quorum())
                        .setPageSize(KEYS_PER_PAGE)
                        .setPagingState(pagingState)
                        .build());
        return store.execute(physical.name(), select, deadline).thenCompose(page -> {
            List<Statements.Write> deletes = new ArrayList<>();
            for (Row row : page.currentPage()) {
                Cells cells = new Cells(IntStream.range(0, row.size())
                        .mapToObj(row::getBytesUnsafe)
                        .toArray(ByteBuffer[]::new));
                if (cells.get(0) != null) {
                    deletes.add(statements.delete(
                            partition,
                            KeyRange.of(cells.key(row.size())),
                            range.delete().timestamp()));
                }
            }
            ByteBuffer more = page.getExecutionInfo().getPagingState();
            return Futures.forEach(deletes, REQUESTS_AT_ONCE, delete -> new Batch(delete).execute(level, deadline))
                    // The range itself goes last, when it is small, to shadow older writes that are still on their way.
                    .thenCompose(done -> more != null
                            ? deleteRows(range, more, level, deadline)
                            : Futures.all(List.of(new Batch(range.write()).execute(level, deadline))));
        });
    }
}
