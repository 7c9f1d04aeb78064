package io.dateline.benchmarks.app;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.springframework.data.cassandra.core.cql.Ordering;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;

@Table("position")
public record Position(
        @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED) long account,
        @PrimaryKeyColumn(ordering = Ordering.DESCENDING) Instant at,
        String vehicle,
        double lat,
        double lon,
        double speed) {

    public static final String COLUMNS = "(account bigint, at timestamp, vehicle text, lat double, lon double, "
            + "speed double, PRIMARY KEY (account, at)) WITH CLUSTERING ORDER BY (at DESC)";

    public Position inAccount(long other) {
        return new Position(other, at, vehicle, lat, lon, speed);
    }

    /** Positions at even intervals. Speeds are binary fractions, so that every way of adding them agrees. */
    public static List<Position> spread(long account, Instant from, Instant to, int count) {
        Random random = new Random(account);
        long step = Duration.between(from, to).toMillis() / count;
        return IntStream.range(0, count)
                .mapToObj(i -> new Position(
                        account,
                        from.plusMillis(i * step),
                        "van-" + random.nextInt(50),
                        52 + random.nextDouble(),
                        13 + random.nextDouble(),
                        random.nextInt(520) / 4.0))
                .toList();
    }
}
