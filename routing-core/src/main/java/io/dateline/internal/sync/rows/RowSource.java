package io.dateline.internal.sync.rows;

import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where rows come from. A source that has no write times gives {@link Cell#UNKNOWN}, and one that cannot be divided
 * gives a single part. Every method blocks, and may be called again after it has failed.
 */
public interface RowSource {

    /** How much of a row the caller needs. A source may give more. */
    enum Detail {
        KEYS,
        CELLS
    }

    /** Parts that together hold every row of a time once; about {@code wanted} of them, where it can be divided. */
    List<Part> parts(TimeRange times, int wanted);

    /** A time that holds every row that belongs in a part. */
    default TimeRange periodOf(Part part) {
        return TimeRange.ALL;
    }

    Scan scan(Part part, Detail detail);

    /** The same source, whose parts and scans may leave out other partitions than these. */
    default RowSource narrowedTo(WantedPartitions wanted) {
        return this;
    }

    /**
     * The row of each key, in the keys' order, or null where there is none.
     *
     * @throws ExcessiveReadException if these are too much to read at once
     */
    List<@Nullable StoredRow> lookUp(List<RowKey> keys, Detail detail);

    interface Scan extends AutoCloseable {
        boolean hasMore();

        /**
         * Reads about this many rows afresh, or fewer if they are heavy. An empty page is not the end.
         *
         * @throws SkippedRowsException if what came next cannot be read; the scan can go on
         */
        List<StoredRow> next(int rows);

        /** How many partitions the last call to {@link #next} read only the keys of. Each counts as a row scanned. */
        default int listed() {
            return 0;
        }

        @Override
        default void close() {}
    }
}
