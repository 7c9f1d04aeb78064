package io.dateline.sample;

import java.util.List;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.domain.Limit;
import org.springframework.data.repository.Repository;

/** It needs no annotation: a view is routed with its table. */
public interface SpeedRepository extends Repository<Speed, MapId> {

    List<Speed> findByAccountAndVehicle(String account, String vehicle, Limit limit);
}
