package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.StoreClient;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a store's own schema tables say of some of a keyspace's tables. It costs far less than a refresh of the driver's
 * metadata, works where that is switched off, and has the dropped columns, which the driver leaves out.
 *
 * @param types the definitions of the UDTs that these tables use, by name
 */
record SchemaListing(SortedMap<String, Listed> tables, SortedMap<String, String> types) {
    /**
     * One table.
     *
     * @param id differs once the table has been dropped and made again
     * @param columns each column's definition, by name
     * @param drops when each column that was ever dropped last was, in microseconds since the epoch
     */
    record Listed(String id, int defaultTtl, SortedMap<String, String> columns, SortedMap<String, Long> drops) {}

    /** Lists the tables whose names pass a test. Blocks. */
    static SchemaListing read(StoreClient store, Predicate<String> names) {
        CompletableFuture<List<Row>> tableRows = select(store, "table_name, id, default_time_to_live", "tables");
        CompletableFuture<List<Row>> typeRows = select(store, "type_name, field_names, field_types", "types");
        List<Row> columnRows = Futures.await(
                select(store, "table_name, column_name, type, kind, position, clustering_order", "columns"));
        // Read after the columns, so that a column that was added again is never seen without its drop.
        List<Row> dropRows = Futures.await(
                store.capabilities().isKeyspaces()
                        ? completedFuture(List.of())
                        : select(store, "table_name, column_name, dropped_time", "dropped_columns"));

        SortedMap<String, Listed> tables = new TreeMap<>();
        for (Row row : Futures.await(tableRows)) {
            if (names.test(text(row, 0))) {
                tables.put(
                        text(row, 0),
                        new Listed(String.valueOf(row.getObject(1)), row.getInt(2), new TreeMap<>(), new TreeMap<>()));
            }
        }
        SortedSet<String> columnTypes = new TreeSet<>();
        for (Row row : columnRows) {
            Listed table = tables.get(text(row, 0));
            if (table != null) {
                columnTypes.add(text(row, 2));
                table.columns()
                        .put(text(row, 1), text(row, 2) + " " + text(row, 3) + " " + row.getInt(4) + " " + text(row, 5));
            }
        }
        for (Row row : dropRows) {
            Listed table = tables.get(text(row, 0));
            if (table != null) {
                Instant dropped = requireNonNull(row.getInstant(2));
                table.drops().put(text(row, 1), ChronoUnit.MILLIS.between(Instant.EPOCH, dropped) * 1000);
            }
        }
        return new SchemaListing(tables, typesIn(columnTypes, Futures.await(typeRows)));
    }

    /** The latest drop of each column, in any of the tables. */
    SortedMap<String, Long> drops() {
        SortedMap<String, Long> drops = new TreeMap<>();
        tables.values().forEach(table -> table.drops().forEach((column, at) -> drops.merge(column, at, Math::max)));
        return drops;
    }

    /** The different sets of columns that the tables have, to which one more table like the others adds nothing. */
    SortedSet<String> shapes() {
        SortedSet<String> shapes = new TreeSet<>();
        tables.values().forEach(table -> shapes.add(table.columns().toString()));
        return shapes;
    }

    private static SortedMap<String, String> typesIn(Collection<String> columnTypes, List<Row> typeRows) {
        Map<String, Row> unused = new HashMap<>();
        typeRows.forEach(row -> unused.put(text(row, 0), row));
        SortedMap<String, String> used = new TreeMap<>();
        columnTypes.forEach(type -> collectTypes(type, unused, used));
        return used;
    }

    private static void collectTypes(String cqlType, Map<String, Row> unused, Map<String, String> used) {
        for (String name : List.copyOf(unused.keySet())) {
            Pattern named = Pattern.compile("(?<!\\w)" + Pattern.quote(name.replace("\"", "\"\"")) + "(?!\\w)");
            Row row = named.matcher(cqlType).find() ? unused.remove(name) : null;
            if (row != null) {
                List<String> fieldTypes = requireNonNull(row.getList(2, String.class));
                used.put(name, row.getList(1, String.class) + " " + fieldTypes);
                fieldTypes.forEach(fieldType -> collectTypes(fieldType, unused, used));
            }
        }
    }

    private static String text(Row row, int column) {
        return String.valueOf(row.getString(column));
    }

    private static CompletableFuture<List<Row>> select(StoreClient store, String columns, String table) {
        return store.control(
                "(schema)",
                store.controlStatement(
                                "SELECT " + columns + " FROM system_schema." + table + " WHERE keyspace_name = ?",
                                store.keyspace())
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                        .setIdempotent(true));
    }
}
