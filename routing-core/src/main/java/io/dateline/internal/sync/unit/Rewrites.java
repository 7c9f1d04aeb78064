package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Elements;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns what the source holds into changes for the destination. All of them commute with live writes, because each
 * bears either a cell's own write time or the {@linkplain RowPair#safeTime safe time}. Every expiry of the original
 * must be known.
 */
public final class Rewrites {
    /** Older than any delete, so a key with no cell to date it cannot come back. */
    private static final long DAWN = 1;

    private static final Duration WINDOW_MARGIN = Duration.ofHours(1);

    private final Table table;
    private final Destination destination;
    private final int cellCount;
    private final List<@Nullable ByteBuffer> untouched;
    private final BitSet every = new BitSet();
    private final BitSet multiCell = new BitSet();

    /** Elements that one statement can write. */
    private record Run(long time, long expiry, List<ByteBuffer> elements) {}

    Rewrites(Table table, Destination destination) {
        this.table = table;
        this.destination = destination;
        this.cellCount = table.size() - table.keySize();
        this.untouched = new ArrayList<>(Collections.nCopies(cellCount, StoreClient.UNSET));
        every.set(0, cellCount + 1);
        for (int position = 0; position < cellCount; position++) {
            multiCell.set(position, CqlValues.isMultiCell(typeAt(position)));
        }
    }

    /** Writes an original as it was written, whatever the destination has, and deletes nothing. */
    void copy(RowPair pair, List<Change> changes) {
        write(pair, every, false, changes);
    }

    /**
     * Makes the copy equal to the original at these positions. What the original lacks is deleted at the safe time, so
     * a cell that is newer stays until a later repair: it may be from a write that has yet to reach the source.
     *
     * @param again whether an earlier repair did not show, as when a tombstone hides the original's write time
     */
    void repair(RowPair pair, BitSet positions, boolean again, List<Change> changes) {
        if (pair.original() != null) {
            BitSet written = (BitSet) positions.clone();
            // The cells that are replaced may have hidden a key that lasts too long, or not long enough.
            if (pair.copy() != null && pair.showsKey()) {
                written.set(cellCount);
            }
            write(pair, written, again, changes);
        }
        StoredRow copy = pair.copy();
        if (copy == null) {
            return;
        }
        if (pair.original() == null && copy.key().isRow(table)) {
            deleteRow(pair, copy.key(), changes);
            return;
        }
        List<@Nullable ByteBuffer> cells = unset();
        positions.stream()
                .filter(position -> pair.originalCell(position) == null && pair.copiedCell(position) != null)
                .forEach(position -> cells.set(position, null));
        if (cells.contains(null)) {
            changes.add(put(pair, copy.key(), cells, false, Long.MAX_VALUE, pair.safeTime()));
        }
    }

    /** Makes the copy's key last as long as the original, or go if there is none. It deletes no cell. */
    void alignKey(RowPair pair, RowKey key, List<Change> changes) {
        StoredRow row = pair.original();
        if (row == null && requireNonNull(pair.copy()).cells().stream().allMatch(Objects::isNull)) {
            deleteRow(pair, key, changes);
        } else {
            // Only a delete of the whole row removes a key, but one that is written again can expire at once.
            changes.add(
                    put(pair, key, unset(), true, row == null ? 0 : row.expiry().second(), pair.safeTime()));
        }
    }

    private void deleteRow(RowPair pair, RowKey key, List<Change> changes) {
        changes.add(Change.Delete.row(table, key, new Change.Stamp(pair.safeTime(), pair.readAt())));
    }

    /**
     * Sends one statement for each distinct write time and expiry. A key that outlives its cells has one of its own.
     * Any other cannot be seen behind them, so the oldest cell is taken to be from the INSERT that made the row. That
     * is put right if the cells are ever cleared, which needs the key's write time to be no later than the safe time.
     */
    private void write(RowPair pair, BitSet positions, boolean again, List<Change> changes) {
        StoredRow row = requireNonNull(pair.original());
        boolean isRow = row.key().isRow(table);
        boolean needsKey = isRow && positions.get(cellCount);
        boolean replacesKey = needsKey && pair.copy() != null;
        int anchor = isRow && row.keyExpiry() == null && !replacesKey ? oldest(row) : -1;
        BitSet left = (BitSet) positions.clone();
        left.clear(cellCount);
        for (int first = left.nextSetBit(0); first >= 0; first = left.nextSetBit(first + 1)) {
            Cell lead = row.cells().get(first);
            if (lead == null) {
                continue;
            }
            if (isWrittenInRuns(row, first, lead)) {
                writeElements(pair, first, lead, again, changes);
                continue;
            }
            long time = timeFor(pair, first, lead, again);
            List<@Nullable ByteBuffer> cells = unset();
            boolean insert = false;
            for (int position = first; position >= 0; position = left.nextSetBit(position + 1)) {
                Cell cell = row.cells().get(position);
                if (cell != null
                        && cell.expiry().second() == lead.expiry().second()
                        && timeFor(pair, position, cell, again) == time
                        && !isWrittenInRuns(row, position, cell)) {
                    cells.set(position, cell.value());
                    insert |= position == anchor && time <= pair.safeTime();
                    left.clear(position);
                }
            }
            needsKey &= !insert;
            changes.add(put(pair, row.key(), cells, insert, lead.expiry().second(), time));
        }
        if (needsKey) {
            long time = again || replacesKey ? pair.safeTime() : inWindow(DAWN, pair.readAt());
            changes.add(put(pair, row.key(), unset(), true, row.expiry().second(), time));
        }
    }

