package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Deletes from the overflow table the rows that retention would have dropped with their period's table. */
record OverflowExpiry(StoreClient store, PhysicalTable overflow) {
    private static final int KEYS_PER_PAGE = 1000;
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    /** Blocks. */
    void deleteBefore(long floor) {
        Table table = overflow.logical();
        // If all the rows of a partition have one time, the whole partition is deleted, with any static cells.
        List<String> columns = table.fixesTime(table.partitionSize())
                ? overflow.partitionCql()
                : Lists.concat(overflow.partitionCql(), overflow.columnsCql(table.partitionSize(), table.keySize()));
        TimeAxis axis = requireNonNull(table.time());
        int time = columns.indexOf(overflow.columnCql(axis.column()));
        String select = "SELECT " + String.join(", ", columns) + " FROM " + overflow.cql();
        String delete = "DELETE FROM " + overflow.cql() + " WHERE " + String.join(" = ? AND ", columns) + " = ?";
        ByteBuffer next = null;
        do {
            AsyncResultSet page = Futures.await(send(select, List.of(), next));
            List<List<ByteBuffer>> expired = new ArrayList<>();
            for (Row row : page.currentPage()) {
                List<ByteBuffer> values = IntStream.range(0, columns.size())
                        .mapToObj(i -> requireNonNull(row.getBytesUnsafe(i)))
                        .toList();
                if (axis.millisOf(values.get(time)) < floor) {
                    expired.add(values);
                }
            }
            Futures.await(Futures.forEach(expired, 8, values -> send(delete, values, null)));
            next = page.getExecutionInfo().getPagingState();
        } while (next != null);
    }

    private CompletableFuture<AsyncResultSet> send(
            String cql, List<ByteBuffer> values, @Nullable ByteBuffer pagingState) {
        return store.execute(
                overflow.name(),
                () -> store.bind(cql, values)
                        .thenApply(builder -> builder.setIdempotence(true)
                                .setConsistencyLevel(store.capabilities().quorum())
                                .setTimeout(TIME_LIMIT)
                                .setPageSize(KEYS_PER_PAGE)
                                .setPagingState(pagingState)
                                .build()),
                Deadline.in(TIME_LIMIT));
    }
}
