package io.dateline.internal.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The serialized values of some key columns, in the order of the columns. A key wraps the list that it is given without
 * copying it, so that list must not change afterwards. Keys are equal if their types and their bytes are.
 */
public sealed interface Key
        permits PartitionKey, Clustering, RowKey, PhysicalPartitionKey, PhysicalPartitionKey.Suffix {

    List<ByteBuffer> values();

    default int size() {
        return values().size();
    }

    default ByteBuffer get(int index) {
        return values().get(index);
    }

    /** The total size of the values. */
    default long bytes() {
        return CqlValues.size(values());
    }

    /** Appends the values to those of a statement. */
    default void addTo(List<? super ByteBuffer> bound) {
        for (int i = 0; i < size(); i++) {
            bound.add(get(i));
        }
    }

    default ByteBuffer[] toArray() {
        ByteBuffer[] array = new ByteBuffer[size()];
        Arrays.setAll(array, this::get);
        return array;
    }
}
