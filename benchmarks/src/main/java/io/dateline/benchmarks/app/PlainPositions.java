package io.dateline.benchmarks.app;

import org.springframework.data.cassandra.repository.Query;

public interface PlainPositions extends Finders<PlainPosition> {

    @Query("SELECT avg(speed) FROM plain WHERE account = ?0")
    double averageSpeed(long account);
}
