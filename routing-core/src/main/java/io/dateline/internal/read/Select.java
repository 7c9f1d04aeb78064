package io.dateline.internal.read;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Step;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The CQL for a leaf of a plan, and the mapping of its rows onto the logical table. */
final class Select {
    private final PhysicalTable table;
    private final List<@Nullable ByteBuffer> values = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private final @Nullable ByteBuffer[] known;
    private final Cells.@Nullable Decoder decoder;
    private List<ByteBuffer> routingKey = List.of();
    private int[] fetched = {};
    private String cql = "";

    private Select(PhysicalTable table) {
        this.table = table;
        this.known = new ByteBuffer[table.logical().size()];
        this.decoder = table.decoder();
    }

    static Select of(Step.Lookup lookup, BitSet columns, boolean reversed) {
        Select select = new Select(lookup.table());
        Table logical = lookup.table().logical();
        select.routingKey = lookup.partitions().get(0);
        for (int i = 0; i < select.routingKey.size(); i++) {
            int column = i;
            boolean single = select.restrict(
                    lookup.table().partitionCql().get(i),
                    Lists.lazily(lookup.partitions(), partition -> partition.get(column)));
            if (single && i < logical.partitionSize()) {
                select.known[i] = select.routingKey.get(i);
            }
        }
        KeyRange range = lookup.ranges().get(0);
        for (int i = 0; i < range.prefix().size(); i++) {
            int column = i;
            select.restrict(
                    lookup.table().columnCql(logical.partitionSize() + i),
                    Lists.lazily(lookup.ranges(), each -> each.prefix().get(column)));
        }
        select.conditions.addAll(lookup.table().boundsCql(range, select.values));
        int first = logical.partitionSize();
        boolean turn = reversed && lookup.partitions().size() == 1 && first < logical.keySize();
        select.finish(
                columns,
                turn
                        ? " ORDER BY " + lookup.table().columnCql(first)
                                + (logical.isDescending(first) ? " ASC" : " DESC")
                        : "");
        return select;
    }

    static Select of(Step.Scan scan, BitSet columns) {
        Select select = new Select(scan.table());
        List<String> partition = scan.table().partitionCql();
        select.conditions.addAll(scan.span().conditions(partition, select.values));
        if (!scan.afterPartition().isEmpty()) {
            select.conditions.add("token(%s) > token(%s)"
                    .formatted(
                            String.join(", ", partition),
                            String.join(", ", Collections.nCopies(partition.size(), "?"))));
            select.values.addAll(scan.afterPartition());
        }
        select.finish(columns, "");
        return select;
    }

    PhysicalTable table() {
        return table;
    }

    /** A page's size stands in for LIMIT, which could not be raised once rows have been filtered out. */
    CompletableFuture<BoundStatement> page(
            StoreClient store, @Nullable ConsistencyLevel level, int rows, @Nullable ByteBuffer pagingState) {
        return store.bind(cql, values).thenApply(builder -> {
            BoundStatementBuilder page = builder.setIdempotence(true)
                    .setConsistencyLevel(store.readLevel(level))
                    .setPageSize(rows)
                    .setPagingState(pagingState);
            return (routingKey.isEmpty() ? page : page.setRoutingKey(routingKey.toArray(new ByteBuffer[0]))).build();
        });
    }

    Cells cells(Row row) {
        @Nullable ByteBuffer[] cells = known.clone();
        for (int i = 0; i < fetched.length; i++) {
            cells[fetched[i]] = row.getBytesUnsafe(i);
        }
        return new Cells(cells, decoder);
    }

    /** Restricts a column whose values are all the same or all different, and says whether they were the same. */
    private boolean restrict(String column, List<ByteBuffer> operands) {
        boolean single = operands.size() == 1 || operands.get(0).equals(operands.get(1));
        conditions.add(column + (single ? " = ?" : " IN ?"));
        values.add(
                single ? operands.get(0) : CqlValues.join(DataTypes.listOf(DataTypes.BLOB), new ArrayList<>(operands)));
        return single;
    }

    private void finish(BitSet columns, String order) {
        BitSet needed = (BitSet) columns.clone();
        if (decoder != null && columns.stream().anyMatch(decoder::converts)) {
            // A value that cannot be decoded is reported with its key.
            needed.set(0, table.logical().keySize());
        }
        fetched = needed.stream().filter(column -> known[column] == null).toArray();
        if (fetched.length == 0) {
            fetched = new int[] {table.logical().keySize() - 1};
        }
        StringJoiner list = new StringJoiner(", ");
        for (int column : fetched) {
            list.add(table.columnCql(column));
        }
        cql = "SELECT " + list + " FROM " + table.cql()
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)) + order;
    }
}
