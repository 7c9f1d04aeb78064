package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dateline.InvalidRequestException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Step;
import io.dateline.internal.query.Computed;
import io.dateline.internal.query.StoreFilter;
import io.dateline.internal.query.VectorSearch;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The statement for a leaf of a plan, and the mapping of its rows onto the logical table. */
final class Select {
    /** Page sizes are planned for rows no larger than this. */
    private static final int PLANNED_ROW_BYTES = 1024;

    private static final int ROWS_OF_UNKNOWN_SIZE = 100;
    private static final Duration AVOIDANCE = Duration.ofMinutes(10);

    private final PhysicalTable table;
    private final Text text;
    private final List<@Nullable ByteBuffer> values;
    private final @Nullable PhysicalPartitionKey routingKey;
    private final @Nullable ByteBuffer[] known;
    private final int nearest;

    /**
     * All that decides a statement's text.
     *
     * @param keyColumns how many of the physical key's first columns are fixed
     * @param inColumn which of them has an IN; -1 for none
     * @param more any further conditions
     * @param filters whether any of those is on more than the key
     * @param searched the column whose nearest vectors are asked for; -1 for none
     */
    private record Shape(
            PhysicalTable table,
            BitSet columns,
            List<Computed> computed,
            int keyColumns,
            int inColumn,
            List<String> more,
            boolean filters,
            boolean reversed,
            int searched) {

        /** Whether the statement fixes a partition-key column, which then need not be fetched. */
        boolean knows(int column) {
            return column < Math.min(keyColumns, table.logical().partitionSize()) && column != inColumn;
        }
    }

    /**
     * CQL, and what has been learnt of it.
     *
     * @param fetched the logical number of each column that it fetches
     * @param rowBytes the size of its rows when last seen, or 0
     * @param avoided until when a statement with fewer filters is sent in its place
     */
    private record Text(String cql, List<Integer> fetched, AtomicInteger rowBytes, AtomicReference<Deadline> avoided) {}

    /**
     * What a statement asks of the rows that its key or tokens lead to.
     *
     * @param nearest how many rows a search is for
     */
    record Request(
            BitSet columns,
            List<Computed> computed,
            List<StoreFilter> filters,
            @Nullable VectorSearch search,
            int nearest) {}

    /** Makes statements, remembering their texts. */
    static final class Factory {
        private final LoadingCache<Shape, Text> texts = Caffeine.newBuilder()
                .maximumSize(10_000)
                .executor(Runnable::run)
                .build(Select::text);

        Select of(Step.Lookup lookup, Request request, boolean reversed) {
            PhysicalPartitionKey partition = lookup.partitions().get(0);
            KeyRange range = lookup.ranges().get(0);
            List<@Nullable ByteBuffer> values =
                    new ArrayList<>(partition.size() + range.prefix().size() + 2);
            partition.addTo(values);
            range.prefix().addTo(values);
            int keyColumns = values.size();
            int in = inColumn(lookup, partition, keyColumns);
            if (in >= 0) {
                List<@Nullable ByteBuffer> operands = new ArrayList<>();
                if (in < partition.size()) {
                    lookup.partitions().forEach(each -> operands.add(each.get(in)));
                } else {
                    lookup.ranges().forEach(each -> operands.add(each.prefix().get(in - partition.size())));
                }
                values.set(in, CqlValues.join(DataTypes.listOf(DataTypes.BLOB), operands));
            }
            List<String> bounds = lookup.table().boundsCql(range, values);
            return of(
                    lookup.table(),
                    request,
                    keyColumns,
                    in,
                    bounds,
                    reversed && lookup.partitions().size() == 1,
                    values,
                    partition);
        }

        Select of(Step.Scan scan, Request request) {
            List<String> partition = scan.table().partitionCql();
            List<@Nullable ByteBuffer> values = new ArrayList<>();
            List<String> conditions = scan.span().conditions(partition, values);
            Step.Start start = scan.start();
            if (start != null) {
                conditions.add("token(%s) %s token(%s)"
                        .formatted(
                                String.join(", ", partition),
                                start.afterRow() == null ? ">" : ">=",
                                String.join(", ", Collections.nCopies(partition.size(), "?"))));
                start.partition().addTo(values);
            }
            return of(scan.table(), request, 0, -1, conditions, false, values, null);
        }

        /** Adds what the request asks for to the conditions and values so far. */
        private Select of(
                PhysicalTable table,
                Request request,
                int keyColumns,
                int in,
                List<String> conditions,
                boolean reversed,
                List<@Nullable ByteBuffer> values,
                @Nullable PhysicalPartitionKey partition) {
            List<Computed> computed = new ArrayList<>(request.computed().size());
            for (Computed value : request.computed()) {
                computed.add(value.with(List.of()));
            }
            Lists.reversed(request.computed()).forEach(value -> values.addAll(0, value.arguments()));
            for (StoreFilter filter : request.filters()) {
                conditions.add(table.columnCql(filter.column()) + filter.relation());
                values.addAll(filter.values());
            }
            VectorSearch search = request.search();
            if (search != null) {
                values.add(search.vector());
                values.add(CqlValues.encode(TypeCodecs.INT, request.nearest()));
            }
            Shape shape = new Shape(
                    table,
                    request.columns(),
                    computed,
                    keyColumns,
                    in,
                    conditions,
                    !request.filters().isEmpty(),
                    reversed,
                    search == null ? -1 : search.column());
            return new Select(shape, texts.get(shape), values, partition, request.nearest());
        }

