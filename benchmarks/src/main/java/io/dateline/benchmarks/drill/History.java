package io.dateline.benchmarks.drill;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * What the callers asked for and what they were told. A row is an account and a slot, and has {@link #COLUMNS} cells.
 * Ranges of slots are half-open, and times are in microseconds. Neither this nor the checker uses any of Dateline.
 */
record History(List<Write> writes, List<Read> reads) {
    static final int COLUMNS = 3;
    static final int EVERY_COLUMN = (1 << COLUMNS) - 1;
    static final long NULL = 0;

    enum Kind {
        INSERT,
        UPDATE,
        DELETE
    }

    /**
     * One mutation.
     *
     * @param set a bit for each column that gets the value
     * @param cleared a bit for each column that becomes null
     * @param value used by no other edit, so a cell that is read names the edit that wrote it
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Edit(Kind kind, int account, int from, int to, int set, int cleared, long value) {
        static Edit delete(int account, int from, int to) {
            return new Edit(Kind.DELETE, account, from, to, 0, EVERY_COLUMN, NULL);
        }

        boolean sets(int column) {
            return (set >> column & 1) == 1;
        }

        boolean clears(int column) {
            return (cleared >> column & 1) == 1;
        }
    }

    /** One call, whose edits apply in order. It ends when it returns, throws, or its process has died. */
    record Write(long start, long end, boolean acknowledged, List<Edit> edits) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Row(int slot, List<Long> cells) {}

    /**
     * All the rows of a range, by rising slot.
     *
     * @param atRest whether it shows the final state
     */
    record Read(long start, long end, boolean atRest, int account, int from, int to, List<Row> rows) {}

    /** The wall clock, which the processes of one machine share. */
    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
