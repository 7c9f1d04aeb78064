package io.dateline.internal.query;

import io.dateline.internal.model.Cells;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A place in a sorted result, given by the rows on each side of it. It stands in a cursor for sort values, which are
 * the users' data. Even a hash of those could be guessed, so a rank is made from primary keys alone.
 */
public record Rank(RowSet before, RowSet after) {

    /** How many rows a set has, and the sum of their keys' hashes. A stored format, since cursors hold it. */
    public record RowSet(long size, long hash) {
        public static final RowSet EMPTY = new RowSet(0, 0);

        private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

        public static RowSet of(BoundQuery query, Cells row) {
            CRC32C crc = new CRC32C();
            for (int column : query.identity()) {
                ByteBuffer value = row.get(column);
                crc.update(value == null ? -1 : value.remaining());
                if (value != null) {
                    crc.update(value.duplicate());
                }
            }
            // A CRC is linear, so sums over similar keys would collide unless its bits are mixed.
            long mixed = (crc.getValue() + 1) * GOLDEN_RATIO;
            return new RowSet(1, (mixed ^ (mixed >>> 32)) * GOLDEN_RATIO);
        }

        public RowSet plus(RowSet other) {
            return new RowSet(size + other.size, hash + other.hash);
        }

        public RowSet minus(RowSet other) {
            return new RowSet(size - other.size, hash - other.hash);
        }
    }

    /** The place after the row that follows this one. */
    public Rank past(BoundQuery query, Cells row) {
        RowSet passed = RowSet.of(query, row);
        return new Rank(before.plus(passed), after.minus(passed));
    }
}