    private boolean isWrittenInRuns(StoredRow row, int position, Cell cell) {
        return !cell.elements().isEmpty() && destination.keepsElements(row.key(), table.keySize() + position);
    }

    /** The first run replaces the column, which hides only what is older than any of them. The others add to it. */
    private void writeElements(RowPair pair, int position, Cell cell, boolean again, List<Change> changes) {
        RowKey key = requireNonNull(pair.original()).key();
        DataType type = typeAt(position);
        List<Cell> elements = new ArrayList<>(cell.elements());
        if (!(type instanceof ListType)) {
            elements.sort(Comparator.comparingLong(Cell::writeTime)
                    .thenComparingLong(element -> element.expiry().second()));
        }
        Deque<Run> runs = new ArrayDeque<>();
        for (Cell element : elements) {
            long time = timeFor(pair, position, element, again);
            long expiry = element.expiry().second();
            if (runs.isEmpty()
                    || runs.getLast().time() != time
                    || runs.getLast().expiry() != expiry) {
                runs.add(new Run(time, expiry, new ArrayList<>()));
            }
            runs.getLast().elements().add(element.value());
        }
        Run first = runs.removeFirst();
        List<@Nullable ByteBuffer> cells = unset();
        cells.set(position, Elements.join(type, first.elements()));
        Change.Put replacement = put(pair, key, cells, false, first.expiry(), first.time());
        changes.add(replacement);
        runs.forEach(run -> changes.add(Change.Edit.adding(
                key,
                replacement.times(),
                table.keySize() + position,
                Elements.join(type, run.elements()),
                ttl(run.expiry()),
                new Change.Stamp(run.time(), pair.readAt()))));
    }

    /**
     * The cell's own write time, unless that is unknown or would lose. A list never gets it: the same write may have been
     * mirrored, and a list that is written twice at one time has its elements twice. Nor do elements that must replace
     * others, or become one frozen value, since the time at which one was removed cannot be read.
     */
    private long timeFor(RowPair pair, int position, Cell cell, boolean again) {
        Cell held = pair.copiedCell(position);
        if (!cell.hasWriteTime()
                || (multiCell.get(position)
                        && (again
                                || held != null
                                || typeAt(position) instanceof ListType
                                || !destination.keepsElements(
                                        requireNonNull(pair.original()).key(), table.keySize() + position)))) {
            return pair.safeTime();
        }
        boolean loses = again || (held != null && held.writeTime() >= cell.writeTime());
        return loses ? Math.max(cell.writeTime(), pair.safeTime()) : inWindow(cell.writeTime(), pair.readAt());
    }

    /** The oldest write time that a copy to a store may bear. */
    public static long oldestTime(Capabilities store, long now) {
        return inWindow(store, DAWN, now);
    }

    private long inWindow(long time, long now) {
        return inWindow(destination.capabilities(), time, now);
    }

    /** Keyspaces takes no write time from long ago. Its earliest is still older than any write on its way. */
    private static long inWindow(Capabilities store, long time, long now) {
        Duration oldestWrite = store.oldestWrite();
        return oldestWrite == null
                ? time
                : Math.max(time, now - TimeUnit.MICROSECONDS.convert(oldestWrite.minus(WINDOW_MARGIN)));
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

    private DataType typeAt(int position) {
        return table.column(table.keySize() + position).type();
    }

    private List<@Nullable ByteBuffer> unset() {
        return new ArrayList<>(untouched);
    }

    private Change.Put put(
            RowPair pair, RowKey key, List<@Nullable ByteBuffer> cells, boolean insert, long expiry, long time) {
        return new Change.Put(
                key,
                TimeRange.at(table.timeOf(key)),
                cells,
                insert,
                ttl(expiry),
                new Change.Stamp(time, pair.readAt()));
    }

    /** What has expired since it was read still gets a second, since a TTL of 0 would mean "for ever". */
    private static int ttl(long expiry) {
        if (expiry == Long.MAX_VALUE) {
            return 0;
        }
        long left = expiry - TimeUnit.MICROSECONDS.toSeconds(Timestamps.now());
        return (int) Math.max(1, Math.min(left, Change.LONGEST_TTL.toSeconds()));
    }
}
