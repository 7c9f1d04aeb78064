package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Order;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** An order of rows. Those that results use end in a unique key, so a row's values in them are its position. */
public record Ordering(List<Key> keys) implements Comparator<Cells> {

    public record Key(
            int column, DataType type, Comparator<ByteBuffer> ascending, boolean descending, boolean nullsFirst) {

        static Key of(int column, DataType type, Order order) {
            return new Key(column, type, CqlOrder.of(type), order.descending(), order.nullsFirst());
        }

        /** A key column in the table's own direction, which {@code reversed} turns round for clustering columns. */
        static Key of(Table table, int column, boolean reversed) {
            boolean descending = column >= table.partitionSize() && table.isDescending(column) != reversed;
            return new Key(column, table.column(column).type(), table.order(column), descending, true);
        }
    }

    /** The primary key, with its first {@code leading} clustering columns ahead of the partition key. */
    public static Ordering byKey(Table table, int leading, boolean reversed) {
        List<Key> keys = new ArrayList<>();
        for (int column = 0; column < table.keySize(); column++) {
            int clustering = column - table.partitionSize();
            keys.add(clustering >= 0 && clustering < leading ? clustering : column, Key.of(table, column, reversed));
        }
        return new Ordering(keys);
    }

    /** A number that orders two rows wherever it differs between them, and spares most comparisons their bytes. */
    public long abbreviate(Cells row) {
        Key first = keys.isEmpty() ? null : keys.get(0);
        if (first == null
                || !(first.type().equals(DataTypes.TIMESTAMP) || first.type().equals(DataTypes.BIGINT))) {
            return 0;
        }
        ByteBuffer value = row.get(first.column());
        if (value == null) {
            return first.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        long ascending = value.hasRemaining() ? value.getLong(value.position()) : Long.MIN_VALUE;
        return first.descending() ? ~ascending : ascending;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Rows of one partition share its key's buffers.
    public int compare(Cells left, Cells right) {
        for (Key key : keys) {
            ByteBuffer a = left.get(key.column());
            ByteBuffer b = right.get(key.column());
            if (a == b) {
                continue;
            }
            if (a == null || b == null) {
                return (a == null) == key.nullsFirst() ? -1 : 1;
            }
            int order = key.descending()
                    ? key.ascending().compare(b, a)
                    : key.ascending().compare(a, b);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
