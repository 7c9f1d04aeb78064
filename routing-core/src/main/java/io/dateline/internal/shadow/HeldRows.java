package io.dateline.internal.shadow;

import io.dateline.internal.model.Cells;
import java.util.ArrayList;
import java.util.List;

/** The first rows that it is given, up to what a shadow read may keep in memory. */
final class HeldRows {
    private static final int MOST_ROWS = 2000;
    private static final long MOST_BYTES = 1 << 20;

    private final List<Cells> rows = new ArrayList<>();
    private long bytes;
    private boolean complete = true;

    /** A first row is kept whatever its size. */
    void add(Shape.Copy row) {
        bytes += row.bytes();
        complete &= rows.isEmpty() || (rows.size() < MOST_ROWS && bytes <= MOST_BYTES);
        if (complete) {
            rows.add(row.cells());
        }
    }

    List<Cells> rows() {
        return rows;
    }

    /** Whether it has kept all that it was given. */
    boolean isComplete() {
        return complete;
    }
}
