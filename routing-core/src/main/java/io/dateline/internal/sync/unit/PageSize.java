package io.dateline.internal.sync.unit;

import io.dateline.internal.sync.rows.StoredRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sizes pages by their bytes, so that memory stays flat whatever a row weighs. It starts small, and doubles. */
public final class PageSize {
    private static final int FIRST_ROWS = 128;
    private static final long BYTES = 1 << 20;

    private final int most;
    private int rows;

    public PageSize(int most) {
        this.most = most;
        this.rows = Math.min(most, FIRST_ROWS);
    }

    public int rows() {
        return rows;
    }

    public void observe(List<? extends @Nullable StoredRow> page) {
        long bytes = 1;
        for (StoredRow row : page) {
            bytes += row == null ? 0 : row.bytes();
        }
        if (!page.isEmpty()) {
            rows = (int) Math.max(1, Math.min(Math.min(most, 4L * rows), BYTES * page.size() / bytes));
        }
    }

    /** For a page that the store could not deliver, or take, in time. */
    void shrink() {
        rows = Math.max(1, rows / 4);
    }
}
