package io.dateline.internal.sync.rows;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many rows to ask for next, so that they weigh about {@link #BYTES}. It is an estimate from earlier rows, and no
 * bound: that is {@link Weight}'s job.
 */
public final class PageSize {
    static final long BYTES = 1 << 20;

    static final int FIRST_ROWS = 8;

    private final int most;
    private int rows;
    private int growth = 4;

    /** Starts small, for rows of which nothing is known. */
    public PageSize(int most) {
        this(Math.min(FIRST_ROWS, most), most);
    }

    PageSize(int first, int most) {
        this.most = most;
        this.rows = first;
    }

    public static PageSize startingAt(int most) {
        return new PageSize(most, most);
    }

    public int rows() {
        return rows;
    }

    /** Gives the page's weight in bytes. */
    public long observe(List<? extends @Nullable StoredRow> page) {
        long bytes = 0;
        for (StoredRow row : page) {
            bytes += row == null ? 0 : row.bytes();
        }
        observe(page.size(), bytes);
        return bytes;
    }

    void observe(int count, long bytes) {
        if (count > 0) {
            rows = (int) Math.min(Math.min(most, fitting(count, bytes)), Math.max(rows, (long) growth * count));
        }
    }

    /** How many rows fill a page, if this many have this weight. */
    static long fitting(int count, long bytes) {
        return Math.max(1, BYTES * count / (bytes + 1));
    }

    /** Follows a page of this many rows that could not be read or written. From then on pages grow more slowly. */
    public void shrink(int failed) {
        rows = Math.max(1, Math.min(rows, failed) / 8);
        growth = 2;
    }
}
