package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Elements;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out when one row and its elements expire, from sightings of the row at times that it chooses. It moves forward
 * through time, and bisects wherever two sightings differ. Most things expire with a cell whose TTL is known, or never,
 * so it tries those times first.
 */
final class ExpirySearch {
    /** A TTL is read in whole seconds, a moment after the clock. */
    private static final long SLACK = 2;

    private final Table table;
    private final StoredRow row;
    private final Bounds bounds;
    private final List<Integer> columns;
    private final NavigableSet<Long> cellExpiries = new TreeSet<>();
    private final NavigableMap<Long, Sighting> later = new TreeMap<>();
    private final List<List<Cell>> elements = new ArrayList<>();
    private Sighting current;
    private long reached;
    private Expiry gone = Expiry.NEVER;
    private boolean unsteady;

    /**
     * All are in seconds.
     *
     * @param horizons ascending. What is still there at the last never expires
     * @param window how far past a cell's expiry a sighting may lie and still count as being at it, so that rows can share one
     */
    record Bounds(long now, List<Long> horizons, long window) {}

    /** Whether the row is there, and the elements that it has in each of the searched columns. */
    record Sighting(boolean present, List<List<ByteBuffer>> elements) {
        /** Whether expiry alone could lead from this to another. */
        boolean leadsTo(Sighting next) {
            return (present || !next.present)
                    && IntStream.range(0, elements.size())
                            .allMatch(i -> isSubsequence(next.elements.get(i), elements.get(i)));
        }

        private static boolean isSubsequence(List<ByteBuffer> part, List<ByteBuffer> whole) {
            int found = 0;
            for (ByteBuffer element : whole) {
                found += found < part.size() && part.get(found).equals(element) ? 1 : 0;
            }
            return found == part.size();
        }
    }

