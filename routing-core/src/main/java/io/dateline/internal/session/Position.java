package io.dateline.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.InvalidRequestException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where a paged read goes on, which the application holds as a paging state. One that the application's own table gave is
 * kept as it is. Any other begins with {@link #MAGIC} and a format byte, both of which are part of a stored format.
 */
sealed interface Position {
    /** Cassandra's own begins with the length of a partition key, which these bytes cannot be. */
    int MAGIC = 0xFFD47E11;

    byte IN_CASSANDRA = 1;
    byte IN_OTHER_STORE = 2;
    byte AFTER_ROW = 3;

    /** The origin of a state that the application's own table gave. */
    int OWN_TABLE = 0;

    ByteBuffer toPagingState();

    /**
     * A store's own paging state.
     *
     * @param origin identifies the physical table that gave it
     */
    record InStore(int origin, boolean cassandra, ByteBuffer state) implements Position {
        @Override
        public ByteBuffer toPagingState() {
            return origin == OWN_TABLE ? state : encode(cassandra ? IN_CASSANDRA : IN_OTHER_STORE, origin, state);
        }
    }

    /**
     * A query's cursor.
     *
     * @param remaining how many more rows the LIMIT allows
     */
    record AfterRow(String cursor, int remaining) implements Position {
        @Override
        public ByteBuffer toPagingState() {
            return encode(AFTER_ROW, remaining, UTF_8.encode(cursor));
        }
    }

    /** Takes whether the application's own table is, or was, in Cassandra. */
    static @Nullable Position of(@Nullable ByteBuffer state, boolean ownIsCassandra) {
        if (state == null || !state.hasRemaining()) {
            return null;
        } else if (!isDatelines(state)) {
            return new InStore(OWN_TABLE, ownIsCassandra, state);
        }
        byte format = state.get(state.position() + 4);
        int number = state.getInt(state.position() + 5);
        ByteBuffer rest = state.slice(state.position() + 9, state.remaining() - 9);
        if (format == AFTER_ROW && number > 0) {
            return new AfterRow(CqlValues.text(rest), number);
        } else if (format == IN_CASSANDRA || format == IN_OTHER_STORE) {
            return new InStore(number, format == IN_CASSANDRA, rest);
        }
        throw new InvalidRequestException(
                "The paging state is malformed. Pass it exactly as the previous page gave it.");
    }

    /** Whether only Dateline can go on from a paging state. */
    static boolean isDatelines(@Nullable ByteBuffer state) {
        return state != null && state.remaining() >= 9 && state.getInt(state.position()) == MAGIC;
    }

    static int originOf(Side side, PhysicalTable table) {
        return side.isApplicationsOwn() && table.isPlain()
                ? OWN_TABLE
                : table.cql().hashCode() | 1;
    }

    private static ByteBuffer encode(byte format, int number, ByteBuffer rest) {
        return ByteBuffer.allocate(9 + rest.remaining())
                .putInt(MAGIC)
                .put(format)
                .putInt(number)
                .put(rest.duplicate())
                .flip();
    }
}
