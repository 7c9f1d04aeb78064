package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * A partition key followed by clustering values, so that a value's index is its column's number. A row has a value for
 * every clustering column. The static cells of a partition have none, and a range has those that all its rows share.
 *
 * @param partitionSize how many of the values belong to the partition key
 */
public record RowKey(List<ByteBuffer> values, int partitionSize) implements Key {

    public static RowKey of(Table table, List<ByteBuffer> values) {
        return new RowKey(values, table.partitionSize());
    }

    public PartitionKey partition() {
        return new PartitionKey(values.subList(0, partitionSize));
    }

    public Clustering clustering() {
        return new Clustering(values.subList(partitionSize, values.size()));
    }

    /** Whether it has a value for every column of the primary key. */
    public boolean isRow(Table table) {
        return values.size() == table.keySize();
    }

    /** One form for all the keys that CQL holds equal, such as 1.0 and 1.00. */
    public RowKey canonical(Table table) {
        return new RowKey(table.canonical(0, values), partitionSize);
    }
}
