package io.dateline.benchmarks.app;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.data.cassandra.repository.MapIdCassandraRepository;
import org.springframework.data.repository.NoRepositoryBean;

/** The methods that both repositories have. */
@NoRepositoryBean
public interface Finders<T> extends MapIdCassandraRepository<T> {

    Optional<T> findByAccountAndAt(long account, Instant at);

    List<T> findTop100ByAccountAndAtBeforeOrderByAtDesc(long account, Instant now);

    List<T> findByAccountAndAtGreaterThanEqual(long account, Instant from);

    List<T> findByAccountInAndAtGreaterThanEqualAndAtLessThan(List<Long> accounts, Instant from, Instant to);

    Stream<T> streamByAccountIn(List<Long> accounts);
}
