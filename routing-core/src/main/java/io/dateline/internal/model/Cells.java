package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row's serialized values, by column number. A column that was not fetched is null. A value that a store holds in
 * another form is converted when first asked for, so rows that lose a merge are never decompressed. Not thread-safe.
 */
public final class Cells {

    /** Converts stored values to logical ones. */
    public interface Decoder {
        boolean converts(int column);

        @Nullable
        ByteBuffer decode(int column, ByteBuffer stored, Cells row);
    }

    private final @Nullable ByteBuffer[] values;
    private final @Nullable Decoder decoder;
    private @Nullable BitSet decoded;

    public Cells(@Nullable ByteBuffer[] values) {
        this(values, null);
    }

    public Cells(@Nullable ByteBuffer[] stored, @Nullable Decoder decoder) {
        this.values = stored;
        this.decoder = decoder;
    }

    /** A row that has only these key columns. */
    public static Cells of(Key key) {
        return new Cells(key.toArray());
    }

    public @Nullable ByteBuffer get(int column) {
        ByteBuffer value = values[column];
        if (decoder == null || value == null || !decoder.converts(column)) {
            return value;
        }
        if (decoded == null) {
            decoded = new BitSet();
        }
        if (!decoded.get(column)) {
            values[column] = decoder.decode(column, value, this);
            decoded.set(column);
        }
        return values[column];
    }

    /** The row's key, up to its first null. A row of only static cells has no clustering values. */
    public RowKey key(Table table) {
        int columns = Math.min(table.keySize(), values.length);
        List<ByteBuffer> key = new ArrayList<>(columns);
        for (int i = 0; i < columns; i++) {
            ByteBuffer value = values[i];
            if (value == null) {
                break;
            }
            key.add(value);
        }
        return RowKey.of(table, key);
    }
}
