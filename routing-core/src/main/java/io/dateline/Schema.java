package io.dateline;

import com.datastax.oss.driver.api.core.type.DataType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A table's columns as the application sees them: the partition key, then the clustering key, then the rest.
 *
 * @param defaultTtl in seconds; 0 for none
 */
public record Schema(List<Column> columns, int defaultTtl) {

    /** A column, under its exact, unquoted name. */
    public record Column(String name, DataType type, Kind kind) {}

    public enum Kind {
        PARTITION_KEY,
        CLUSTERING_ASC,
        CLUSTERING_DESC,
        STATIC,
        REGULAR;

        public boolean isClustering() {
            return this == CLUSTERING_ASC || this == CLUSTERING_DESC;
        }

        public boolean isKey() {
            return this == PARTITION_KEY || isClustering();
        }
    }

    /** Moves key columns to the front, keeping their order. */
    public Schema {
        columns = columns.stream()
                .sorted(Comparator.comparing((Column column) -> !column.kind().isKey())
                        .thenComparing(column -> column.kind().isClustering()))
                .toList();
    }

    public List<Column> partitionKey() {
        return columns.stream()
                .filter(column -> column.kind() == Kind.PARTITION_KEY)
                .toList();
    }

    public List<Column> clusteringKey() {
        return columns.stream().filter(column -> column.kind().isClustering()).toList();
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }
}
