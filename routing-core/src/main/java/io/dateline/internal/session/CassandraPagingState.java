package io.dateline.internal.session;

import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What Cassandra's paging state says since protocol version 4, so that a read which began in one plain table can go on after
 * its rows have moved.
 *
 * @param last the key of the last row that was returned
 * @param remaining how many more rows the LIMIT allows
 */
record CassandraPagingState(RowKey last, int remaining) {
    /**
     * Empty unless it names a row, and every byte is accounted for.
     *
     * @param first the first partition that is read. The state of a read of one partition leaves its key out
     */
    static Optional<CassandraPagingState> read(Table table, PartitionKey first, ByteBuffer state) {
        try {
            ByteBuffer in = state.duplicate();
            ByteBuffer partition = take(in, number(in));
            List<ByteBuffer> key =
                    partition.hasRemaining() ? partitionKey(table, partition) : new ArrayList<>(first.values());
            ByteBuffer mark = take(in, number(in));
            long header = number(mark);
            for (int column = table.partitionSize(); column < table.keySize(); column++) {

                boolean empty = ((header >> (2 * (column - table.partitionSize()))) & 1) != 0;
                key.add(take(mark, empty ? 0 : number(mark)));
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
