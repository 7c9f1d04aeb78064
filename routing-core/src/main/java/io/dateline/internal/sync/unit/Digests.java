package io.dateline.internal.sync.unit;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.StoredRow;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Sums of the hashes of rows, in groups that do not depend on the layout. The source's rows are added and their copies
 * subtracted, so over a whole pass a group comes to zero if the two stores have the same rows in it. A stored format.
 *
 * @param sums one for each group
 * @param unhashed the groups with a row that only a comparison of its own can show to be equal
 */
public record Digests(List<Long> sums, Set<Integer> unhashed) implements Serializable {
    private static final int GROUPS = 256;
    private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

    public static final Digests NONE = new Digests(Collections.nCopies(GROUPS, 0L), Set.of());

    /** For rows that could not be read, which may be in any group. */
    public static final Digests UNKNOWN = new Digests(NONE.sums, groups(group -> true));

    public Digests {
        sums = List.copyOf(sums);
        unhashed = Set.copyOf(unhashed);
    }

    public Digests plus(Digests other) {
        return new Digests(
                IntStream.range(0, GROUPS)
                        .mapToObj(group -> sums.get(group) + other.sums.get(group))
                        .toList(),
                groups(group -> unhashed.contains(group) || other.unhashed.contains(group)));
    }

    /** The groups in which the stores are equal, if these are the sums of a whole pass. */
    public Set<Integer> equalGroups() {
        return groups(group -> sums.get(group) == 0 && !unhashed.contains(group));
    }

    /** Whether most of the groups that have rows must be compared row by row, whatever their sums come to. */
    public boolean provesLittle() {
        return 2 * unhashed.size() > GROUPS - equalGroups().size();
    }

    /** Rows are grouped by their week, since writes that are made during a pass mostly fall in the latest. */
    static int groupOf(Table table, RowKey key) {
        return table.time() == null
                ? CqlValues.hash(CqlValues.pack(key.partition().values()), GROUPS)
                : groupOf(table.timeOf(key));
    }

    /** Whether all the rows of a time are in these groups. */
    static boolean areAllIn(Table table, TimeRange times, Set<Integer> groups) {
        if (groups.size() == GROUPS || table.time() == null) {
            return groups.size() == GROUPS;
        }
        return LongStream.rangeClosed(
                        Math.floorDiv(times.from(), WEEK_MILLIS), Math.floorDiv(times.to() - 1, WEEK_MILLIS))
                .allMatch(week -> groups.contains(Math.floorMod(week, GROUPS)));
    }

    private static int groupOf(long millis) {
        return Math.floorMod(Math.floorDiv(millis, WEEK_MILLIS), GROUPS);
    }

    private static Set<Integer> groups(IntPredicate test) {
        return IntStream.range(0, GROUPS).filter(test).boxed().collect(Collectors.toSet());
    }

    /** Sums up the rows of one unit. */
    static final class Builder {
        private final Table table;
        private final int sign;
        private final long[] sums = new long[GROUPS];
        private final Set<Integer> unhashed = new HashSet<>();

        Builder(Table table, boolean ofSource) {
            this.table = table;
            this.sign = ofSource ? 1 : -1;
        }

        /** Takes the timestamp after which a write time is in the future. */
        void add(StoredRow row, long future) {
            if (row.stray() != null) {
                // Its table may be of any period, and would not be scanned again for its group alone.
                addUnknown();
                return;
            }
            int group = groupOf(table, row.key());
            List<@Nullable ByteBuffer> values = new ArrayList<>(table.size());
            row.key().addTo(values);
            boolean hashable = row.keyExpiry() == null && row.damage() == null;
            for (Cell cell : row.cells()) {
                hashable &= cell == null || (cell.writeTime() <= future && neverExpires(cell));
                values.add(cell == null ? null : cell.value());
            }
            if (hashable) {
                sums[group] += sign * CqlValues.digest(CqlValues.pack(values));
            } else {
                unhashed.add(group);
            }
        }

        /** For a row that may be in any group. */
        void addUnknown() {
            unhashed.addAll(UNKNOWN.unhashed);
        }

        Digests build() {
            return new Digests(Arrays.stream(sums).boxed().toList(), unhashed);
        }

        /** Expiries are equal within a tolerance, which no hash can allow for. */
        private static boolean neverExpires(Cell cell) {
            return cell.expiry().equals(Expiry.NEVER)
                    && (cell.elements().isEmpty() || cell.elements().stream().allMatch(Builder::neverExpires));
        }
    }
}
