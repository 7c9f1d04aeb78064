package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.EntitySchema;
import io.dateline.spring.internal.mapping.NewerDocuments;
import io.dateline.spring.internal.mapping.Projection;
import io.dateline.spring.internal.mapping.Projections;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.domain.Sort;

/** A routed table as one repository sees it: with its entity's mapping and its template's callbacks. */
public final class EntityTable {
    private final RoutedTable rows;
    private final @Nullable String keyspace;
    private final EntityMapping mapping;
    private final Projections projections;
    private final Lifecycle lifecycle;
    private final NewerDocuments writer;

    /** Checks that the entity fits the table. The keyspace is legacy's, or null if that is retired. */
    public EntityTable(
            RoutedTable rows,
            @Nullable String keyspace,
            EntityMapping mapping,
            CassandraTemplate template,
            ApplicationContext context) {
        EntitySchema.check(mapping, rows.schema());
        this.rows = rows;
        this.keyspace = keyspace;
        this.mapping = mapping;
        projections = new Projections(mapping, rows.schema());
        lifecycle = new Lifecycle(template, context, mapping.table());
        writer = new NewerDocuments(rows, mapping);
    }

    RoutedTable rows() {
        return rows;
    }

    /** The way for every write, so that none overtakes a save that is still checking its documents. */
    NewerDocuments writer() {
        return writer;
    }

    EntityMapping mapping() {
        return mapping;
    }

    Lifecycle lifecycle() {
        return lifecycle;
    }

    Projection projection(Class<?> type, List<Field> fields) {
        return projections.of(type, fields);
    }

    /** Refuses CQL that is about any other table. */
    void requireNamed(@Nullable String inKeyspace, String name) {
        if (!name.equals(mapping.table()) || (inKeyspace != null && keyspace != null && !inKeyspace.equals(keyspace))) {
            throw new InvalidRequestException(
                    "Its query is on %s, and only %s is routed here. Move it to a repository of that table."
                            .formatted(inKeyspace == null ? name : inKeyspace + "." + name, mapping.table()));
        }
    }

    List<String> keyColumns() {
        return rows.schema().columns().stream()
                .filter(column -> column.kind().isKey())
                .map(Schema.Column::name)
                .toList();
    }

    /** The least that a query can select. */
    Field firstKeyColumn() {
        return Field.column(rows.schema().columns().get(0).name());
    }

    boolean coversPartitionKey(Collection<String> columns) {
        for (Schema.Column column : rows.schema().columns()) {
            if (column.kind() == Schema.Kind.PARTITION_KEY && !columns.contains(column.name())) {
                return false;
            }
        }
        return true;
    }

    /** A mapper for the rows of one result. */
    @SuppressWarnings("unchecked")
    <R> Function<Row, R> mapper(Projection projection) {
        return (Function<Row, R>) lifecycle.loading(projection);
    }

    <R> List<R> map(List<Row> found, Projection projection) {
        Function<Row, R> mapper = mapper(projection);
        List<R> results = new ArrayList<>(found.size());
        for (Row row : found) {
            results.add(mapper.apply(row));
        }
        return results;
    }

    <R> Stream<R> stream(Query query, Projection projection) {
        return Failures.map(rows.stream(query), mapper(projection));
    }

    /** Sorts only by the entity's own properties, since a {@link Sort} often comes straight from a request. */
    Order[] orders(Sort sort) {
        return sort.stream().map(this::order).toArray(Order[]::new);
    }

    private Order order(Sort.Order requested) {
        String column = mapping.attribute(requested.getProperty()).column();
        if (requested.isIgnoreCase()) {
            throw new InvalidRequestException("Sorting on " + column + " cannot ignore case.");
        }
        Order order = requested.isAscending() ? Order.asc(column) : Order.desc(column);
        return switch (requested.getNullHandling()) {
            case NATIVE -> order;
            case NULLS_FIRST -> order.withNullsFirst();
            case NULLS_LAST -> order.withNullsLast();
        };
    }
}
