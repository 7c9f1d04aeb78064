package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.store.Futures;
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
    private final List<List<Statements.Write>> batches = new ArrayList<>();
    private final List<RowByRow> rowByRow = new ArrayList<>();

    /** A range delete, in a store that takes those only for a few rows. */
    private record RowByRow(Statements.Write write, Change.Delete delete) {}

    /** A batch that still has room. */
    private record OpenBatch(List<Statements.Write> writes, long bytes) {}

    /** Stages changes for a side that {@linkplain Catalog#covering covers} them, or refuses them all. */
    public StagedWrite(Table table, Side side, List<Change> changes) {
        this.table = table;
        this.store = side.store();
        this.statements = new Statements(table, side);
        Map<List<Object>, OpenBatch> open = new HashMap<>();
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
                Futures.forEach(batches, REQUESTS_AT_ONCE, batch -> execute(batch, level, deadline));
        // These come last so that they find the rows of the same call. A later row outlives them by its timestamp.
        return rowByRow.isEmpty()
                ? sent
                : sent.thenCompose(
                        done -> Futures.forEach(rowByRow, 8, range -> deleteRows(range, null, level, deadline)));
    }

    private void batch(Statements.Write write, Map<List<Object>, OpenBatch> open) {
        long bytes = CqlValues.size(write.values());
        open.compute(List.of(write.table(), write.partition()), (partition, current) -> {
            boolean fits = current != null
                    && current.writes().size() < store.capabilities().batchRows()
                    && current.bytes() + bytes <= BATCH_BYTES;
            if (current != null && fits) {
                current.writes().add(write);
                return new OpenBatch(current.writes(), current.bytes() + bytes);
            }
            List<Statements.Write> writes = new ArrayList<>(List.of(write));
            batches.add(writes);
            return new OpenBatch(writes, bytes);
        });
    }

    private CompletableFuture<?> execute(
            List<Statements.Write> batch, @Nullable ConsistencyLevel level, Deadline deadline) {
        return store.execute(batch.get(0).table().name(), () -> bind(batch, store.writeLevel(level)), deadline);
    }

    private CompletableFuture<Statement<?>> bind(List<Statements.Write> batch, @Nullable ConsistencyLevel level) {
        boolean idempotent = batch.stream().allMatch(Statements.Write::idempotent);
        List<CompletableFuture<BoundStatementBuilder>> bound = batch.stream()
                .map(write -> store.bind(write.cql(), write.values()))
                .toList();
        return Futures.all(bound).thenApply(ready -> {
            if (bound.size() == 1) {
                return bound.get(0)
                        .join()
                        .setIdempotence(idempotent)
                        .setConsistencyLevel(level)
                        .build();
            }
            List<BatchableStatement<?>> children = new ArrayList<>(bound.size());
            bound.forEach(child -> children.add(child.join().build()));
            return BatchStatement.newInstance(BatchType.UNLOGGED, children)
                    .setIdempotent(idempotent)
                    .setConsistencyLevel(level);
        });
    }

    private CompletableFuture<Void> deleteRows(
            RowByRow range, @Nullable ByteBuffer pagingState, @Nullable ConsistencyLevel level, Deadline deadline) {
        PhysicalTable physical = range.write().table();
        List<ByteBuffer> partition = range.write().partition();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        String cql = "SELECT " + String.join(", ", physical.columnsCql(table.partitionSize(), table.keySize()))
                + " FROM " + physical.cql() + " WHERE "
                + statements.where(physical, partition, range.delete().range(), values);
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
                            physical,
                            partition,
                            KeyRange.of(cells.key(row.size())),
                            range.delete().timestamp()));
                }
            }
            ByteBuffer more = page.getExecutionInfo().getPagingState();
            return Futures.forEach(deletes, REQUESTS_AT_ONCE, delete -> execute(List.of(delete), level, deadline))
                    // The range itself goes last, when it is small, to shadow older writes that are still on their way.
                    .thenCompose(done -> more != null
                            ? deleteRows(range, more, level, deadline)
                            : Futures.all(List.of(execute(List.of(range.write()), level, deadline))));
        });
    }
}
