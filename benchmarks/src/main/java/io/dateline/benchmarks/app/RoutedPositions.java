package io.dateline.benchmarks.app;

import io.dateline.Split;
import io.dateline.spring.DateRouted;
import io.dateline.spring.RoutedRepository;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.repository.Query;

@DateRouted(time = "at", account = "account", split = Split.MONTH, buckets = 10)
public interface RoutedPositions extends Finders<Position>, RoutedRepository<Position, MapId> {

    @Query("SELECT avg(speed) FROM position WHERE account = ?0")
    double averageSpeed(long account);
}
