package io.dateline.internal.write;

import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A mutation of one logical partition, serialized and stamped. Applying one late or out of order gives the same result,
 * and so does applying it twice if it {@linkplain #isRepeatable is repeatable}. That is what lets it be mirrored,
 * replayed and copied.
 */
public sealed interface Change {
    /** The longest that any of the stores takes. */
    Duration LONGEST_TTL = Duration.ofDays(20 * 365);

    /**
     * Both are in microseconds since the epoch.
     *
     * @param timestamp decides which of two writes wins, and need not be near the present
     * @param issuedAt when the write was made. Its TTL runs from then, and its age is measured from then
     */
    record Stamp(long timestamp, long issuedAt) {
        public static final Stamp NONE = new Stamp(0, 0);

        /** The timestamp of a change that the store is to stamp. No store takes it as a value. */
        public static final long BY_STORE = Long.MIN_VALUE;
    }

    Stamp stamp();

    /** A range of row time that holds every row it changes. */
    TimeRange times();

    /** The primary key, or the partition key for a delete and for a write of static cells alone. */
    RowKey key();

    default PartitionKey partition() {
        return key().partition();
    }

    Change stamped(Stamp stamp);

    long bytes();

    /** False if it writes a list that is not frozen. Such a change is sent to each store at most once. */
    boolean isRepeatable(Table table);

    /** The rows of its partition that it changes. */
    default KeyRange range() {
        return KeyRange.of(key().clustering());
    }

    /**
     * Whether the row may be left with its key alone, now or when a TTL runs out. Whether it then still exists depends on
     * how it was first written, which a copy cannot have known.
     */
    default boolean mayExposeKey(Table table) {
        return false;
    }

    /** Whether it gives no cell of the row a value, so that it {@linkplain #mayExposeKey may do so} at once. */
    default boolean onlyClears(Table table) {
        return false;
    }

    /** Whether its effect depends on the elements that a list has in each store, and on their order. */
    default boolean editsList(Table table) {
        return false;
    }

    /** The smallest range of row time that holds one or more changes. */
    static TimeRange span(List<Change> changes) {
        long from = Long.MAX_VALUE;
        long to = Long.MIN_VALUE;
        for (Change change : changes) {
            from = Math.min(from, change.times().from());
            to = Math.max(to, change.times().to());
        }
        return new TimeRange(from, to);
    }

    /**
     * Writes cells of one row.
     *
     * @param cells the value of each column after the key, in logical form: null to clear it, or
     *     {@link StoreClient#UNSET}
     * @param insert whether the row lives on when its cells are gone, as after INSERT and not after UPDATE
     * @param ttl in seconds; 0 for no expiry
     * @param ttlIsDefault whether the caller gave none, so that this is the table's default as last seen
     */
    record Put(
            RowKey key,
            TimeRange times,
            List<@Nullable ByteBuffer> cells,
            boolean insert,
            int ttl,
            boolean ttlIsDefault,
            Stamp stamp)
            implements Change {

        public Put(
                RowKey key, TimeRange times, List<@Nullable ByteBuffer> cells, boolean insert, int ttl, Stamp stamp) {
            this(key, times, cells, insert, ttl, false, stamp);
        }

        @Override
        public Put stamped(Stamp stamp) {
            return new Put(key, times, cells, insert, ttl, ttlIsDefault, stamp);
        }

        @Override
        public long bytes() {
            return key.bytes() + CqlValues.size(cells);
        }

        @Override
        public boolean isRepeatable(Table table) {
            for (int column : table.unfrozenLists()) {
                if (sets(table, column - table.keySize())) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public boolean mayExposeKey(Table table) {
            return ttl == 0 ? onlyClears(table) : updatesCells(table);
        }

        @Override
        public boolean onlyClears(Table table) {
            return updatesCells(table) && regularCells(table).noneMatch(i -> sets(table, i));
        }

        private boolean updatesCells(Table table) {
            return !insert && regularCells(table).findAny().isPresent();
        }

        /** The positions of the cells that it touches, but for static ones, which do not keep a row alive. */
        private IntStream regularCells(Table table) {
            return IntStream.range(0, cells.size())
                    .filter(i -> !StoreClient.isUnset(cells.get(i))
                            && table.column(table.keySize() + i).kind() == Schema.Kind.REGULAR);
        }

        private boolean sets(Table table, int position) {
            ByteBuffer cell = cells.get(position);
            return cell != null
                    && !StoreClient.isUnset(cell)
                    && !CqlValues.readsAsNull(
                            table.column(table.keySize() + position).type(), cell);
        }
    }

    /**
     * Changes some elements of a collection or UDT that is not frozen, and leaves the others as they are. It is applied
     * after the change before it, if that is of the same partition. Values are in logical form.
     *
     * @param selector for PUT: a map's key, or as an int a list's index or the position of a UDT's field
     * @param value for PUT the element, or null to remove it; for CLEAR null; otherwise a value of the column's type
     * @param ttl in seconds; 0 for no expiry
     * @param ttlIsDefault as in {@link Put}
     */
    record Edit(
            RowKey key,
            TimeRange times,
            int column,
            Operation operation,
            @Nullable ByteBuffer selector,
            @Nullable ByteBuffer value,
            int ttl,
            boolean ttlIsDefault,
            Stamp stamp)
            implements Change {

        public enum Operation {
            /** Of a UDT, it sets the fields that are not null. */
            ADD,
            PREPEND,
            /** Removes the given elements of a list or set. */
            REMOVE,
            PUT,
            /** Unlike a null that is put in the column, it also removes the elements that have its own timestamp. */
            CLEAR
        }

        public static Edit adding(RowKey key, TimeRange times, int column, ByteBuffer elements, int ttl, Stamp stamp) {
            return new Edit(key, times, column, Operation.ADD, null, elements, ttl, false, stamp);
        }

        @Override
        public Edit stamped(Stamp stamp) {
            return new Edit(key, times, column, operation, selector, value, ttl, ttlIsDefault, stamp);
        }

        @Override
        public long bytes() {
            return key.bytes() + CqlValues.size(Arrays.asList(selector, value));
        }

        @Override
        public boolean isRepeatable(Table table) {
            return !editsList(table);
        }

        @Override
        public boolean mayExposeKey(Table table) {
            return onlyClears(table) || (ttl != 0 && key.isRow(table));
        }

        @Override
        public boolean onlyClears(Table table) {
            return key.isRow(table) && (value == null || operation == Operation.REMOVE);
        }

        @Override
        public boolean editsList(Table table) {
            return operation != Operation.CLEAR
                    && CqlValues.isMultiCellList(table.column(column).type());
        }
    }

    /** Deletes a range of a partition from every table that overlaps {@code times}. */
    record Delete(PartitionKey partition, KeyRange range, TimeRange times, Stamp stamp) implements Change {
        public static Delete of(Table table, PartitionKey partition, KeyRange range, Stamp stamp) {
            return new Delete(partition, range, range.times(table, partition), stamp);
        }

        /** Deletes the row with a primary key. */
        public static Delete row(Table table, RowKey key, Stamp stamp) {
            return of(table, key.partition(), KeyRange.of(key.clustering()), stamp);
        }

        /** The same delete, of the rows of another time. */
        public Delete during(TimeRange other) {
            return new Delete(partition, range, other, stamp);
        }

        @Override
        public RowKey key() {
            return partition.asRowKey();
        }

        @Override
        public Delete stamped(Stamp stamp) {
            return new Delete(partition, range, times, stamp);
        }

        @Override
        public long bytes() {
            return partition.bytes() + range.prefix().bytes();
        }

        @Override
        public boolean isRepeatable(Table table) {
            return true;
        }
    }
}
