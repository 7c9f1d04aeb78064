package example;

import io.dateline.Split;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Window;

import io.dateline.spring.DateRouted;
import io.dateline.spring.RoutedRepository;
import org.springframework.data.cassandra.repository.Query;

@DateRouted(time = "day", account = "city", split = Split.MONTH, buckets = 2)
public interface Readings extends RoutedRepository<Reading, MapId>, Describing {

    interface Degrees {
        int getDegrees();
    }

    record Dated(LocalDate day, int degrees) {}

    List<Reading> findByCity(String city);

    Slice<Reading> findByCity(String city, Pageable page);

    Window<Reading> findByCity(String city, ScrollPosition position, Limit limit);

    <T> List<T> findTop1ByCityOrderByDayDesc(String city, Class<T> type);

    CompletableFuture<Long> countByCity(String city, QueryOptions options);

    @Query("SELECT avg(degrees) FROM reading WHERE city = :#{#city.strip()} AND day >= :from")
    double average(String city, LocalDate from);

    /** Dateline leaves an INSERT to Spring Data, which sends it to the routed session. */
    @Query("INSERT INTO reading (city, day, degrees) VALUES (?0, ?1, ?2)")
    void note(String city, LocalDate day, int degrees);

    void deleteByCity(String city);
}
