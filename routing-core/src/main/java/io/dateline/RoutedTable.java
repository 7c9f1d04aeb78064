package io.dateline;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One logical table. A read returns what one plain table holding all the rows would, or fails as a whole.
 * Thread-safe.
 *
 * <p>Blocking methods must not be called on a driver thread. Futures complete on Dateline's own threads, and
 * cancelling a read's future cancels its requests.
 */
public interface RoutedTable {

    TableSpec spec();

    Schema schema();

    /** The phases that any of its rows are in, as this instance last saw the routes. */
    Set<Phase> phases();

    List<Row> list(Query query);

    CompletableFuture<List<Row>> listAsync(Query query);

    /** Holds only the pages in flight. Close the stream to cancel them if you stop before its end. */
    Stream<Row> stream(Query query);

    /** Reads one page, whose size is the query's limit. */
    Page<Row> page(Query query);

    CompletableFuture<Page<Row>> pageAsync(Query query);

    /** Describes the stores, tables and buckets that the query would read now, without its values. */
    String explain(Query query);

    default void write(Mutation mutation) {
        write(List.of(mutation));
    }

    /**
     * Applies the mutations as if in order, but not atomically. All are checked before any is sent.
     *
     * @throws InvalidRequestException if one is malformed, too large, or dated outside the tables
     * @throws StoreException if a store failed; any of them may have been applied
     */
    default void write(List<? extends Mutation> mutations) {
        write(mutations, null);
    }

    /** Writes at this consistency level; null for each store's own. */
    void write(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency);

    default CompletableFuture<Void> writeAsync(List<? extends Mutation> mutations) {
        return writeAsync(mutations, null);
    }

    CompletableFuture<Void> writeAsync(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency);
}
