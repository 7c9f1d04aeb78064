package io.dateline;

import com.datastax.oss.driver.api.core.cql.Row;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * A legacy side that is not CQL, supplied as code. It stays the only writer until TARGET: Dateline reads it, and loads
 * the target from it by sync. Its methods are called on Dateline's background threads, several at once, and may block.
 *
 * @param <T> what stands for a row: an entity, or anything else that can be turned into column values
 */
public interface LegacySource<T> {

    /** The {@code from} of a lookup with no lower bound. It fits SQL's timestamps. */
    Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");

    /** The {@code to} of a lookup with no upper bound. */
    Instant LATEST = Instant.parse("9999-12-31T00:00:00Z");

    /**
     * Every row of some partitions that is dated from {@code from} up to, but not including, {@code to}. Rows may come
     * in any order, and more than were asked for do no harm, but no primary key may come twice.
     *
     * @param partitions at most 100, each a row of the partition key's columns
     */
    Collection<? extends T> find(List<Row> partitions, Instant from, Instant to);

    /** Every row once, in any order. Dateline closes the stream, and may read it from one thread after another. */
    Stream<? extends T> all();
}
