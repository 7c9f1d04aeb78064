package io.dateline.internal.sync.unit;

import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.sync.Difference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Why a row cannot be copied faithfully, or compared with its copy. Such a row holds the gate.
 *
 * @param detail the reason and the remedy. Only that of a damaged row names its key
 */
public record Obstacle(Difference.Kind kind, String detail) {
    /** For a row whose lifetimes have been looked for; null if nothing stands in the way of its copy. */
    public static @Nullable Obstacle of(
            Table table, StoredRow row, Destination destination, Timing timing, long readAt) {
        if (row.stray() != null) {
            return misplaced(row.stray());
        }
        if (row.damage() != null) {
            return new Obstacle(Difference.Kind.REFUSED, row.damage());
        }
        if (hidesFutureDeletes(table, row, readAt + timing.graceMicros())) {
            return new Obstacle(
                    Difference.Kind.REFUSED,
                    "It has a write time in the future, as from a clock that is ahead or a timestamp in nanoseconds. That "
                            + "write may have left deletes, which cannot be read or copied and which hide later writes. "
                            + "Wait until that time has passed, or write the row under another key and delete this one "
                            + "USING a greater TIMESTAMP.");
        }
        if (row.has(Expiry.Basis.UNKNOWN)) {
            return unknownLifetime(destination.role().other());
        }
        for (int column = table.keySize(); column < table.size(); column++) {
            Cell cell = row.cells().get(column - table.keySize());
            if (cell != null && expiresInParts(cell, timing) && !destination.keepsElements(row.key(), column)) {
                return new Obstacle(
                        Difference.Kind.REFUSED,
                        ("The elements of %s expire at different times, but its table in the %s store has the column "
                                        + "frozen. Wait until they have expired, or save the column whole with one TTL.")
                                .formatted(table.column(column).name(), destination.role()));
            }
        }
        return null;
    }

    static Obstacle misplaced(StoredRow.Place place) {
        return new Obstacle(
                Difference.Kind.MISPLACED_ROW, "It is in %s, but not where its key belongs.".formatted(place.table()));
    }

    public static Obstacle unknownLifetime(Role store) {
        return new Obstacle(
                Difference.Kind.UNKNOWN_LIFETIME,
                ("The %s store cannot tell when its key, or an element of a collection or UDT, expires. That takes "
                                + "Cassandra 4.0 or later on protocol v5, with read repair and ALLOW FILTERING enabled. Start "
                                + "the job again and state the lifetime: 'cells' if they expire with the row's other cells, "
                                + "'none' if they never do, the longest TTL that they have, or both, as in 'cells or none'.")
                        .formatted(store));
    }

    /** A write leaves a tombstone for each null, and for each collection that it replaces. Nor can its key's time be read. */
    private static boolean hidesFutureDeletes(Table table, StoredRow row, long future) {
        boolean ahead = false;
        for (Cell cell : row.cells()) {
            ahead |= cell != null && cell.writeTime() > future;
        }
        if (!ahead) {
            return false;
        }
        Schema.Kind own = row.key().isRow(table) ? Schema.Kind.REGULAR : Schema.Kind.STATIC;
        return row.keyExpiry() != null
                || IntStream.range(table.keySize(), table.size())
                        .filter(column -> table.column(column).kind() == own)
                        .anyMatch(column -> row.cells().get(column - table.keySize()) == null
                                || CqlValues.isMultiCell(table.column(column).type()));
    }

    private static boolean expiresInParts(Cell cell, Timing timing) {
        for (Cell element : cell.elements()) {
            if (cell.expiry().second() - element.expiry().second() > timing.expiryToleranceSeconds()) {
                return true;
            }
        }
        return false;
    }
}
