package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns what the source holds into changes for the destination. All of them commute with live writes, because each
 * bears either a cell's own write time or the {@linkplain RowPair#safeTime safe time}.
 */
final class Rewrites {
    /** Older than any delete, so a row with no cell to date it cannot come back. */
    private static final long DAWN = 1;

    private static final Duration WINDOW_MARGIN = Duration.ofHours(1);

    private final Table table;
    private final Timing timing;
    private final int cellCount;
    private final List<@Nullable ByteBuffer> untouched;
    private final BitSet every = new BitSet();
    private final BitSet multiCell = new BitSet();
    private final @Nullable Duration oldestWrite;

    Rewrites(Table table, Destination destination, Timing timing) {
        this.table = table;
        this.timing = timing;
        this.cellCount = table.size() - table.keySize();
        this.untouched = new ArrayList<>(Collections.nCopies(cellCount, StoreClient.UNSET));
        this.oldestWrite = destination.capabilities().oldestWrite();
        every.set(0, cellCount + 1);
        for (int position = 0; position < cellCount; position++) {
            multiCell.set(position, destination.isMultiCell(table.keySize() + position));
        }
    }

    /** Writes a row's cells as they were written, and no tombstone. */
    void copy(StoredRow row, long readAt, List<Change> changes) {
        write(new RowPair(table, timing, row, null, readAt), every, false, changes);
    }

    /**
     * Makes the copy's cells at these positions equal to the original's.
     *
     * @param again whether an earlier repair did not show, as when a tombstone hides the original's write time
     */
    void repair(RowPair pair, BitSet positions, boolean again, List<Change> changes) {
        if (pair.original() != null) {
            write(pair, positions, again, changes);
        }
        StoredRow copy = pair.copy();
        if (copy == null) {
            return;
        }
        // A row tombstone at a recent cell's time could hide a slightly older write to another cell.
        boolean wholeRow = pair.original() == null && copy.key().size() == table.keySize();
        if (wholeRow) {
            changes.add(Change.Delete.row(table, copy.key(), pair.safeTime()));
        }
        positions.stream().forEach(position -> {
            Cell extra = pair.originalCell(position) == null ? pair.copiedCell(position) : null;
            if (extra == null || pair.isFromTheFuture(extra) || (wholeRow && extra.writeTime() <= pair.safeTime())) {
                return;
            }
            List<@Nullable ByteBuffer> cells = unset();
            cells.set(position, null);
            long time = extra.hasWriteTime() ? extra.writeTime() : pair.safeTime();
            changes.add(put(copy.key(), cells, false, 0, inWindow(time, pair.readAt())));
        });
    }

    /**
     * Sends one statement for each distinct write time and expiry. Whether a row outlives its cells cannot be read, so
     * the oldest cell is taken to be from the INSERT that made it, and the others from UPDATEs.
     */
    private void write(RowPair pair, BitSet positions, boolean again, List<Change> changes) {
        StoredRow row = requireNonNull(pair.original());
        long second = TimeUnit.MICROSECONDS.toSeconds(pair.readAt());
        boolean isRow = row.key().size() == table.keySize();
        int oldest = oldest(row);
        if (oldest < 0) {
            long time = again ? pair.safeTime() : inWindow(DAWN, pair.readAt());
            changes.add(put(row.key(), unset(), true, table.schema().defaultTtl(), time));
            return;
        }
        BitSet left = (BitSet) positions.clone();
        for (int first = left.nextSetBit(0); first >= 0 && first < cellCount; first = left.nextSetBit(first + 1)) {
            Cell lead = row.cells().get(first);
            if (lead == null || lead.expiry() <= second) {
                continue;
            }
            long time = timeFor(pair, first, lead, again);
            List<@Nullable ByteBuffer> cells = unset();
            boolean insert = false;
            for (int position = first;
                    position >= 0 && position < cellCount;
                    position = left.nextSetBit(position + 1)) {
                Cell cell = row.cells().get(position);
                if (cell != null && cell.expiry() == lead.expiry() && timeFor(pair, position, cell, again) == time) {
                    cells.set(position, cell.value());
                    insert |= isRow && position == oldest;
                    left.clear(position);
                }
            }
            long ttl =
                    lead.expiry() == Cell.NEVER ? 0 : Math.min(lead.expiry() - second, Change.LONGEST_TTL.toSeconds());
            changes.add(put(row.key(), cells, insert, (int) ttl, time));
        }
    }

    /**
     * The cell's own write time, unless that is unknown or would lose. A column that is not frozen never gets it: the
     * same write may have been mirrored, and a list that is written twice at one time has its elements twice.
     */
    private long timeFor(RowPair pair, int position, Cell cell, boolean again) {
        if (!cell.hasWriteTime() || multiCell.get(position)) {
            return pair.safeTime();
        }
        Cell held = pair.copiedCell(position);
        boolean loses = again || (held != null && held.writeTime() >= cell.writeTime());
        return loses ? Math.max(cell.writeTime(), pair.safeTime()) : inWindow(cell.writeTime(), pair.readAt());
    }

    /** Keyspaces takes no write time from long ago. Its earliest is still older than any write on its way. */
    private long inWindow(long time, long now) {
        return oldestWrite == null
                ? time
                : Math.max(
                        time,
                        now
                                - TimeUnit.SECONDS.toMicros(
                                        oldestWrite.minus(WINDOW_MARGIN).toSeconds()));
    }

    /** The position of the cell with the oldest known write time, or of any cell; -1 if the row has none. */
    private int oldest(StoredRow row) {
        int oldest = -1;
        long least = Long.MAX_VALUE;
        for (int position = 0; position < cellCount; position++) {
            Cell cell = row.cells().get(position);
            if (cell != null) {
                long time = cell.hasWriteTime() ? cell.writeTime() : Long.MAX_VALUE;
                if (oldest < 0 || time < least) {
                    oldest = position;
                    least = time;
                }
            }
        }
        return oldest;
    }

    private List<@Nullable ByteBuffer> unset() {
        return new ArrayList<>(untouched);
    }

    private Change put(List<ByteBuffer> key, List<@Nullable ByteBuffer> cells, boolean insert, int ttl, long time) {
        return new Change.Put(key, TimeRange.at(table.timeOf(key)), cells, insert, ttl, time);
    }
}
