package io.dateline.internal.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dateline.CorruptDataException;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change as the journal stores it. Cells go by name, so that an entry outlives a change of columns. */
final class ChangeFormat {
    static final int VERSION = 1;

    private static final int INSERT = 0;
    private static final int UPDATE = 1;
    private static final int DELETE = 2;

    private ChangeFormat() {}

    static ByteBuffer encode(Table table, Change change) {
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        parts.add(CqlValues.integer(change instanceof Change.Put put ? (put.insert() ? INSERT : UPDATE) : DELETE));
        parts.add(CqlValues.bigint(change.timestamp()));
        parts.add(CqlValues.bigint(change.times().from()));
        parts.add(CqlValues.bigint(change.times().to()));
        parts.add(CqlValues.pack(change.key()));
        if (change instanceof Change.Put put) {
            parts.add(CqlValues.integer(put.ttl()));
            for (int i = 0; i < put.cells().size(); i++) {
                if (!StoreClient.isUnset(put.cells().get(i))) {
                    parts.add(UTF_8.encode(table.column(table.keySize() + i).name()));
                    parts.add(put.cells().get(i));
                }
            }
        } else if (change instanceof Change.Delete delete) {
            parts.add(CqlValues.pack(delete.range().prefix()));
            parts.add(encode(delete.range().lower()));
            parts.add(encode(delete.range().upper()));
        }
        return CqlValues.pack(parts);
    }

    /** Gives the change, or throws {@link CorruptDataException} if it is damaged or does not fit the table. */
    static Change decode(Table table, ByteBuffer body) {
        try {
            List<@Nullable ByteBuffer> parts = CqlValues.unpack(body);
            int kind = requireNonNull(parts.get(0)).getInt(0);
            long timestamp = bigint(parts.get(1));
            TimeRange times = new TimeRange(bigint(parts.get(2)), bigint(parts.get(3)));
            List<ByteBuffer> key = values(parts.get(4));
            if (kind == DELETE) {
                KeyRange range = new KeyRange(values(parts.get(5)), bound(parts.get(6)), bound(parts.get(7)));
                return new Change.Delete(key, range, times, timestamp);
            }
            List<@Nullable ByteBuffer> cells =
                    new ArrayList<>(Collections.nCopies(table.size() - table.keySize(), StoreClient.UNSET));
            for (int i = 6; i < parts.size(); i += 2) {
                int column = table.indexOf(CqlValues.text(requireNonNull(parts.get(i))));
                cells.set(column - table.keySize(), parts.get(i + 1));
            }
            return new Change.Put(
                    key,
                    times,
                    cells,
                    kind == INSERT,
                    requireNonNull(parts.get(5)).getInt(0),
                    timestamp);
        } catch (RuntimeException e) {
            throw new CorruptDataException("The entry cannot be read: " + e, e);
        }
    }

    private static @Nullable ByteBuffer encode(KeyRange.@Nullable Bound bound) {
        return bound == null
                ? null
                : CqlValues.pack(List.of(bound.value(), CqlValues.integer(bound.inclusive() ? 1 : 0)));
    }

    private static KeyRange.@Nullable Bound bound(@Nullable ByteBuffer packed) {
        if (packed == null) {
            return null;
        }
        List<ByteBuffer> parts = values(packed);
        return new KeyRange.Bound(parts.get(0), parts.get(1).getInt(0) == 1);
    }

    private static long bigint(@Nullable ByteBuffer value) {
        return requireNonNull(value).getLong(0);
    }

    private static List<ByteBuffer> values(@Nullable ByteBuffer packed) {
        List<ByteBuffer> values = new ArrayList<>();
        CqlValues.unpack(requireNonNull(packed)).forEach(value -> values.add(requireNonNull(value)));
        return values;
    }
}
