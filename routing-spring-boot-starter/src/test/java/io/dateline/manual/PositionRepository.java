package io.dateline.manual;

import io.dateline.Split;
import io.dateline.spring.DateRouted;
import java.util.List;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.repository.CassandraRepository;

// region repository
@DateRouted(time = "recordedAt", account = "accountId", split = Split.MONTH, buckets = 10)
interface PositionRepository extends CassandraRepository<Position, MapId> {
    List<Position> findTop100ByAccountIdAndVehicleIdOrderByRecordedAtDesc(long account, String vehicle);
}
// endregion
