package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query, resolved. With a grouping, the ordering and all column numbers below refer to its terms; otherwise to the
 * table's columns.
 *
 * @param ordering the result's total order
 * @param identity the columns that tell rows apart in a {@link Rank}, all of them from the primary key; empty if the
 *     query needs no rank
 * @param partitionColumns identify a partition, where there is a per partition limit
 * @param outputs the column behind each one of the result
 */
public record BoundQuery(
        Table table,
        Query query,
        Selection selection,
        Delivery delivery,
        @Nullable Grouping grouping,
        Ordering ordering,
        List<Integer> identity,
        List<Integer> partitionColumns,
        List<Integer> outputs,
        RowShape shape,
        List<Computed> computed,
        @Nullable VectorSearch search) {

    /** Resolves a query, or refuses it with an {@link InvalidRequestException}. */
    public static BoundQuery of(Table table, Query query, List<Computed> computed, Limits limits) {
        Selection selection = Selection.of(table, query.conditions(), limits);
        VectorSearch search = query.nearest()
                .map(nearest -> VectorSearch.of(table, query, nearest))
                .orElse(null);
        if (query.isAggregation()) {
            return new GroupBinder(table, query, computed).bind(selection);
        }
        if (!query.groupConditions().isEmpty()) {
            throw new InvalidRequestException(
                    table.name(), "having filters groups, and the query has none. Use where.");
        }

        List<Integer> outputs = new ArrayList<>();
        RowShape shape = table.shape();
        List<String> names = new ArrayList<>(query.fields().size());
        if (query.fields().isEmpty()) {
            IntStream.range(0, table.size()).forEach(outputs::add);
        } else {
            for (Field field : query.fields()) {
                names.add(field.name());
                outputs.add(columnOf(table, computed, field));
            }
            shape = table.shape(
                    outputs.stream()
                            .map(column -> Computed.typeOf(table, computed, column))
                            .toList(),
                    names);
        }

        List<Ordering.Key> orders = new ArrayList<>();
        for (Order order : query.orders()) {
            int named = names.indexOf(order.column());
            int column = named >= 0 ? outputs.get(named) : table.indexOf(order.column());
            orders.add(Ordering.Key.of(column, table.column(column).type(), order));
        }
        if (search != null) {
            orders.add(search.order(table));
        }
        Delivery delivery = search != null
                ? new Delivery.Any()
                : selection.isScan() ? scanDelivery(table, query) : Delivery.of(table, selection, orders);
        Ordering ordering = delivery instanceof Delivery.Any
                ? new Ordering(
                        Lists.concat(orders, Ordering.byKey(table, 0, false).keys()))
                : Ordering.byKey(
                        table, delivery instanceof Delivery.ByClustering by ? by.columns() : 0, delivery.reversed());
        List<Integer> partitionColumns = query.perPartitionLimit().isPresent()
                ? IntStream.range(0, table.partitionSize()).boxed().toList()
                : List.of();
        boolean ranked = search == null
                && isInPieces(query)
                && ordering.keys().stream().anyMatch(key -> key.column() >= table.keySize());
        List<Integer> identity =
                ranked ? IntStream.range(0, table.keySize()).boxed().toList() : List.of();
        return new BoundQuery(
                table,
                query,
                selection,
                delivery,
                null,
                ordering,
                identity,
                partitionColumns,
                outputs,
                shape,
                computed,
                search);
    }

    /** Whether the order rests on values outside the key, which a cursor must not hold. */
    public boolean isRanked() {
        return !identity.isEmpty();
    }

    /** Whether a store gives rows that it holds but does not serve, so that each must be checked against the routes. */
    public boolean meetsUnservedRows() {
        return selection.isScan() || table.isView();
    }

    /** Whether the stores answer from an index, which takes no IN. */
    public boolean usesIndex() {
        return search != null || selection.usesIndex();
    }

    /** Whether the client must hold rows to put them in order. */
    public boolean needsSort() {
        return delivery instanceof Delivery.Any
                && (grouping != null || !query.orders().isEmpty() || !partitionColumns.isEmpty() || isInPieces(query));
    }

    /** Whether the plan applies the per partition limit, partition by partition, before anything is held. */
    public boolean limitsPartitionsInPlan() {
        return !partitionColumns.isEmpty() && grouping == null && !selection.isScan();
    }

    /** The offset plus the limit; {@link Long#MAX_VALUE} without a limit. */
    public long lastRow() {
        return Math.min(query.limit().orElse(Long.MAX_VALUE), Long.MAX_VALUE - query.offset()) + query.offset();
    }

    /** The table's columns that must be read. */
    public BitSet neededColumns() {
        BitSet needed = new BitSet();
        selection.residual().forEach(filter -> needed.set(filter.column(), filter.column() + filter.width()));
        if (grouping == null) {
            outputs.forEach(needed::set);
            ordering.keys().forEach(key -> needed.set(key.column()));
            return needed;
        }
        for (Grouping.Term term : grouping.terms()) {
            if (term.column() >= 0) {
                needed.set(term.column());
            }
            if (term instanceof Grouping.First) {
                needed.set(0, table.keySize());
            }
        }
        return needed;
    }

    /** The result's row for one that has survived every stage. This is where it is decompressed. */
    public Row present(Cells row) {
        @Nullable ByteBuffer[] values = new ByteBuffer[outputs.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = row.get(outputs.get(i));
        }
        return shape.row(values);
    }

    static boolean isInPieces(Query query) {
        return query.limit().isPresent() || query.offset() > 0 || query.cursor().isPresent();
    }

    /** The pieces of a scan must agree on an order. A supplied legacy has no tokens to give one, so it is sorted. */
    private static Delivery scanDelivery(Table table, Query query) {
        return isInPieces(query)
                        && query.orders().isEmpty()
                        && query.perPartitionLimit().isEmpty()
                        && !table.legacyKind().hasOwnWriters()
                ? new Delivery.ByToken()
                : new Delivery.Any();
    }

    private static int columnOf(Table table, List<Computed> computed, Field field) {
        if (field instanceof Field.Column plain) {
            return Computed.indexOf(table, computed, plain.column());
        }
        throw new InvalidRequestException(table.name(), "a window is selected but not grouped by. Pass it to groupBy.");
    }
}
