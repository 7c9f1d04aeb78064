package io.dateline.internal.sync.rows;

import io.dateline.internal.model.Role;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the scans of one pass have learnt about the weight of a table's rows. Without it, each of the pass's many units
 * would begin with several small requests. Thread-safe.
 */
public final class RowSizes {
    /** A request for fewer rows than this says too little about the rest, unless they were heavy. */
    private static final int ENOUGH_ROWS = 128;

    /** The fewest rows that have been found to fill a page, or 0 while that is not known. */
    private final AtomicInteger fitting = new AtomicInteger();

    private final Map<Role, PartitionListing.Statistics> partitions = new ConcurrentHashMap<>();

    PartitionListing.Statistics partitionsIn(Role store) {
        return partitions.computeIfAbsent(store, absent -> new PartitionListing.Statistics());
    }

    /** The size of a new scan's requests. It starts at what suited the heaviest rows so far, and small before that. */
    PageSize forNewScan() {
        return new PageSize(Math.max(PageSize.FIRST_ROWS, fitting.get()), BulkReader.MOST_ROWS);
    }

    /** Takes the number and the weight of the rows of one answer. */
    void observe(int count, long bytes) {
        int rows = (int) Math.min(BulkReader.MOST_ROWS, PageSize.fitting(count, bytes));
        if (count >= ENOUGH_ROWS || (count > 0 && rows < ENOUGH_ROWS)) {
            fitting.updateAndGet(known -> known == 0 ? rows : Math.min(known, rows));
        }
    }

    /** Follows a request that covered too much. Every later scan starts small. */
    void observeExcess() {
        fitting.set(1);
    }
}
