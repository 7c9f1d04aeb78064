package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.cql.StatementBuilder;
import io.dateline.Dialect;
import io.dateline.internal.bind.Columns;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A SELECT that one physical table answers by itself, sent with little more changed than the table's name. Thread-safe. */
final class DirectRead {
    private static final Duration PATIENCE_WITH_THROTTLING = Duration.ofSeconds(30);

    private final PhysicalTable physical;
    private final String cql;
    private final Cql.@Nullable Select select;
    private final LogicalColumns logical;
    private final int selectorMarkers;
    private final boolean hasIn;

    /** The logical column behind each selector, where values must be converted. */
    private final List<Integer> converted;

    private volatile @Nullable Described described;

    private record Described(ColumnDefinitions stored, ColumnDefinitions logical) {}

    DirectRead(CqlText text, PhysicalTable physical, LogicalColumns logical) {
        this.physical = physical;
        this.cql = PhysicalCql.toRead(text, physical);
        this.select = (Cql.Select) PhysicalCql.parsed(text);
        this.logical = logical;
        this.selectorMarkers = select == null
                ? 0
                : (int) select.selectors().stream()
                        .flatMap(selector -> selector.expression().all())
                        .filter(Expression.Marker.class::isInstance)
                        .count();
        this.hasIn = select != null
                && select.where().stream().anyMatch(relation -> relation.comparison() == Cql.Comparison.IN);
        Table table = physical.logical();
        this.converted = select == null || physical.decoder() == null
                ? List.of()
                : select.selectors().isEmpty()
                        ? Columns.ofStar(table)
                        : select.selectors().stream()
                                .map(selector -> Columns.bare(table, selector.expression()))
                                .toList();
    }

    PhysicalTable table() {
        return physical;
    }

    /** Whether it asks for nothing but columns as they are. */
    boolean isOfColumns() {
        return select != null
                && !select.distinct()
                && select.groupBy().isEmpty()
                && select.perPartitionLimit() == null
                && select.selectors().stream()
                        .allMatch(selector -> Columns.bare(physical.logical(), selector.expression()) >= 0);
    }

    boolean hasIn() {
        return hasIn;
    }

    /** False if the store would work something out from a value that it keeps in another form. */
    boolean isPossible() {
        return physical.decoder() == null || (select != null && select.json() == null && !converted.contains(-1));
    }

    /** Takes the row that it reads, which may be null if the table is plain. */
    CompletableFuture<AsyncResultSet> send(
            Statement<?> statement,
            Side side,
            List<@Nullable ByteBuffer> values,
            @Nullable RowKey row,
            @Nullable ByteBuffer state,
            Caller caller) {
        StoreClient store = side.store();
        List<@Nullable ByteBuffer> all = values;
        if (row != null && !physical.layoutCql().isEmpty()) {
            List<ByteBuffer> partition = physical.partitionOf(row).values();
            all = new ArrayList<>(values);
            all.addAll(selectorMarkers, partition.subList(row.partitionSize(), partition.size()));
        }
        List<@Nullable ByteBuffer> bound = all;
        // Preparing a text that has its values in it would cost a round trip for each.
        Supplier<CompletableFuture<? extends Statement<?>>> request = statement instanceof BoundStatement
                ? () -> store.bind(cql, bound)
                        .thenApply(builder -> settings(builder, statement, store, state, caller)
                                .build())
                : () -> completedFuture(settings(SimpleStatement.builder(cql), statement, store, state, caller)
                        .build()
                        .setPositionalValues(new ArrayList<>(bound)));
        return store.execute(physical.name(), request, Deadline.in(PATIENCE_WITH_THROTTLING))
                .thenCompose(page -> {
                    ByteBuffer more = page.getExecutionInfo().getPagingState();
                    if (more != null && page.remaining() == 0) {
                        // Some stores give empty pages, and the driver's blocking result would end at one.
                        return send(statement, side, values, row, more, caller);
                    }
                    ByteBuffer next = more == null
                            ? null
                            : new Position.InStore(
                                            Position.originOf(side, physical),
                                            store.capabilities().dialect() == Dialect.CASSANDRA,
                                            more)
                                    .toPagingState();
                    Queue<List<@Nullable ByteBuffer>> rows = new ArrayDeque<>(page.remaining());
                    page.currentPage().forEach(stored -> rows.add(values(stored, row)));
                    return completedFuture(caller.result(
                            columns(page.getColumnDefinitions()),
                            rows,
                            caller.info(statement, next, page.getExecutionInfo())));
                });
    }

    private <B extends StatementBuilder<B, ?>> B settings(
            B builder, Statement<?> statement, StoreClient store, @Nullable ByteBuffer state, Caller caller) {
        RequestOptions options = caller.options(statement);
        return options.applyTo(builder)
                .setIdempotence(true)
                .setConsistencyLevel(
                        select != null && select.nearest() != null
                                ? options.levelOfSearch()
                                : store.readLevel(options.consistency()))
                .setPageSize(caller.pageSize(statement))
                .setPagingState(state);
    }

    private List<@Nullable ByteBuffer> values(Row stored, @Nullable RowKey row) {
        List<@Nullable ByteBuffer> values = new ArrayList<>(stored.size());
        for (int i = 0; i < stored.size(); i++) {
            ByteBuffer value = stored.getBytesUnsafe(i);
            values.add(
                    value == null || converted.isEmpty()
                            ? value
                            : physical.decode(converted.get(i), value, Cells.of(requireNonNull(row))));
        }
        return values;
    }

    private ColumnDefinitions columns(ColumnDefinitions stored) {
        Described known = described;
        if (known == null || !known.stored().equals(stored)) {
            known = new Described(
                    stored,
                    select == null || converted.isEmpty()
                            ? logical.of(stored, index -> false, index -> true)
                            : Definitions.ofSelectors(select, physical, stored, logical));
            described = known;
        }
        return known.logical();
    }
}
