package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.sync.Difference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One key in both stores. Cells are known by position, and the position after the last stands for the row's key.
 *
 * @param source the store that has the original
 * @param readAt a timestamp from just before the source was read
 */
record RowPair(
        Table table,
        Timing timing,
        Role source,
        @Nullable StoredRow original,
        @Nullable StoredRow copy,
        long readAt) {

    /**
     * A timestamp that is older than any write still on its way, and so can hide none. Whatever is older still was in
     * the source when it was read.
     */
    long safeTime() {
        return readAt - timing.graceMicros();
    }

    int keyPosition() {
        return table.size() - table.keySize();
    }

    @Nullable
    Cell originalCell(int position) {
        return original == null || position == keyPosition()
                ? null
                : original.cells().get(position);
    }

    @Nullable
    Cell copiedCell(int position) {
        return copy == null || position == keyPosition() ? null : copy.cells().get(position);
    }

    /** The positions that are not known to be equal. */
    BitSet differing() {
        BitSet differing = new BitSet();
        for (int position = 0; position <= keyPosition(); position++) {
            if (problemAt(position) != null) {
                differing.set(position);
            }
        }
        return differing;
    }

    /** Whether some position differs for another reason than a lifetime that has not been looked for. */
    boolean differsInWhatIsKnown() {
        return !withKnownProblem(differing()).isEmpty();
    }

    /** Those of the differing positions that are not only unknown. */
    BitSet withKnownProblem(BitSet positions) {
        BitSet known = new BitSet();
        positions.stream()
                .filter(position -> problemAt(position) != Difference.Kind.UNKNOWN_LIFETIME)
                .forEach(known::set);
        return known;
    }

    /** Those of the differing positions for which it is known what to write. */
    BitSet repairable(BitSet positions) {
        BitSet repairable = withKnownProblem(positions);
        positions.stream().forEach(position -> {
            Cell cell = originalCell(position);
            boolean unsteady = cell == null
                    ? position == keyPosition()
                            && original != null
                            && !original.expiry().isKnown()
                    : !cell.expiry().isKnown();
            if (unsteady || problemAt(position) == Difference.Kind.UNSETTLED) {
                repairable.clear(position);
            }
        });
        return repairable;
    }

    /** The first kind among positions that differ. */
    Difference.Kind kind(BitSet positions) {
        return positions.stream()
                .mapToObj(position -> requireNonNull(problemAt(position)))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /**
     * Whether no write on its way can explain a difference, given that the copy was read first. Every write reaches
     * legacy first, so a cell that is old there has had no write since the copy was read, and its own has landed. Where
     * the target is the source, legacy's cell must be old too. Removing an element leaves no time to go by.
     */
    boolean isCertain(BitSet positions) {
        return positions.stream()
                .anyMatch(position -> isOld(originalCell(position))
                        && (source == Role.LEGACY || isOld(copiedCell(position)))
                        && !CqlValues.isMultiCell(typeAt(position)));
    }

    /** Whether the row is known to be absent from both stores, or to end in both at once whatever is still on its way. */
    boolean keysEndTogether() {
        if (original == null || copy == null) {
            return original == null && copy == null;
        }
        return copy.expiry().basis() == Expiry.Basis.READ
                && !copy.isKeptByACell()
                && expiryProblem(original.expiry(), copy.expiry()) == null;
    }

    /** Whether the original is a row whose end is known, and which no cell keeps for good. */
    boolean showsKey() {
        return original != null
                && original.key().isRow(table)
                && original.expiry().isKnown()
                && !original.isKeptByACell();
    }

    private boolean isOld(@Nullable Cell cell) {
        return cell != null && cell.hasWriteTime() && cell.writeTime() < safeTime();
    }

    private Difference.@Nullable Kind problemAt(int position) {
        if (position == keyPosition()) {
            return keyProblem();
        }
        Cell wanted = originalCell(position);
        Cell held = copiedCell(position);
        if (isFading(wanted) && isFading(held)) {
            return null;
        }
        if (wanted == null || held == null) {
            return wanted == null ? Difference.Kind.EXTRA_CELL : Difference.Kind.MISSING_CELL;
        }
        // Live writes would not replace a cell that is stamped so far ahead.
        if (held.writeTime() > readAt + timing.graceMicros()
                && wanted.hasWriteTime()
                && held.writeTime() > wanted.writeTime()) {
            return Difference.Kind.CHANGED_CELL;
        }
        DataType type = typeAt(position);
        return wanted.elements().isEmpty() && held.elements().isEmpty()
                ? problem(type, wanted, held)
                : elementsProblem(type, inOrder(type, wanted), inOrder(type, held));
    }

    private Difference.@Nullable Kind keyProblem() {
        if (original != null && copy != null) {
            boolean goesWithCells = original.keyExpiry() == null && copy.keyExpiry() == null;
            return goesWithCells || (isFading(original.expiry()) && isFading(copy.expiry()))
                    ? null
                    : expiryProblem(original.expiry(), copy.expiry());
        }
        StoredRow only = original == null ? copy : original;
        if (only == null || !only.key().isRow(table) || isFading(only.expiry())) {
            return null;
        }
        return copy == null ? Difference.Kind.MISSING_ROW : Difference.Kind.EXTRA_ROW;
    }

    private Difference.@Nullable Kind problem(DataType type, Cell wanted, Cell held) {
        return sameValue(type, wanted.value(), held.value())
                ? expiryProblem(wanted.expiry(), held.expiry())
                : Difference.Kind.CHANGED_CELL;
    }

    /** Pairs the elements off in order, passing over one that has no partner only if it is about to expire. */
    private Difference.@Nullable Kind elementsProblem(DataType type, Deque<Cell> wanted, Deque<Cell> held) {
        while (!wanted.isEmpty() || !held.isEmpty()) {
            Difference.Kind problem = wanted.isEmpty() || held.isEmpty()
                    ? Difference.Kind.CHANGED_CELL
                    : problem(type, wanted.getFirst(), held.getFirst());
            if (problem == null) {
                wanted.removeFirst();
                held.removeFirst();
            } else if (!wanted.isEmpty() && isFading(wanted.getFirst())) {
                wanted.removeFirst();
            } else if (!held.isEmpty() && isFading(held.getFirst())) {
                held.removeFirst();
            } else {
                return problem;
            }
        }
        return null;
    }

    /**
     * A statement says whether the original expires, but not exactly when. A copy that cannot tell was written with the
     * original's expiry, and the statement accepts that.
     */
    private Difference.@Nullable Kind expiryProblem(Expiry wanted, Expiry held) {
        if (!wanted.isKnown() || !held.isKnown()) {
            boolean unsteady = wanted.basis() == Expiry.Basis.UNSTEADY || held.basis() == Expiry.Basis.UNSTEADY;
            return unsteady ? Difference.Kind.UNSETTLED : Difference.Kind.UNKNOWN_LIFETIME;
        }
        boolean agree = held.basis() == Expiry.Basis.STATED
                || (wanted.basis() == Expiry.Basis.STATED
                        ? wanted.isPermanent() == held.isPermanent()
                        : Math.abs(wanted.second() - held.second()) <= timing.expiryToleranceSeconds());
        return agree ? null : Difference.Kind.WRONG_TTL;
    }

    private DataType typeAt(int position) {
        return table.column(table.keySize() + position).type();
    }

    /** A frozen set or map keeps the order that it was sent in, and a UDT's fields have each store's own. */
    private static Deque<Cell> inOrder(DataType type, Cell cell) {
        List<Cell> elements = new ArrayList<>(cell.elements(type));
        if (!(type instanceof ListType)) {
            elements.sort(Comparator.comparing(Cell::value, CqlOrder.of(type)));
        }
        return new ArrayDeque<>(elements);
    }

    /** A frozen composite keeps the bytes that it was sent, where one that is not frozen is rebuilt in order. */
    private static boolean sameValue(DataType type, ByteBuffer one, ByteBuffer other) {
        return one.equals(other)
                || (!CqlValues.partTypes(type).isEmpty()
                        && CqlValues.canonical(type, one).equals(CqlValues.canonical(type, other)));
    }

    private boolean isFading(@Nullable Cell cell) {
        return cell == null || isFading(cell.expiry());
    }

    /** What expires within the tolerance counts as gone, since it may be gone from the other store already. */
    private boolean isFading(Expiry expiry) {
        return expiry.second() <= TimeUnit.MICROSECONDS.toSeconds(readAt) + timing.expiryToleranceSeconds();
    }
}
