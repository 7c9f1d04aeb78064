package io.dateline.sample;

import io.dateline.Split;
import io.dateline.spring.DateRouted;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Range;

// region repository
/** The annotation is all that changed: the target holds a table for each month, with four buckets for each vehicle. */
@DateRouted(time = "recordedAt", account = "account", split = Split.MONTH, buckets = 4)
public interface PositionRepository extends CassandraRepository<Position, MapId> {

    List<Position> findByAccountAndVehicleAndRecordedAtBetween(
            String account, String vehicle, Range<Instant> times, Limit limit);
    // endregion

    List<Position> findByDriver(String driver);

    // region repository
    Optional<Position> findFirstByAccountAndVehicleOrderByRecordedAtDesc(String account, String vehicle);
}
// endregion
