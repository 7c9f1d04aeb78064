package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.List;

/** The key of a partition of the logical table. */
public record PartitionKey(List<ByteBuffer> values) implements Key {

    /** The key of one of this partition's rows. */
    public RowKey row(Clustering clustering) {
        return new RowKey(Lists.concat(values, clustering.values()), values.size());
    }

    /** The row key that has no clustering values, and stands for the static cells or for the whole partition. */
    public RowKey asRowKey() {
        return new RowKey(values, values.size());
    }
}
