package io.dateline.benchmarks.app;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.data.cassandra.repository.AllowFiltering;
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

    Optional<T> findFirstByAccountOrderByAtDesc(long account);

    boolean existsByAccount(long account);

    List<T> findByAccount(long account);

    long countByAccount(long account);

    @AllowFiltering
    List<T> findByAccountAndSpeedGreaterThan(long account, double speed);

    void deleteByAccount(long account);
}
