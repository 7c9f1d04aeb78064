package io.dateline.internal.layout;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** The buckets of a table, and the one that each clustering key belongs in. A stored format. */
final class Buckets {
    private final List<ByteBuffer> numbers;
    private final List<DataType> types;
    private final boolean keysAreCanonical;

    Buckets(Table logical, int count) {
        this.numbers = IntStream.range(0, count).mapToObj(CqlValues::integer).toList();
        this.types = logical.schema().clusteringKey().stream()
                .map(Schema.Column::type)
                .toList();
        this.keysAreCanonical = types.stream().allMatch(CqlValues::hasOneForm);
    }

    /** Each bucket's number, serialized, in ascending order. */
    List<ByteBuffer> all() {
        return numbers;
    }

    ByteBuffer of(List<ByteBuffer> clustering) {
        List<ByteBuffer> canonical = keysAreCanonical
                ? clustering
                : IntStream.range(0, clustering.size())
                        .mapToObj(i -> CqlValues.canonical(types.get(i), clustering.get(i)))
                        .toList();
        return numbers.get(CqlValues.hash(CqlValues.pack(canonical), numbers.size()));
    }
}
