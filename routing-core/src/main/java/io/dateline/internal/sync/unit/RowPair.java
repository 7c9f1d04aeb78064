package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.sync.Difference;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One key in both stores. Cells are known by position, and the position after the last stands for the row itself.
 *
 * @param readAt a timestamp from just before the source was read
 */
record RowPair(
        Table table,
        Timing timing,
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

    int rowPosition() {
        return table.size() - table.keySize();
    }

    @Nullable
    Cell originalCell(int position) {
        return original == null || position == rowPosition()
                ? null
                : original.cells().get(position);
    }

    @Nullable
    Cell copiedCell(int position) {
        return copy == null || position == rowPosition() ? null : copy.cells().get(position);
    }

    BitSet differing() {
        BitSet differing = new BitSet();
        for (int position = 0; position < rowPosition(); position++) {
            if (problemAt(position) != null) {
                differing.set(position);
            }
        }
        StoredRow only = original == null ? copy : copy == null ? original : null;
        if (only != null && only.key().size() == table.keySize() && !isFading(only)) {
            differing.set(rowPosition());
        }
        return differing;
    }

    /** The first kind among positions that differ. */
    Difference.Kind kind(BitSet positions) {
        if (positions.get(rowPosition())) {
            return copy == null ? Difference.Kind.MISSING_ROW : Difference.Kind.EXTRA_ROW;
        }
        return positions.stream()
                .mapToObj(position -> requireNonNull(problemAt(position)))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /**
     * Whether no write on its way can explain a difference, given that the copy was read first. Every write reaches
     * the source first, so a cell that is old there has had no write since the copy was read, and its own has landed.
     */
    boolean isCertain(BitSet positions) {
        return positions.stream()
                .mapToObj(this::originalCell)
                .anyMatch(cell -> cell != null && cell.hasWriteTime() && cell.writeTime() < safeTime());
    }

    /** Whether a cell is stamped so far ahead that live writes would not replace it. */
    boolean isFromTheFuture(Cell cell) {
        return cell.writeTime() > readAt + timing.graceMicros();
    }

    private Difference.@Nullable Kind problemAt(int position) {
        Cell wanted = originalCell(position);
        Cell held = copiedCell(position);
        if (isFading(wanted) && isFading(held)) {
            return null;
        }
        if (wanted == null || held == null) {
            return wanted == null ? Difference.Kind.EXTRA_CELL : Difference.Kind.MISSING_CELL;
        }
        boolean blocksWrites = isFromTheFuture(held) && wanted.hasWriteTime() && held.writeTime() > wanted.writeTime();
        if (blocksWrites || !sameValue(table.column(table.keySize() + position).type(), wanted.value(), held.value())) {
            return Difference.Kind.CHANGED_CELL;
        }
        boolean comparable = wanted.expiryKnown() && held.expiryKnown();
        return comparable && Math.abs(wanted.expiry() - held.expiry()) > timing.expiryToleranceSeconds()
                ? Difference.Kind.WRONG_TTL
                : null;
    }

    /** A frozen composite keeps the bytes that it was sent, where one that is not frozen is rebuilt in order. */
    private static boolean sameValue(DataType type, ByteBuffer one, ByteBuffer other) {
        return one.equals(other)
                || (!CqlValues.partTypes(type).isEmpty()
                        && CqlValues.canonical(type, one).equals(CqlValues.canonical(type, other)));
    }

    /** What expires within the tolerance counts as gone, since it may be gone from the other store already. */
    private boolean isFading(@Nullable Cell cell) {
        return cell == null
                || (cell.expiryKnown()
                        && cell.expiry() <= TimeUnit.MICROSECONDS.toSeconds(readAt) + timing.expiryToleranceSeconds());
    }

    private boolean isFading(StoredRow row) {
        return row.cells().stream().anyMatch(Objects::nonNull)
                && row.cells().stream().allMatch(cell -> isFading(cell));
    }
}
