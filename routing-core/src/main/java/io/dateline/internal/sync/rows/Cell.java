package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.internal.model.Elements;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A value that is not null, in logical form.
 *
 * @param writeTime in microseconds, or {@link #UNKNOWN}; that of its newest element, if it has any
 * @param expiry that of its longest-lived element, if it has any
 * @param elements each as a cell {@linkplain Elements of its own}, if they differ in write time or expiry
 */
public record Cell(ByteBuffer value, long writeTime, Expiry expiry, List<Cell> elements) {
    /** Sorts before every write time. */
    public static final long UNKNOWN = Long.MIN_VALUE;

    public Cell(ByteBuffer value, long writeTime, Expiry expiry) {
        this(value, writeTime, expiry, List.of());
    }

    /** A collection or UDT that is not frozen, given at least one element. */
    static Cell ofElements(ByteBuffer value, List<Cell> elements) {
        Cell first = elements.get(0);
        long writeTime = first.writeTime;
        Expiry expiry = first.expiry;
        boolean alike = true;
        for (Cell element : elements) {
            alike &= element.writeTime == first.writeTime && element.expiry.equals(first.expiry);
            writeTime = Math.max(writeTime, element.writeTime);
            expiry = expiry.orLater(element.expiry);
        }
        return new Cell(value, writeTime, expiry, alike ? List.of() : List.copyOf(elements));
    }

    public boolean hasWriteTime() {
        return writeTime != UNKNOWN;
    }

    /** Every element of a collection or UDT as a cell, whether or not they differ. */
    public List<Cell> elements(DataType type) {
        return elements.isEmpty()
                ? Elements.of(type, value).stream()
                        .map(element -> new Cell(element, writeTime, expiry))
                        .toList()
                : elements;
    }

    Cell expiring(Expiry other) {
        return new Cell(value, writeTime, other);
    }
}
