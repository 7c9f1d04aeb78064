package io.dateline;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A write. In its values a null clears the cell, and a column that is left out is not touched. A null {@code ttl}
 * means the table's default, and zero means no expiry.
 */
public sealed interface Mutation {

    /** CQL's INSERT: the values hold the whole primary key. */
    record Insert(
            Map<String, ? extends @Nullable Object> values,
            @Nullable Duration ttl) implements Mutation {
        public Insert withTtl(Duration ttl) {
            return new Insert(values, ttl);
        }
    }

    /** CQL's UPDATE: the conditions fix every primary-key column, by equality or IN. */
    record Update(
            Map<String, ? extends @Nullable Object> values,
            List<Condition> where,
            @Nullable Duration ttl) implements Mutation {
        public Update withTtl(Duration ttl) {
            return new Update(values, where, ttl);
        }
    }

    /**
     * Deletes the rows that meet the conditions: as row, range or partition tombstones where CQL can say so, and
     * otherwise by finding the rows and deleting each. No conditions means every row, which is a TRUNCATE while all are in
     * LEGACY and it is the only mutation of its call.
     */
    record Delete(List<Condition> where) implements Mutation {}

    static Insert insert(Map<String, ? extends @Nullable Object> values) {
        return new Insert(values, null);
    }

    static Update update(Map<String, ? extends @Nullable Object> values, Condition... where) {
        return new Update(values, List.of(where), null);
    }

    static Delete delete(Condition... where) {
        return new Delete(List.of(where));
    }
}
