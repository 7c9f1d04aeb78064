package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RowKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as one store holds it. The static columns of a partition are a row of their own, whose key is the partition
 * key, so that they are compared and copied once.
 *
 * @param cells one for each column after the key
 * @param keyExpiry when the row goes, if its key may outlive its cells; null if it is known not to
 * @param stray where the row lies, if that is not where its key belongs
 * @param damage why the row cannot be read whole. A cell that could not be decoded holds its stored bytes
 */
public record StoredRow(
        RowKey key,
        List<@Nullable Cell> cells,
        @Nullable Expiry keyExpiry,
        @Nullable Place stray,
        @Nullable String damage) {

    /** A physical partition. */
    public record Place(PhysicalTable table, PhysicalPartitionKey partition) {}

    /** When the last of its key and cells goes. */
    public Expiry expiry() {
        return keyExpiry == null ? requireNonNull(lastOf(cells)) : keyExpiry;
    }

    /** Whether it has a cell that never expires, which hides how long its key would last alone. */
    public boolean isKeptByACell() {
        return keyExpiry == null && expiry().isPermanent();
    }

    /** Whether the expiry of its key or of some cell has this basis. */
    public boolean has(Expiry.Basis basis) {
        for (Cell cell : cells) {
            if (cell != null && cell.expiry().basis() == basis) {
                return true;
            }
        }
        return keyExpiry != null && keyExpiry.basis() == basis;
    }

    /** The expiry of the longest-lived of some cells; null if all are null. */
    static @Nullable Expiry lastOf(List<@Nullable Cell> cells) {
        Expiry last = null;
        for (Cell cell : cells) {
            if (cell != null) {
                last = last == null ? cell.expiry() : last.orLater(cell.expiry());
            }
        }
        return last;
    }

    StoredRow with(List<@Nullable Cell> newCells, @Nullable Expiry newKeyExpiry) {
        return new StoredRow(key, newCells, newKeyExpiry, stray, damage);
    }

    public long bytes() {
        long bytes = key.bytes();
        for (Cell cell : cells) {
            bytes += cell == null ? 0 : cell.value().remaining();
        }
        return bytes;
    }
}
