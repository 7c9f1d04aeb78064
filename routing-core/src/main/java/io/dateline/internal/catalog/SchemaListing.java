package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.Schema;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.store.StoreClient;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a store's own schema tables say of some of a keyspace's tables. It costs far less than a refresh of the driver's
 * metadata, works where that is switched off, and has the dropped columns, which the driver leaves out.
 *
 * @param types the definitions of the UDTs that these tables use, by name
 * @param otherTypes those of the keyspace's other UDTs, which a new column may be about to use
 */
record SchemaListing(
        SortedMap<String, Listed> tables, SortedMap<String, String> types, Map<String, String> otherTypes) {
    /**
     * One table.
     *
     * @param id differs once the table has been dropped and made again
     * @param compact whether it has compact storage, some of whose columns the driver hides
     * @param columns each column's definition, by name
     * @param drops the last drop of each column that was ever dropped
     * @param paths the options of each index, and the id of each view, by name
     */
    record Listed(
            String id,
            int defaultTtl,
            boolean compact,
            SortedMap<String, String> columns,
            SortedMap<String, Drop> drops,
            SortedMap<String, String> paths) {
        /** {@link Long#MIN_VALUE} if the column never was. */
        long droppedAt(String column) {
            Drop drop = drops.get(column);
            return drop == null ? Long.MIN_VALUE : drop.at();
        }

        /** False also if its id does not tell when it was created. */
        boolean wasCreatedAfter(long micros) {
            UUID uuid = id.length() == 36 ? UUID.fromString(id) : null;
            return uuid != null && uuid.version() == 1 && Uuids.unixTimestamp(uuid) > micros / 1000;
        }

        /** Whether the driver's metadata has the same column names and default TTL. */
        boolean describes(Schema schema) {
            return defaultTtl == schema.defaultTtl()
                    && schema.columns().stream().allMatch(column -> columns.containsKey(column.name()))
                    && (compact || columns.size() == schema.columns().size());
        }
    }

    /** Takes the time in microseconds since the epoch, and the CQL type that the column had. */
    record Drop(long at, String type) {}

    /** Lists the tables whose names pass a test. Blocks. */
    static SchemaListing read(StoreClient store, Predicate<String> names) {
        CompletableFuture<List<Row>> tableRows =
                store.schema().list("table_name, id, default_time_to_live, flags", "tables");
        CompletableFuture<List<Row>> typeRows = store.schema().list("type_name, field_names, field_types", "types");
        List<CompletableFuture<List<Row>>> pathRows = store.capabilities().isKeyspaces()
                ? List.of()
                : List.of(
                        store.schema().list("table_name, index_name, options", "indexes"),
                        store.schema().list("base_table_name, view_name, id", "views"));
        List<Row> columnRows = Futures.await(
                store.schema().list("table_name, column_name, type, kind, position, clustering_order", "columns"));
        // Read after the columns, so that a column that was added again is never seen without its drop.
        List<Row> dropRows = Futures.await(
                store.capabilities().isKeyspaces()
                        ? completedFuture(List.of())
                        : store.schema().list("table_name, column_name, dropped_time, type", "dropped_columns"));

        SortedMap<String, Listed> tables = new TreeMap<>();
        for (Row row : Futures.await(tableRows)) {
            if (names.test(text(row, 0))) {
                boolean compact = !Set.of("compound").equals(row.getSet(3, String.class));
                tables.put(
                        text(row, 0),
                        new Listed(
                                String.valueOf(row.getObject(1)),
                                row.getInt(2),
                                compact,
                                new TreeMap<>(),
                                new TreeMap<>(),
                                new TreeMap<>()));
            }
        }
        SortedSet<String> columnTypes = new TreeSet<>();
        for (Row row : columnRows) {
            Listed table = tables.get(text(row, 0));
            if (table != null) {
                columnTypes.add(text(row, 2));
                table.columns()
                        .put(
                                text(row, 1),
                                text(row, 2) + " " + text(row, 3) + " " + row.getInt(4) + " " + text(row, 5));
            }
        }
        for (Row row : dropRows) {
            Listed table = tables.get(text(row, 0));
            if (table != null) {
                Instant dropped = requireNonNull(row.getInstant(2));
                table.drops().put(text(row, 1), new Drop(dropped.toEpochMilli() * 1000, text(row, 3)));
            }
        }
        pathRows.stream().flatMap(rows -> Futures.await(rows).stream()).forEach(row -> {
            Listed table = tables.get(text(row, 0));
            if (table != null) {
                table.paths().put(text(row, 1), String.valueOf(row.getObject(2)));
            }
        });
        Map<String, Row> unused = new HashMap<>();
        Futures.await(typeRows).forEach(row -> unused.put(text(row, 0), row));
        SortedMap<String, String> used = new TreeMap<>();
        columnTypes.forEach(type -> collectTypes(type, unused, used));
        Map<String, String> others = new HashMap<>();
        unused.forEach((name, row) -> others.put(name, fieldsOf(row)));
        return new SchemaListing(tables, used, others);
    }

    /** The latest drop of each column, in any of the tables. */
    SortedMap<String, Long> drops() {
        SortedMap<String, Long> drops = new TreeMap<>();
        tables.values()
                .forEach(table -> table.drops().forEach((column, drop) -> drops.merge(column, drop.at(), Math::max)));
        return drops;
    }

    /** Whether the driver's metadata has each of these tables and UDTs as they are here, as far as names tell. */
    boolean describes(KeyspaceMetadata keyspace) {
        for (Map.Entry<String, Listed> table : tables.entrySet()) {
            if (keyspace.getTable(CqlIdentifier.fromInternal(table.getKey()))
                    .filter(metadata -> table.getValue().describes(Schemas.of(metadata)))
                    .filter(metadata -> table.getValue().paths().keySet().equals(pathNames(keyspace, metadata)))
                    .isEmpty()) {
                return false;
            }
        }
        return types.entrySet().stream()
                .allMatch(type -> keyspace.getUserDefinedType(CqlIdentifier.fromInternal(type.getKey()))
                        .map(known -> known.getFieldNames().stream()
                                .map(CqlIdentifier::asInternal)
                                .toList())
                        .filter(names -> type.getValue().startsWith(names + " "))
                        .isPresent());
    }

    /** The different sets of columns and default TTLs that the tables have, to which one more table like the others adds nothing. */
    SortedSet<String> shapes() {
        SortedSet<String> shapes = new TreeSet<>();
        tables.values()
                .forEach(table ->
                        shapes.add(table.columns() + (table.defaultTtl() == 0 ? "" : " TTL " + table.defaultTtl())));
        return shapes;
    }

    private static Set<String> pathNames(KeyspaceMetadata keyspace, TableMetadata table) {
        return Stream.concat(
                        table.getIndexes().keySet().stream(),
                        keyspace.getViewsOnTable(table.getName()).keySet().stream())
                .map(CqlIdentifier::asInternal)
                .collect(Collectors.toSet());
    }

    private static String fieldsOf(Row type) {
        return type.getList(1, String.class) + " " + type.getList(2, String.class);
    }

    private static void collectTypes(String cqlType, Map<String, Row> unused, Map<String, String> used) {
        for (String name : List.copyOf(unused.keySet())) {
            Pattern named = Pattern.compile("(?<!\\w)" + Pattern.quote(name.replace("\"", "\"\"")) + "(?!\\w)");
            Row row = named.matcher(cqlType).find() ? unused.remove(name) : null;
            if (row != null) {
                List<String> fieldTypes = requireNonNull(row.getList(2, String.class));
                used.put(name, fieldsOf(row));
                fieldTypes.forEach(fieldType -> collectTypes(fieldType, unused, used));
            }
        }
    }

    private static String text(Row row, int column) {
        return String.valueOf(row.getString(column));
    }
}
