package io.dateline.internal.sync.unit;

import io.dateline.internal.sync.rows.StoredRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Sizes pages by their bytes, so that memory stays flat whatever a row weighs. It starts small, and grows fourfold. */
public final class PageSize {
    private static final int FIRST_ROWS = 128;
    private static final long BYTES = 1 << 20;

    private final int most;
    private final AtomicInteger learnt;
    private int rows;

    public PageSize(int most) {
        this(most, new AtomicInteger());
    }

    /**
     * For one of many scans of a table, which need not each start small.
     *
     * @param learnt shared between them: the smallest size that any has found to be right; 0 at first
     */
    PageSize(int most, AtomicInteger learnt) {
        this.most = most;
        this.learnt = learnt;
        int known = learnt.get();
        this.rows = Math.min(most, known == 0 ? FIRST_ROWS : known);
    }

    public int rows() {
        return rows;
    }

    public void observe(List<? extends @Nullable StoredRow> page) {
        if (page.isEmpty()) {
            return;
        }
        long bytes = 1;
        for (StoredRow row : page) {
            bytes += row == null ? 0 : row.bytes();
        }
        int fitting = (int) Math.max(1, Math.min(most, BYTES * page.size() / bytes));
        rows = Math.min(4 * rows, fitting);
        // A few light rows say too little of the rest.
        if (page.size() >= FIRST_ROWS || fitting < FIRST_ROWS) {
            learn(fitting);
        }
    }

    /** For a page that the store could not deliver, or take, in time. */
    void shrink() {
        rows = Math.max(1, rows / 4);
        learn(rows);
    }

    private void learn(int size) {
        learnt.updateAndGet(known -> known == 0 ? size : Math.min(known, size));
    }
}
