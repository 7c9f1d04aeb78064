package io.dateline.benchmarks.drill;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.List;

/**
 * What the callers asked for and what they were told. Each table's rows are numbered, account by account. Ranges of rows
 * are half-open, and times are microseconds of {@link #now()}. Neither this nor the checkers use any of Dateline.
 */
record History(List<Write> writes, List<Read> reads) {
    static final long NULL = 0;

    /** Shown by something that cannot say which write it came from, such as an element of a set. */
    static final long PRESENT = -1;

    /** Shown by a cell whose content no write can have given it. */
    static final long DAMAGED = Long.MIN_VALUE;

    static final int HOLDERS = 16;
    static final int ANY_HOLDER = -1;

    @JsonFormat(shape = JsonFormat.Shape.NUMBER)
    enum Table {
        /** Three columns, and a fourth that is added on the way. */
        EVENT(192, 4, 0),
        /** One column, with a TTL, from which the indexed holder follows. */
        PERMIT(8, 1, 0),
        /** Three keys of a map, three elements of a set, and three kinds of element of a list. */
        CARGO(6, 9, 0b111_111_000),
        /** A version and a value, which only conditional writes change. */
        TALLY(1, 2, 0);

        final int rowsPerAccount;
        final int columns;

        /** A bit for each column that shows only {@link #PRESENT} or null. */
        private final int presenceOnly;

        Table(int rowsPerAccount, int columns, int presenceOnly) {
            this.rowsPerAccount = rowsPerAccount;
            this.columns = columns;
            this.presenceOnly = presenceOnly;
        }

        int everyColumn() {
            return (1 << columns) - 1;
        }

        int row(int account, int slot) {
            return account * rowsPerAccount + slot;
        }

        int account(int row) {
            return row / rowsPerAccount;
        }
    }

    enum Outcome {
        ACKNOWLEDGED,
        /** Its condition did not hold. */
        REFUSED,
        /** It failed, or its process died. */
        UNKNOWN
    }

    /**
     * One mutation.
     *
     * @param set a bit for each column that gets the value
     * @param cleared a bit for each column that becomes null
     * @param value used by no other edit, so a cell that is read names the edit that wrote it; null for a delete
     * @param ttl in seconds, or zero
     * @param version which a conditional write gives its row, if the row has the one before
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Edit(Table table, int from, int to, int set, int cleared, long value, int ttl, long version) {
        static Edit put(Table table, int row, int set, int cleared, long value) {
            return new Edit(table, row, row + 1, set, cleared, value, 0, 0);
        }

        static Edit delete(Table table, int from, int to) {
            return new Edit(table, from, to, 0, table.everyColumn(), NULL, 0, 0);
        }

        static Edit conditional(int row, long version, long value) {
            return new Edit(Table.TALLY, row, row + 1, 0, 0, value, 0, version);
        }

        Edit expiringIn(int seconds) {
            return new Edit(table, from, to, set, cleared, value, seconds, version);
        }

        boolean sets(int column) {
            return has(set, column);
        }

        boolean clears(int column) {
            return has(cleared, column);
        }

        /** What a column that it sets or clears then shows. */
        long leaves(int column) {
            return !sets(column) ? NULL : has(table.presenceOnly, column) ? PRESENT : value;
        }
    }

    /**
     * One call, whose edits are on different rows. It ends when it returns, throws, or its process has died.
     *
     * @param skew by how much the clock that stamped it was ahead
     */
    record Write(long start, long end, long skew, Outcome outcome, List<Edit> edits) {
        boolean acknowledged() {
            return outcome == Outcome.ACKNOWLEDGED;
        }

        boolean acknowledgedBefore(Read read) {
            return acknowledged() && end < read.start();
        }
    }

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Row(int number, List<Long> cells) {}

    /**
     * The rows of a range, in rising order. A row may leave out its last columns.
     *
     * @param holder the one whose rows an index was asked for, or {@link #ANY_HOLDER}
     */
    record Answer(Table table, int from, int to, int holder, List<Row> rows) {
        Answer(Table table, int from, int to, List<Row> rows) {
            this(table, from, to, ANY_HOLDER, rows);
        }
    }

    /** @param atRest whether it shows the final state */
    record Read(long start, long end, boolean atRest, Answer answer) {}

    static int holderOf(long value) {
        return Math.floorMod(value, HOLDERS);
    }

    static boolean has(int columns, int column) {
        return (columns >> column & 1) == 1;
    }

    /** The monotonic clock, which the processes of one machine share, and which is never skewed. */
    static long now() {
        return System.nanoTime() / 1000;
    }
}
