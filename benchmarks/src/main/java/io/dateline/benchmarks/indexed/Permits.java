package io.dateline.benchmarks.indexed;

import io.dateline.spring.DateRouted;
import java.util.List;
import org.springframework.data.cassandra.repository.MapIdCassandraRepository;

/** A baseline makes it by hand over the driver's own session, where the annotation has no effect. */
@DateRouted(time = "at", account = "account")
public interface Permits extends MapIdCassandraRepository<Permit> {

    List<Permit> findByPlate(String plate);

    List<Permit> findByHolder(String holder);
}
