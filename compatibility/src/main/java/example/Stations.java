package example;

import java.util.List;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** Not routed. */
public interface Stations extends CassandraRepository<Station, String> {
    List<Station> findByName(String name);
}
