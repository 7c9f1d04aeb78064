package io.dateline.internal.sync.rows;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as one store holds it. The static columns of a partition are a row of their own, whose key is the partition
 * key, so that they are compared and copied once.
 *
 * @param cells one for each column after the key
 * @param stray where the row lies, if that is not where its key belongs
 * @param damage why a cell could not be decoded; that cell then holds its stored bytes
 */
public record StoredRow(
        List<ByteBuffer> key,
        List<@Nullable Cell> cells,
        @Nullable Place stray,
        @Nullable String damage) {

    /** A physical partition. */
    public record Place(PhysicalTable table, List<ByteBuffer> partition) {}

    public long bytes() {
        long bytes = CqlValues.size(key);
        for (Cell cell : cells) {
            bytes += cell == null ? 0 : cell.value().remaining();
        }
        return bytes;
    }
}
