package io.dateline.internal.sync.unit;

import io.dateline.internal.sync.rows.StoredRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sizes pages by their bytes, so that memory stays flat whatever a row weighs. It starts small, and grows fourfold. */
public final class PageSize {
    private static final int FIRST_ROWS = 128;
    private static final long BYTES = 1 << 20;

    private final int most;
    private final AtomicLong heaviestRow;
    private int rows;

    public PageSize(int most) {
        this(most, new AtomicLong());
    }

    /**
     * For one of many scans of a table, which need not each start small.
     *
     * @param heaviestRow shared between them: the most bytes that the rows of any page have averaged; 0 at first
     */
    PageSize(int most, AtomicLong heaviestRow) {
        this.most = most;
        this.heaviestRow = heaviestRow;
        long known = heaviestRow.get();
        this.rows = known == 0 ? Math.min(most, FIRST_ROWS) : fitting(known);
    }

    public int rows() {
        return rows;
    }

    public void observe(List<? extends @Nullable StoredRow> page) {
        if (page.isEmpty()) {
            return;
        }
        long bytes = 0;
        for (StoredRow row : page) {
            bytes += row == null ? 0 : row.bytes();
        }
        long rowBytes = bytes / page.size() + 1;
        rows = Math.min(4 * rows, fitting(rowBytes));
        // A few light rows say too little of the rest.
        if (page.size() >= FIRST_ROWS || fitting(rowBytes) < FIRST_ROWS) {
            heaviestRow.accumulateAndGet(rowBytes, Math::max);
        }
    }

    /** For a page that the store could not deliver, or take, in time. */
    void shrink() {
        rows = Math.max(1, rows / 4);
    }

    private int fitting(long rowBytes) {
        return (int) Math.max(1, Math.min(most, BYTES / rowBytes));
    }
}
