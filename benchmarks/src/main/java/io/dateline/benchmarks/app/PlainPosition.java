package io.dateline.benchmarks.app;

import java.time.Instant;
import org.springframework.data.cassandra.core.cql.Ordering;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

@Table("plain")
public record PlainPosition(
        @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED) long account,
        @PrimaryKeyColumn(ordering = Ordering.DESCENDING) Instant at,
        String vehicle,
        double lat,
        double lon,
        double speed) {

    public static PlainPosition of(Position p) {
        return new PlainPosition(p.account(), p.at(), p.vehicle(), p.lat(), p.lon(), p.speed());
    }

    public Position toPosition() {
        return new Position(account, at, vehicle, lat, lon, speed);
    }
}
