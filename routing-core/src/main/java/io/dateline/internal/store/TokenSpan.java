package io.dateline.internal.store;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The partitions whose serialized token is in {@code (after, upTo]}. A null end is unbounded. */
public record TokenSpan(
        @Nullable ByteBuffer after, @Nullable ByteBuffer upTo) {

    public static final TokenSpan ALL = new TokenSpan(null, null);

    /** The CQL conditions for a table with these partition-key columns, whose values are added to {@code values}. */
    public List<String> conditions(List<String> partitionCql, List<@Nullable ByteBuffer> values) {
        String token = "token(" + String.join(", ", partitionCql) + ")";
        List<String> conditions = new ArrayList<>();
        if (after != null) {
            conditions.add(token + " > ?");
            values.add(after);
        }
        if (upTo != null) {
            conditions.add(token + " <= ?");
            values.add(upTo);
        }
        return conditions;
    }
}
