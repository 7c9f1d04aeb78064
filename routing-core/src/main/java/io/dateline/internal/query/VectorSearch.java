package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.type.CustomType;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Query;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Map;

/** A search for the rows whose vectors, in an indexed column, are most like one. */
public record VectorSearch(int column, ByteBuffer vector, Index index) {

    /** Refuses a query that asks for more than such a search can give. */
    static VectorSearch of(Table table, Query query, Query.Nearest nearest) {
        int column = table.indexOf(nearest.column());
        Index index = table.index(column, Condition.Operator.IN);
        if (index == null || !(table.column(column).type() instanceof CustomType)) {
            throw new InvalidRequestException(
                    "Table %s: a vector search needs a vector column with an index, and %s is none."
                            .formatted(table.name(), nearest.column()),
                    new SchemaMismatch(Role.LEGACY));
        } else if (query.limit().isEmpty()) {
            throw new InvalidRequestException(table.name(), "a vector search needs a limit.");
        } else if (query.isAggregation()
                || !query.orders().isEmpty()
                || query.perPartitionLimit().isPresent()
                || query.cursor().isPresent()) {
            throw new InvalidRequestException(
                    table.name(),
                    "a vector search takes no other order, no aggregate, no per partition limit and no cursor.");
        }
        return new VectorSearch(column, table.encode(column, nearest.vector()), index);
    }

    /** The most alike first, by the index's own measure, so that the rows of several tables can be merged. */
    Ordering.Key order(Table table) {
        Map<ByteBuffer, Double> scores = Collections.synchronizedMap(new IdentityHashMap<>());
        return new Ordering.Key(
                column,
                table.column(column).type(),
                Comparator.comparingDouble(value -> scores.computeIfAbsent(value, this::likeness)),
                true,
                false);
    }

    private double likeness(ByteBuffer other) {
        FloatBuffer ours = vector.asFloatBuffer();
        FloatBuffer theirs = other.asFloatBuffer();
        double product = 0;
        double square = 0;
        double distance = 0;
        while (ours.hasRemaining() && theirs.hasRemaining()) {
            double a = ours.get();
            double b = theirs.get();
            product += a * b;
            square += b * b;
            distance += (a - b) * (a - b);
        }
        // The length of the given vector is the same for every row, so it does not change their order.
        return switch (index.similarity()) {
            case "euclidean" -> -distance;
            case "dot_product" -> product;
            default -> square == 0 ? Double.NEGATIVE_INFINITY : product / Math.sqrt(square);
        };
    }
}
