package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One page of the rows that a range of a physical partition has.
 *
 * @param clusterings their clustering keys
 * @param more where the next page begins; null after the last
 */
public record RangeKeys(
        List<List<ByteBuffer>> clusterings, @Nullable ByteBuffer more) {
    private static final int KEYS_PER_PAGE = 500;

    /** Reads at quorum. */
    public static CompletableFuture<RangeKeys> read(
            StoreClient store,
            PhysicalTable physical,
            List<ByteBuffer> partition,
            KeyRange range,
            @Nullable ByteBuffer pagingState,
            Deadline deadline) {
        Table table = physical.logical();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        String cql = "SELECT " + String.join(", ", physical.columnsCql(table.partitionSize(), table.keySize()))
                + " FROM " + physical.cql() + " WHERE "
                + Statements.where(new Statements.Partition(physical, partition), range, values);
        Supplier<CompletableFuture<? extends Statement<?>>> select = () -> store.bind(cql, values)
                .thenApply(builder -> builder.setIdempotence(true)
                        .setConsistencyLevel(store.capabilities().quorum())
                        .setPageSize(KEYS_PER_PAGE)
                        .setPagingState(pagingState)
                        .build());
        return store.execute(physical.name(), select, deadline).thenApply(page -> {
            List<List<ByteBuffer>> clusterings = new ArrayList<>();
            for (Row row : page.currentPage()) {
                Cells cells = new Cells(IntStream.range(0, row.size())
                        .mapToObj(row::getBytesUnsafe)
                        .toArray(ByteBuffer[]::new));
                if (cells.get(0) != null) {
                    clusterings.add(cells.key(row.size()));
                }
            }
            return new RangeKeys(clusterings, page.getExecutionInfo().getPagingState());
        });
    }
}
