package io.dateline.internal.write;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A mutation of one logical partition, serialized and stamped. Applying one twice, late or out of order gives the same
 * result, which is what lets it be mirrored, replayed and copied.
 */
public sealed interface Change {

    /** The longest that any of the stores takes. */
    Duration LONGEST_TTL = Duration.ofDays(20 * 365);

    /** In microseconds since the epoch. */
    long timestamp();

    /** A range of row time that holds every row it changes. */
    TimeRange times();

    /** The primary key, or the partition key for a delete and for a put of static cells alone. */
    List<ByteBuffer> key();

    Change stamped(long timestamp);

    long bytes();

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
     */
    record Put(
            List<ByteBuffer> key,
            TimeRange times,
            List<@Nullable ByteBuffer> cells,
            boolean insert,
            int ttl,
            long timestamp)
            implements Change {
        @Override
        public Put stamped(long timestamp) {
            return new Put(key, times, cells, insert, ttl, timestamp);
        }

        @Override
        public long bytes() {
            return CqlValues.size(key) + CqlValues.size(cells);
        }
    }

    /** Deletes a range of a partition from every table that overlaps {@code times}. */
    record Delete(List<ByteBuffer> key, KeyRange range, TimeRange times, long timestamp) implements Change {

        public static Delete of(Table table, List<ByteBuffer> partition, KeyRange range, long timestamp) {
            return new Delete(partition, range, range.times(table, partition), timestamp);
        }

        /** Deletes the row with a primary key. */
        public static Delete row(Table table, List<ByteBuffer> key, long timestamp) {
            int split = table.partitionSize();
            return of(table, key.subList(0, split), KeyRange.of(key.subList(split, key.size())), timestamp);
        }

        @Override
        public Delete stamped(long timestamp) {
            return new Delete(key, range, times, timestamp);
        }

        @Override
        public long bytes() {
            return CqlValues.size(key) + CqlValues.size(range.prefix());
        }
    }
}
