package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One page of the rows that a range of a physical partition has.
 *
 * @param clusterings their clustering keys
 * @param more where the next page begins; null after the last
 */
public record RangeKeys(
        List<Clustering> clusterings, @Nullable ByteBuffer more) {
    private static final int KEYS_PER_PAGE = 500;

    /** Reads at quorum. */
    public static CompletableFuture<RangeKeys> read(
            StoreClient store,
            PhysicalTable physical,
            PhysicalPartitionKey partition,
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
            List<Clustering> clusterings = new ArrayList<>();
            for (Row row : page.currentPage()) {
                // A partition that has only static cells shows as a row with no clustering values.
                List<ByteBuffer> clustering = CqlValues.leading(row, 0, row.size());
                if (!clustering.isEmpty()) {
                    clusterings.add(new Clustering(clustering));
                }
            }
            return new RangeKeys(clusterings, page.getExecutionInfo().getPagingState());
        });
    }
}
