package io.dateline.sample;

import static org.springframework.data.cassandra.core.cql.PrimaryKeyType.PARTITIONED;

import java.time.Instant;
import org.springframework.data.cassandra.core.cql.Ordering;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

/** A {@link Position} in the materialized view that has each vehicle's fastest first. */
@Table("position_by_speed")
public record Speed(
        @PrimaryKeyColumn(ordinal = 0, type = PARTITIONED) String account,
        @PrimaryKeyColumn(ordinal = 1, type = PARTITIONED) String vehicle,

        @PrimaryKeyColumn(ordinal = 2, ordering = Ordering.DESCENDING)
        int speed,

        @PrimaryKeyColumn(name = "recorded_at", ordinal = 3, ordering = Ordering.DESCENDING)
        Instant recordedAt,

        double latitude,
        double longitude) {}
