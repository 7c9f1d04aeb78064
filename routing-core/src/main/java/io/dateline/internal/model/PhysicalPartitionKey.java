package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.List;

/** The key of a partition in a store's table: a logical partition key, and then the values that the layout adds. */
public record PhysicalPartitionKey(PartitionKey logical, Suffix suffix) implements Key {

    /** The slot and then the bucket, each only where the table has that column. */
    public record Suffix(List<ByteBuffer> values) implements Key {
        public static final Suffix NONE = new Suffix(List.of());
    }

    /** Takes the values of a physical table's partition key columns. */
    public static PhysicalPartitionKey of(Table table, List<ByteBuffer> values) {
        int split = table.partitionSize();
        return new PhysicalPartitionKey(
                new PartitionKey(values.subList(0, split)), new Suffix(values.subList(split, values.size())));
    }

    /** Makes a new list. The other methods read the two parts in place. */
    @Override
    public List<ByteBuffer> values() {
        return Lists.concat(logical.values(), suffix.values());
    }

    @Override
    public int size() {
        return logical.size() + suffix.size();
    }

    @Override
    public ByteBuffer get(int index) {
        return index < logical.size() ? logical.get(index) : suffix.get(index - logical.size());
    }

    @Override
    public long bytes() {
        return logical.bytes() + suffix.bytes();
    }
}
