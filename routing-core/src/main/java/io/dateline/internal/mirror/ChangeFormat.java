package io.dateline.internal.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dateline.CorruptDataException;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Key;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of a journal entry. Cells go by name, so that an entry outlives a change of columns. */
final class ChangeFormat {
    static final int VERSION = 2;

    private static final int INSERT = 0;
    private static final int UPDATE = 1;
    private static final int DELETE = 2;
    private static final int MARK = 3;

    private ChangeFormat() {}

    static ByteBuffer encode(Table table, Change change) {
        Change.Stamp stamp = change.stamp();
        if (change instanceof Change.Delete delete) {
            return withRange(
                    head(DELETE, stamp.issuedAt(), stamp.timestamp(), delete.times(), delete.partition()),
                    delete.range());
        }
        if (!(change instanceof Change.Put put)) {
            // No format holds a change of single elements, so its row is mended instead.
            return encode(Mark.of(change, Duration.ZERO));
        }
        List<@Nullable ByteBuffer> parts =
                head(put.insert() ? INSERT : UPDATE, stamp.issuedAt(), stamp.timestamp(), put.times(), put.key());
        parts.add(CqlValues.integer(put.ttl()));
        for (int i = 0; i < put.cells().size(); i++) {
            if (!StoreClient.isUnset(put.cells().get(i))) {
                parts.add(UTF_8.encode(table.column(table.keySize() + i).name()));
                parts.add(put.cells().get(i));
            }
        }
        return CqlValues.pack(parts);
    }

    static ByteBuffer encode(Mark mark) {
        return withRange(head(MARK, mark.issuedAt(), mark.dueAt(), mark.times(), mark.partition()), mark.range());
    }

    /** Reads either version. Throws {@link CorruptDataException} if the entry is damaged or does not fit the table. */
    static JournalRecord decode(Table table, ByteBuffer body) {
        try {
            List<@Nullable ByteBuffer> all = CqlValues.unpack(body);
            List<@Nullable ByteBuffer> parts = all.subList(all.get(0) == null ? 2 : 0, all.size());
            int kind = requireNonNull(parts.get(0)).getInt(0);
            // Both versions have the time of issue as their second value. In version 1 that is the timestamp too.
            Change.Stamp stamp = new Change.Stamp(bigint(parts.get(1)), bigint(all.get(1)));
            TimeRange times = new TimeRange(bigint(parts.get(2)), bigint(parts.get(3)));
            List<ByteBuffer> key = values(parts.get(4));
            if (kind == DELETE || kind == MARK) {
                KeyRange range =
                        new KeyRange(new Clustering(values(parts.get(5))), bound(parts.get(6)), bound(parts.get(7)));
                return kind == DELETE
                        ? new JournalRecord.Owed(new Change.Delete(new PartitionKey(key), range, times, stamp))
                        : new Mark(new PartitionKey(key), range, times, stamp.issuedAt(), bigint(parts.get(1)));
            }
            List<@Nullable ByteBuffer> cells =
                    new ArrayList<>(Collections.nCopies(table.size() - table.keySize(), StoreClient.UNSET));
            for (int i = 6; i < parts.size(); i += 2) {
                String name = CqlValues.text(requireNonNull(parts.get(i)));
                if (!wasDropped(table, name, stamp)) {
                    cells.set(table.indexOf(name) - table.keySize(), parts.get(i + 1));
                }
            }
            Change.Put put = new Change.Put(
                    RowKey.of(table, key),
                    times,
                    cells,
                    kind == INSERT,
                    requireNonNull(parts.get(5)).getInt(0),
                    stamp);
            // An update whose columns have all been dropped cannot be sent. Its row may have gone with them, so it is
            // marked.
            return put.insert() || !cells.stream().allMatch(StoreClient::isUnset)
                    ? new JournalRecord.Owed(put)
                    : Mark.of(put, Duration.ZERO);
        } catch (RuntimeException e) {
            throw new CorruptDataException("The entry cannot be read: " + e, e);
        }
    }

    /** Whether legacy has since lost the cell with its column, which may have been added again. */
    private static boolean wasDropped(Table table, String column, Change.Stamp stamp) {
        Long droppedAt = table.drops().get(column);
        return droppedAt != null
                && (stamp.timestamp() <= droppedAt
                        || table.schema().column(column).isEmpty());
    }

    /** The null that comes first tells version 2 from version 1, and makes a reader of version 1 refuse it. */
    private static List<@Nullable ByteBuffer> head(int kind, long issuedAt, long micros, TimeRange times, Key key) {
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        parts.add(null);
        parts.add(CqlValues.bigint(issuedAt));
        parts.add(CqlValues.integer(kind));
        parts.add(CqlValues.bigint(micros));
        parts.add(CqlValues.bigint(times.from()));
        parts.add(CqlValues.bigint(times.to()));
        parts.add(CqlValues.pack(key.values()));
        return parts;
    }

    private static ByteBuffer withRange(List<@Nullable ByteBuffer> parts, KeyRange range) {
        parts.add(CqlValues.pack(range.prefix().values()));
        parts.add(encode(range.lower()));
        parts.add(encode(range.upper()));
        return CqlValues.pack(parts);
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
