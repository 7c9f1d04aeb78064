package io.dateline.spring;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Page;
import io.dateline.Query;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.repository.NoRepositoryBean;

/**
 * A {@link DateRouted} repository that also takes query objects. Queries name the entity's properties, and hold values
 * of the properties' types. One that does not fix the partition key scans the table.
 *
 * <p>A {@code type} is an interface or class whose properties are named like the entity's or the query's fields
 * ({@code avgSpeed} matches {@code avg(speed)}), the type of a single selected field, {@link Row} or {@link Map}.
 */
@NoRepositoryBean
public interface RoutedRepository<T, ID> extends CassandraRepository<T, ID> {

    List<T> find(Query query);

    <R> List<R> find(Query query, Class<R> type);

    CompletableFuture<List<T>> findAsync(Query query);

    <R> CompletableFuture<List<R>> findAsync(Query query, Class<R> type);

    /** Holds only the pages in flight. Close the stream to cancel them if you stop before its end. */
    Stream<T> stream(Query query);

    <R> Stream<R> stream(Query query, Class<R> type);

    /** Reads one page, whose size is the query's limit. Pass its cursor to {@link Query#after} for the next. */
    Page<T> page(Query query);

    <R> Page<R> page(Query query, Class<R> type);

    CompletableFuture<Page<T>> pageAsync(Query query);

    /** A row for each group, with the query's fields under their names. */
    List<Row> aggregate(Query query);

    /** The number of rows that meet all the conditions. */
    long countWhere(Condition... conditions);

    /** Describes the stores, tables and buckets that the query would read now. */
    String explain(Query query);

    /** Saves a row that expires after {@code ttl}. Zero means never, whatever the table's default. */
    <S extends T> S save(S entity, Duration ttl);

    <S extends T> List<S> saveAll(Iterable<S> entities, Duration ttl);

    <S extends T> CompletableFuture<List<S>> saveAllAsync(Iterable<S> entities);

    /** Deletes the rows that meet all the conditions. */
    void deleteWhere(Condition first, Condition... more);
}
