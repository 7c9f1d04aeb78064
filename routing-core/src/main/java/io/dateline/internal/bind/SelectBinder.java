package io.dateline.internal.bind;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A SELECT, bound to one version of a table. A store must have checked the statement before it is run. */
public final class SelectBinder implements Binder {
    private final Table table;
    private final Cql.Select select;
    private final Restrictions where;
    private final Query fixed;
    private final @Nullable Operand vector;
    private final Terms terms;
    private final List<AccessPath> accessPaths;
    private final Operand limit;
    private final Operand perPartitionLimit;

    /** Throws as {@link Terms#compile} does. */
    public SelectBinder(Table table, Cql.Select select, Terms terms) {
        this.table = table;
        this.select = select;
        this.where = new Restrictions(table, select.where(), terms);
        this.terms = terms;
        Cql.Nearest nearest = select.nearest();
        this.vector = nearest == null
                ? null
                : terms.compile(
                        nearest.vector(),
                        table.column(Columns.indexOf(table, nearest.column())).type(),
                        nearest.column());
        this.accessPaths = findAccessPaths();
        this.limit = number(select.limit(), terms);
        this.perPartitionLimit = number(select.perPartitionLimit(), terms);
        this.fixed = Query.all().groupBy(groups()).orderBy(select.orderBy().toArray(new Order[0]));
        // The selectors are bound again once a store has given their types.
        Query shaped = fixed.select(selectors(selector -> DataTypes.BIGINT).fields());
        if (select.distinct() && shaped.isAggregation()) {
            throw new UnroutableException(
                    "DISTINCT beside an aggregate or GROUP BY",
                    "Select the partition keys, and count them in the application.");
        }
    }

    public Cql.Select select() {
        return select;
    }

    public Restrictions where() {
        return where;
    }

    /** Takes the type that a store gives each selector. */
    public Selectors selectors(IntFunction<DataType> types) {
        return new Selectors(table, terms, select, types);
    }

    /** The view that it reads, or the indexes that it is answered from. */
    public List<AccessPath> accessPaths() {
        return accessPaths;
    }

    private List<AccessPath> findAccessPaths() {
        List<AccessPath> paths = new ArrayList<>(where.indexes());
        Stream.ofNullable(table.asView()).forEach(paths::add);
        Stream.ofNullable(select.nearest())
                .flatMap(nearest ->
                        Stream.ofNullable(table.index(table.indexOf(nearest.column()), Condition.Operator.IN)))
                .forEach(paths::add);
        return List.copyOf(paths);
    }

    /** The query without its fields and its limit. */
    public Query bind(List<@Nullable ByteBuffer> markers) {
        Query query = fixed.and(where.conditions(markers).toArray(new Condition[0]));
        Cql.Nearest nearest = select.nearest();
        if (nearest != null) {
            ByteBuffer given = Restrictions.keyValue(
                    table,
                    table.indexOf(nearest.column()),
                    requireNonNull(vector).value(markers));
            query = query.nearestTo(nearest.column(), new Serialized.Value(given));
        }
        int perPartition = select.distinct() ? 1 : positive(perPartitionLimit.value(markers));
        return perPartition == Integer.MAX_VALUE ? query : query.perPartitionLimit(perPartition);
    }

    /** {@link Integer#MAX_VALUE} for none. */
    public int limit(List<@Nullable ByteBuffer> markers) {
        return positive(limit.value(markers));
    }

    /** Whether it orders the rows of several partitions together, which Cassandra does only if they fit one page. */
    public boolean ordersPartitions() {
        return !select.orderBy().isEmpty()
                && select.where().stream().anyMatch(relation -> {
                    int column = Columns.bare(table, relation.left());
                    return relation.comparison() == Cql.Comparison.IN
                            && column >= 0
                            && column < table.partitionSize()
                            && relation.right().parts().size() != 1;
                });
    }

    /** CQL groups by every key column up to the last that it names. */
    private String[] groups() {
        int last = -1;
        for (Expression group : select.groupBy()) {
            if (!(group instanceof Expression.Column column)) {
                throw new UnroutableException("GROUP BY a function", "Use a query with a window.");
            }
            last = Columns.indexOf(table, column.name());
        }
        return IntStream.rangeClosed(0, last)
                .mapToObj(column -> table.column(column).name())
                .toArray(String[]::new);
    }

    private int positive(@Nullable ByteBuffer given) {
        if (StoreClient.isUnset(given)) {
            return Integer.MAX_VALUE;
        } else if (given == null || given.remaining() != Integer.BYTES || given.getInt(given.position()) < 1) {
            throw new InvalidRequestException(table.name(), "a LIMIT must be an int of at least 1.");
        }
        return given.getInt(given.position());
    }

    private static Operand number(@Nullable Expression term, Terms terms) {
        return term == null ? markers -> StoreClient.UNSET : terms.compile(term, DataTypes.INT, "LIMIT");
    }
}
