package io.dateline;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable description of a read. Its parts apply in this order, whatever order they were given in: where, per
 * partition limit, group by, having, order by, after, offset, limit. Methods that take several values add to those
 * given before.
 *
 * <p>A query that does not fix every partition-key column by equality or IN scans the whole table, unless an
 * index answers one of its conditions.
 */
public final class Query {
    private static final Query ALL = new Query(new Parts());

    private final Parts parts;

    /** A search for the rows whose vectors are most like one. */
    public record Nearest(String column, Object vector) {
        /** Leaves the vector out, so that it is safe to log. */
        @Override
        public String toString() {
            return "nearest by " + column;
        }
    }

    private Query(Parts parts) {
        this.parts = parts;
    }

    /** Every row and column. */
    public static Query all() {
        return ALL;
    }

    /** The rows that meet all the conditions. */
    public static Query where(Condition... conditions) {
        return ALL.and(conditions);
    }

    public Query and(Condition... conditions) {
        return with(next -> next.conditions = concat(parts.conditions, conditions));
    }

    /** Returns these fields in place of all columns. With an aggregate among them, the result is a row per group. */
    public Query select(Field... fields) {
        return with(next -> next.fields = concat(parts.fields, fields));
    }

    public Query select(String... columns) {
        return select(columns(columns));
    }

    /** Groups by columns and windows. Any that is not selected is added to the result, after those that are. */
    public Query groupBy(Field... keys) {
        return with(next -> next.groups = concat(parts.groups, keys));
    }

    public Query groupBy(String... columns) {
        return groupBy(columns(columns));
    }

    /** Keeps the groups whose fields, by {@linkplain Field#name name}, meet all the conditions. */
    public Query having(Condition... conditions) {
        return with(next -> next.having = concat(parts.having, conditions));
    }

    /**
     * Sorts by columns or field names. Ties, and everything without an order, come in key order: partition key, then
     * clustering order. A scan without an order has none.
     */
    public Query orderBy(Order... orders) {
        return with(next -> next.orders = concat(parts.orders, orders));
    }

    /**
     * Orders the rows by their likeness to a vector, as CQL's {@code ANN OF} does. It needs an index on the column and a
     * limit, and takes no other order, no groups and no cursor.
     */
    public Query nearestTo(String column, Object vector) {
        return with(next -> next.nearest = new Nearest(column, vector));
    }

    /** Leaves out the rows that only an index's own way of comparing would find, such as those in another letter case. */
    public Query exactly() {
        return with(next -> next.exact = true);
    }

    public Query limit(int rows) {
        return with(next -> next.limit = atLeast(0, rows, "limit"));
    }

    /** Skips rows, at the cost of reading them. {@link #after} does not have that cost. */
    public Query offset(long rows) {
        return with(next -> next.offset = atLeast(0, rows, "offset"));
    }

    /** Keeps the first rows of each partition or, as in CQL, its first groups when grouping by the partition key. */
    public Query perPartitionLimit(int rows) {
        return with(next -> next.perPartitionLimit = atLeast(1, rows, "per partition limit"));
    }

    /** Continues after a cursor from a {@link Page} of this query. Null or blank starts at the beginning. */
    public Query after(@Nullable String cursor) {
        return with(next -> next.cursor = cursor == null || cursor.isBlank() ? null : cursor.strip());
    }

    /** Reads at this level in both stores; Keyspaces uses LOCAL_QUORUM for a level that it lacks. */
    public Query consistency(ConsistencyLevel level) {
        return with(next -> next.consistency = level);
    }

    /** Fails a list or a page that takes longer, and a stream if one of its requests does. It replaces the sessions' time-outs. */
    public Query timeout(Duration timeout) {
        atLeast(1, timeout.toMillis(), "time-out in milliseconds");
        return with(next -> next.timeout = timeout);
    }

    /** Asks a store for at most this many rows in each request. By default Dateline chooses. */
    public Query pageSize(int rows) {
        return with(next -> next.pageSize = (int) atLeast(1, rows, "page size"));
    }

    public List<Condition> conditions() {
        return parts.conditions;
    }

    public List<Field> fields() {
        return parts.fields;
    }

    public List<Field> groups() {
        return parts.groups;
    }

    public List<Condition> groupConditions() {
        return parts.having;
    }

    public List<Order> orders() {
        return parts.orders;
    }

    public Optional<Nearest> nearest() {
        return Optional.ofNullable(parts.nearest);
    }

    public boolean isExact() {
        return parts.exact;
    }

    public OptionalLong limit() {
        return parts.limit < 0 ? OptionalLong.empty() : OptionalLong.of(parts.limit);
    }

    public long offset() {
        return parts.offset;
    }

    public OptionalLong perPartitionLimit() {
        return parts.perPartitionLimit < 0 ? OptionalLong.empty() : OptionalLong.of(parts.perPartitionLimit);
    }

    public Optional<String> cursor() {
        return Optional.ofNullable(parts.cursor);
    }

    public Optional<ConsistencyLevel> consistency() {
        return Optional.ofNullable(parts.consistency);
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(parts.timeout);
    }

    public OptionalInt pageSize() {
        return parts.pageSize == 0 ? OptionalInt.empty() : OptionalInt.of(parts.pageSize);
    }

    /** Whether the result is a row per group. */
    public boolean isAggregation() {
        for (Field field : parts.fields) {
            if (field instanceof Field.Aggregate) {
                return true;
            }
        }
        return !parts.groups.isEmpty();
    }

    private Query with(Consumer<Parts> change) {
        Parts next = parts.clone();
        change.accept(next);
        return new Query(next);
    }

    private static Field[] columns(String... names) {
        return Arrays.stream(names).map(Field::column).toArray(Field[]::new);
    }

    private static <T> List<T> concat(List<T> first, T[] more) {
        List<T> all = new ArrayList<>(first);
        Collections.addAll(all, more);
        return List.copyOf(all);
    }

    private static long atLeast(int least, long value, String name) {
        if (value < least) {
            throw new InvalidRequestException("The %s must be at least %d, but is %d.".formatted(name, least, value));
        }
        return value;
    }

    /** Changed only before the query that holds it is constructed. */
    private static final class Parts implements Cloneable {
        List<Condition> conditions = List.of();
        List<Field> fields = List.of();
        List<Field> groups = List.of();
        List<Condition> having = List.of();
        List<Order> orders = List.of();

        @Nullable
        Nearest nearest;

        boolean exact;
        long limit = -1;
        long offset;
        long perPartitionLimit = -1;

        @Nullable
        String cursor;

        @Nullable
        ConsistencyLevel consistency;

        @Nullable
        Duration timeout;

        int pageSize;

        @Override
        public Parts clone() {
            try {
                return (Parts) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
