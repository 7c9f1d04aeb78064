package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.internal.model.TableConfig;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.EntitySchema;
import io.dateline.spring.internal.mapping.NewerDocuments;
import io.dateline.spring.internal.mapping.Projection;
import io.dateline.spring.internal.mapping.Projections;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.SessionCallback;
import org.springframework.data.domain.Sort;

/** A routed table as one repository sees it: with its entity's mapping and its template's callbacks. */
public final class EntityTable {

    private final RoutedTable rows;
    private final @Nullable String keyspace;
    private final EntityMapping mapping;
    private final Projections projections;
    private final Lifecycle lifecycle;
    private final NewerDocuments writer;
    private final CassandraTemplate template;
    private final Expressions expressions;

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
        this.template = template;
        expressions = new Expressions(context);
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

    /** It is on the routed session. */
    CassandraTemplate template() {
        return template;
    }

    Expressions expressions() {
        return expressions;
    }

    /** Throws if CQL names another keyspace than the table's. */
    void requireKeyspace(@Nullable String named) {
        if (named != null && keyspace != null && !named.equals(keyspace)) {
            throw new InvalidRequestException("It is on a table in another keyspace.");
        }
    }

    boolean hasCounters() {
        return rows.schema().columns().stream().anyMatch(column -> column.type().equals(DataTypes.COUNTER));
    }

    /** Whether all the rows are in LEGACY, in the application's own plain table. */
    boolean isAllInLegacy() {
        return TableConfig.of(rows.spec()).legacy().equals(Layout.PLAIN)
                && inLegacy().isPresent()
                && rows.phases().equals(Set.of(Phase.LEGACY));
    }

    private Optional<TableMetadata> inLegacy() {
        if (keyspace == null) {
            return Optional.empty();
        }
        SessionCallback<Metadata> metadata = CqlSession::getMetadata;
        return Optional.ofNullable(template.getCqlOperations().execute(metadata))
                .flatMap(cluster -> cluster.getKeyspace(CqlIdentifier.fromInternal(keyspace)))
                .flatMap(found -> found.getTable(CqlIdentifier.fromInternal(mapping.table())));
    }

    /** By its name, since older versions of Spring Data lack the class. */
    static boolean isByVector(Sort sort) {
        return sort.getClass().getName().endsWith(".VectorSort");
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
        if (isByVector(sort)) {
            throw new InvalidRequestException("Only a method that Spring Data could run can sort by a vector.");
        }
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
