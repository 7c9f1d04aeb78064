package example;

import java.util.List;
import org.springframework.data.cassandra.repository.MapIdCassandraRepository;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;

public interface Readings extends MapIdCassandraRepository<Reading> {
    List<Reading> findByCity(String city);

    Slice<Reading> findByCity(String city, Pageable page);
}
