package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What Cassandra's paging state says since protocol version 4, so that a read which began in one plain table can go on after
 * its rows have moved.
 *
 * @param last the key of the last row that was returned
 * @param remaining how many more rows the LIMIT allows
 */
record CassandraPagingState(RowKey last, int remaining) {
    /** Values of these types are written without their length. */
    private static final Map<DataType, Integer> FIXED_SIZES = Map.of(
            DataTypes.BOOLEAN, 1,
            DataTypes.INT, 4,
            DataTypes.FLOAT, 4,
            DataTypes.BIGINT, 8,
            DataTypes.DOUBLE, 8,
            DataTypes.TIMESTAMP, 8,
            DataTypes.UUID, 16,
            DataTypes.TIMEUUID, 16);

    /** Empty unless every byte is accounted for. */
    static Optional<CassandraPagingState> read(Table table, ByteBuffer state) {
        try {
            ByteBuffer in = state.duplicate();
            List<ByteBuffer> key = partitionKey(table, take(in, number(in)));
            ByteBuffer mark = take(in, number(in));
            long header = mark.hasRemaining() ? number(mark) : -1;
            for (int column = table.partitionSize(); column < table.keySize() && header >= 0; column++) {
                Integer size = FIXED_SIZES.get(table.column(column).type());
                boolean empty = ((header >> (2 * (column - table.partitionSize()))) & 1) != 0;
                key.add(take(mark, empty ? 0 : size == null ? number(mark) : size));
            }
            int remaining = Math.toIntExact(number(in));
            number(in);
            return in.hasRemaining() || mark.hasRemaining()
                    ? Optional.empty()
                    : Optional.of(new CassandraPagingState(RowKey.of(table, key), remaining));
        } catch (BufferUnderflowException | IndexOutOfBoundsException | ArithmeticException notOfThisForm) {
            return Optional.empty();
        }
    }

    /** Each part of a composite key has two bytes of length before it, and one byte after it. */
    private static List<ByteBuffer> partitionKey(Table table, ByteBuffer in) {
        List<ByteBuffer> key = new ArrayList<>();
        if (table.partitionSize() == 1) {
            key.add(in);
        }
        while (key.size() < table.partitionSize()) {
            key.add(take(in, Short.toUnsignedInt(in.getShort())));
            in.get();
        }
        return key;
    }

    /** An unsigned number whose first byte has as many leading ones as more bytes follow. */
    private static long number(ByteBuffer in) {
        int first = Byte.toUnsignedInt(in.get());
        int more = Integer.numberOfLeadingZeros((~first << 24) | 0xFFFFFF);
        long number = first & (0xFF >> more);
        for (int i = 0; i < more; i++) {
            number = (number << 8) | Byte.toUnsignedInt(in.get());
        }
        return number;
    }

    private static ByteBuffer take(ByteBuffer in, long size) {
        ByteBuffer part = in.slice(in.position(), Math.toIntExact(size));
        in.position(in.position() + part.remaining());
        return part;
    }
}
