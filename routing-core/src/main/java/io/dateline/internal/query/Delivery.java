package io.dateline.internal.query;

import io.dateline.internal.model.Table;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** The order in which the stores' rows must be put together before the result is shaped. */
public sealed interface Delivery {

    /** Whether each partition is read against its clustering order. */
    default boolean reversed() {
        return false;
    }

    /** Any order: the rows will be sorted or aggregated, or have no order. */
    record Any() implements Delivery {}

    /** Partition after partition. */
    record ByPartition(boolean reversed) implements Delivery {}

    /** By the first clustering columns, across partitions. */
    record ByClustering(int columns, boolean reversed) implements Delivery {}

    /** A scan, in an order that means nothing but stays the same while the routes do. */
    record ByToken() implements Delivery {}

    /** The delivery that gives these orders without a sort; {@link Any} if there is none. */
    static Delivery of(Table table, Selection selection, List<Ordering.Key> orders) {
        Iterator<Ordering.Key> wanted = orders.stream()
                .filter(order -> order.column() >= table.partitionSize() || !selection.isConstant(order.column()))
                .iterator();
        Ordering.Key order = wanted.hasNext() ? wanted.next() : null;

        boolean byPartition = false;
        int column = 0;
        for (;
                order != null && order.column() < table.partitionSize();
                order = wanted.hasNext() ? wanted.next() : null) {
            if (order.descending() || !reaches(selection, column, order.column())) {
                return new Any();
            }
            column = order.column() + 1;
            byPartition = true;
        }
        if (order == null) {
            return new ByPartition(false);
        }
        if (byPartition && !reaches(selection, column, table.partitionSize())) {
            return new Any();
        }

        boolean reversed = order.descending() != table.isDescending(order.column());

        for (column = table.partitionSize(); order != null; order = wanted.hasNext() ? wanted.next() : null) {
            if (order.column() >= table.keySize()
                    || !reaches(selection, column, order.column())
                    || (order.descending() != table.isDescending(order.column())) != reversed) {
                return new Any();
            }
            column = order.column() + 1;
        }
        return byPartition || selection.partitions().size() <= 1 || reaches(selection, table.partitionSize(), column)
                ? new ByPartition(reversed)
                : new ByClustering(column - table.partitionSize(), reversed);
    }

    /** Whether only constant columns lie between two key columns. */
    static boolean reaches(Selection selection, int from, int to) {
        return from <= to && IntStream.range(from, to).allMatch(selection::isConstant);
    }
}
