package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.List;

/** The values of a row's clustering columns, or of the first few of them. */
public record Clustering(List<ByteBuffer> values) implements Key {
    public static final Clustering NONE = new Clustering(List.of());

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** The first {@code length} values. */
    public Clustering prefix(int length) {
        return new Clustering(values.subList(0, length));
    }

    /** One form for all the keys that CQL holds equal, such as 1.0 and 1.00. */
    public Clustering canonical(Table table) {
        return new Clustering(table.canonical(table.partitionSize(), values));
    }
}
