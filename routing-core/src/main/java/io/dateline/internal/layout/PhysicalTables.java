package io.dateline.internal.layout;

import io.dateline.internal.model.TimeRange;
import java.util.Comparator;
import java.util.List;

/**
 * The tables that hold one logical table in one store.
 *
 * @param tables oldest first
 * @param floor the row time below which retention has dropped everything
 */
public record PhysicalTables(List<PhysicalTable> tables, long floor) {

    public static final PhysicalTables NONE = new PhysicalTables(List.of(), Long.MIN_VALUE);

    public PhysicalTables {
        tables = tables.stream()
                .sorted(Comparator.comparingLong(table -> table.period().from()))
                .toList();
    }

    public List<PhysicalTable> overlapping(TimeRange times) {
        if (times.isEmpty()) {
            return List.of();
        }
        int first = firstEndingAfter(times.from());
        int end = first;
        while (end < tables.size() && tables.get(end).period().from() < times.to()) {
            end++;
        }
        return tables.subList(first, end);
    }

    /** Whether every instant of the range has a table, or is below the floor. */
    public boolean covers(TimeRange times) {
        long reached = Math.max(times.from(), floor);
        for (PhysicalTable table : overlapping(times)) {
            if (table.period().from() > reached) {
                return false;
            }
            reached = table.period().to();
        }
        return reached >= times.to();
    }

    private int firstEndingAfter(long millis) {
        int low = 0;
        int high = tables.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (tables.get(middle).period().to() > millis) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