    ExpirySearch(Table table, StoredRow row, Bounds bounds) {
        this.table = table;
        this.row = row;
        this.bounds = bounds;
        List<Integer> unknown = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            Cell cell = row.cells().get(column - table.keySize());
            if (cell != null && !cell.expiry().isKnown()) {
                unknown.add(column);
                elements.add(new ArrayList<>(elementsOf(table.column(column).type(), cell.value()).stream()
                        .map(element -> new Cell(element, cell.writeTime(), cell.expiry()))
                        .toList()));
            } else if (cell != null && !cell.expiry().isPermanent()) {
                cellExpiries.add(cell.expiry().second());
            }
        }
        this.columns = List.copyOf(unknown);
        this.current = new Sighting(
                true,
                elements.stream()
                        .map(cells -> cells.stream().map(Cell::value).toList())
                        .toList());
        // With only the key to look for, nothing can show before the last cell has gone.
        this.reached = bounds.now();
        if (columns.isEmpty() && !cellExpiries.isEmpty()) {
            reached = cellExpiries.last() - SLACK;
            cellExpiries.headSet(cellExpiries.last()).clear();
        }
    }

    /** What a sighting lists of a value. A frozen collection can be empty, and is then listed itself. */
    static List<ByteBuffer> elementsOf(DataType type, ByteBuffer value) {
        List<ByteBuffer> elements = Elements.of(type, value);
        return elements.isEmpty() ? List.of(value) : elements;
    }

    StoredRow row() {
        return row;
    }

    /** The columns whose elements a sighting must list. */
    List<Integer> columns() {
        return columns;
    }

    /** The most tombstones that a replica can meet in a sighting: one for the key, and for each cell and element. */
    int tombstones() {
        int count = 1;
        for (int column = table.keySize(); column < table.size(); column++) {
            Cell cell = row.cells().get(column - table.keySize());
            DataType type = table.column(column).type();
            count += cell != null && CqlValues.isMultiCell(type)
                    ? 1 + CqlValues.split(type, cell.value()).size()
                    : 1;
        }
        return count;
    }

    /** The time of the next sighting that it needs; empty once it is done. */
    OptionalLong next() {
        while (!unsteady && current.present()) {
            Map.Entry<Long, Sighting> ahead = later.firstEntry();
            long end = ahead == null ? Long.MAX_VALUE : ahead.getKey();
            if (ahead != null && ahead.getValue().equals(current)) {
                advance(end);
                continue;
            }
            Long likely = cellExpiries.stream()
                    .filter(second -> justAfter(second) > reached && second - SLACK < end)
                    .findFirst()
                    .orElse(null);
            if (likely != null && (reached < likely - SLACK || end > justAfter(likely))) {
                return OptionalLong.of(reached < likely - SLACK ? likely - SLACK : justAfter(likely));
            } else if (likely != null || end - reached == 1) {
                advance(likely == null ? end : likely);
            } else if (ahead != null) {
                return OptionalLong.of(roundest(reached + 1, end - 1));
            } else {
                return bounds.horizons().stream()
                        .mapToLong(Long::longValue)
                        .filter(horizon -> horizon > reached)
                        .findFirst();
            }
        }
        return OptionalLong.empty();
    }

    /** Takes the sighting that {@link #next} asked for. */
    void accept(long second, Sighting sighting) {
        unsteady = !current.leadsTo(sighting)
                || (!later.isEmpty() && !sighting.leadsTo(later.firstEntry().getValue()));
        later.put(second, sighting);
    }

    /** Takes a sighting of the present, before any other. A replica that does not have the row as it was read is no witness. */
    void confirm(Sighting present) {
        unsteady = !present.equals(current);
    }

    /** The row with what has been found. */
    StoredRow result() {
        List<@Nullable Cell> cells = new ArrayList<>(row.cells());
        for (int i = 0; i < columns.size(); i++) {
            int position = columns.get(i) - table.keySize();
            Cell cell = requireNonNull(cells.get(position));
            List<Cell> found = elements.get(i).stream()
                    .map(element -> element.expiry().isKnown() ? element : element.expiring(Expiry.NEVER))
                    .toList();
            cells.set(position, unsteady ? cell.expiring(Expiry.UNSTEADY) : Cell.ofElements(cell.value(), found));
        }
        if (row.keyExpiry() == null || unsteady) {
            return row.with(cells, row.keyExpiry() == null ? null : Expiry.UNSTEADY);
        }
        Expiry lastCell = StoredRow.lastOf(cells);
        return row.with(cells, lastCell == null || gone.second() > lastCell.second() ? gone : null);
    }

    /** Moves on to the nearest sighting. What it lacks expires at the given time. */
    private void advance(long second) {
        Map.Entry<Long, Sighting> ahead = requireNonNull(later.pollFirstEntry());
        reached = ahead.getKey();
        current = ahead.getValue();
        gone = current.present() ? gone : Expiry.at(second);
        for (int i = 0; i < columns.size(); i++) {
            Deque<ByteBuffer> left = new ArrayDeque<>(current.elements().get(i));
            // Equal elements of a list cannot be told apart, but the list reads the same whichever is taken to stay.
            elements.get(i).replaceAll(element -> {
                if (element.expiry().isKnown()) {
                    return element;
                } else if (element.value().equals(left.peek())) {
                    left.remove();
                    return element;
                }
                return element.expiring(Expiry.at(second));
            });
        }
    }

    /** A time by which a cell has surely gone. The further off that is, the more rows share it. */
    private long justAfter(long expiry) {
        long step = Long.highestOneBit(Math.max(1, Math.min(bounds.window(), (expiry - bounds.now()) / 64)));
        return (expiry + SLACK + step - 1) / step * step;
    }

    /** The number in a range with the most trailing zero bits, which the searches of other rows ask for too. */
    private static long roundest(long least, long most) {
        long bit = Long.highestOneBit((least - 1) ^ most);
        return most & -bit;
    }
}
