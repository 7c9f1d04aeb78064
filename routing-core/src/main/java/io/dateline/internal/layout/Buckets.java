package io.dateline.internal.layout;

import io.dateline.Schema;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** The buckets of a table, and the one that each clustering key belongs in. A stored format. */
final class Buckets {
    private final List<ByteBuffer> numbers;
    private final Table logical;
    private final boolean keysAreCanonical;

    Buckets(Table logical, int count) {
        this.numbers = IntStream.range(0, count).mapToObj(CqlValues::integer).toList();
        this.logical = logical;
        this.keysAreCanonical = logical.schema().clusteringKey().stream()
                .map(Schema.Column::type)
                .allMatch(CqlValues::hasOneForm);
    }

    /** Each bucket's number, serialized, in ascending order. */
    List<ByteBuffer> all() {
        return numbers;
    }

    /** The number of a row's bucket. */
    int of(Clustering clustering) {
        Clustering canonical = keysAreCanonical ? clustering : clustering.canonical(logical);
        return CqlValues.hash(CqlValues.pack(canonical.values()), numbers.size());
    }
}
