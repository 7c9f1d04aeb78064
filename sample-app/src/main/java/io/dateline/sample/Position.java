package io.dateline.sample;

import static org.springframework.data.cassandra.core.cql.PrimaryKeyType.PARTITIONED;

import io.dateline.spring.CompressedJson;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.cql.Ordering;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

/**
 * Where a vehicle was.
 *
 * @param speed in km/h
 * @param driver has a secondary index
 * @param telemetry JSON text in legacy, and a zstd blob in the target
 */
@Table("position")
public record Position(
        @PrimaryKeyColumn(ordinal = 0, type = PARTITIONED) String account,
        @PrimaryKeyColumn(ordinal = 1, type = PARTITIONED) String vehicle,

        @PrimaryKeyColumn(name = "recorded_at", ordinal = 2, ordering = Ordering.DESCENDING)
        Instant recordedAt,

        double latitude,
        double longitude,
        int speed,
        @Nullable String driver,
        @CompressedJson(versioned = false) @Nullable Telemetry telemetry) {

    public record Telemetry(String firmware, Map<String, Double> sensors) {}
}