        private static int inColumn(Step.Lookup lookup, PhysicalPartitionKey first, int keyColumns) {
            if (lookup.partitions().size() == 1) {
                return lookup.ranges().size() == 1 ? -1 : keyColumns - 1;
            }
            return Arrays.mismatch(first.toArray(), lookup.partitions().get(1).toArray());
        }
    }

    private Select(
            Shape shape,
            Text text,
            List<@Nullable ByteBuffer> values,
            @Nullable PhysicalPartitionKey partition,
            int nearest) {
        this.nearest = nearest;
        this.table = shape.table();
        this.text = text;
        this.values = values;
        // The driver works out the routing key unless the partition key has an IN.
        this.routingKey = shape.inColumn() >= 0 ? partition : null;
        this.known = new ByteBuffer[table.logical().size() + shape.computed().size()];
        for (int column = 0; column < table.logical().partitionSize(); column++) {
            known[column] = partition != null && shape.knows(column) ? partition.get(column) : null;
        }
    }

    PhysicalTable table() {
        return table;
    }

    /** A page's size stands in for LIMIT, which could not be raised once rows have been filtered out. */
    CompletableFuture<BoundStatement> page(
            StoreClient store, RequestOptions options, int rows, @Nullable ByteBuffer pagingState) {
        return store.bind(text.cql(), values).thenApply(builder -> {
            BoundStatementBuilder page = options.applyTo(builder)
                    .setIdempotence(true)
                    .setConsistencyLevel(nearest > 0 ? options.levelOfSearch() : store.readLevel(options.consistency()))
                    .setPageSize(Math.max(rows, nearest))
                    .setPagingState(pagingState);
            return (routingKey == null ? page : page.setRoutingKey(routingKey.toArray())).build();
        });
    }

    /** The most rows to ask for, so that a page of large rows is no bigger than one of {@code planned} small ones. */
    int rowsThatFit(int planned) {
        int rowBytes = text.rowBytes().get();
        return rowBytes == 0 ? ROWS_OF_UNKNOWN_SIZE : (int) Math.max(1, (long) planned * PLANNED_ROW_BYTES / rowBytes);
    }

    /** Whether a store has lately failed to apply this statement's filters. */
    boolean isAvoided() {
        return !requireNonNull(text.avoided().get()).hasPassed();
    }

    void avoid() {
        text.avoided().set(Deadline.in(AVOIDANCE));
    }

    void measure(AsyncResultSet page) {
        if (page.remaining() > 0) {
            text.rowBytes().set(Math.max(1, page.getExecutionInfo().getResponseSizeInBytes() / page.remaining()));
        }
    }

    Cells cells(Row row) {
        @Nullable ByteBuffer[] cells = known.clone();
        for (int i = 0; i < text.fetched().size(); i++) {
            cells[text.fetched().get(i)] = row.getBytesUnsafe(i);
        }
        return new Cells(cells, table.decoder());
    }

    private static String cqlOf(Computed computed, PhysicalTable table) {
        for (int input : computed.inputs()) {
            if (table.converts(input)) {
                throw new InvalidRequestException(
                        table.logical().name(),
                        "%s keeps %s in another form, so it cannot compute a value from it. Select the column itself."
                                .formatted(table, table.columnCql(input)));
            }
        }
        return computed.cql();
    }

    private static Text text(Shape shape) {
        PhysicalTable table = shape.table();
        Table logical = table.logical();
        BitSet needed = (BitSet) shape.columns().clone();
        if (needed.stream().anyMatch(table::converts)) {
            // A value that cannot be decoded is reported with its key.
            needed.set(0, logical.keySize());
        }
        List<Integer> unknown =
                needed.stream().filter(column -> !shape.knows(column)).boxed().toList();
        List<Integer> fetched = unknown.isEmpty() ? List.of(logical.keySize() - 1) : unknown;

        int clustering = logical.partitionSize();
        List<String> key = Lists.concat(table.partitionCql(), table.columnsCql(clustering, logical.keySize()));
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (int i = 0; i < shape.keyColumns(); i++) {
            where.add(key.get(i) + (i == shape.inColumn() ? " IN ?" : " = ?"));
        }
        shape.more().forEach(where::add);
        String order = shape.reversed()
                ? " ORDER BY " + table.columnCql(clustering) + (logical.isDescending(clustering) ? " ASC" : " DESC")
                : shape.searched() >= 0 ? " ORDER BY " + table.columnCql(shape.searched()) + " ANN OF ? LIMIT ?" : "";
        return new Text(
                fetched.stream()
                        .map(column -> column < logical.size()
                                ? table.columnCql(column)
                                : cqlOf(shape.computed().get(column - logical.size()), table))
                        .collect(joining(
                                ", ",
                                "SELECT ",
                                " FROM " + table.cql() + where + order + (shape.filters() ? " ALLOW FILTERING" : ""))),
                fetched,
                new AtomicInteger(),
                new AtomicReference<>(Deadline.in(Duration.ZERO)));
    }
}
