package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.ClusteringOrder;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.RelationMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.ConfigurationException;
import io.dateline.Schema;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Works out a logical table's columns from the stores. */
public final class Schemas {
    private Schemas() {}

    /** The columns of legacy's table, or of its newest period. */
    public static Schema inLegacy(TableConfig spec, StoreClient legacy) {
        TableNames names = LegacyCatalog.names(spec);
        KeyspaceMetadata keyspace = legacy.schema().refresh();
        return ofNewest(spec, matching(keyspace, names))
                .orElseThrow(() -> new ConfigurationException(
                        spec.name(),
                        ("legacy keyspace %s has no table like %s. Create it or correct the name; if it has been "
                                        + "retired, set legacy-retired.")
                                .formatted(legacy.keyspace(), names.sample())));
    }

    static Optional<Schema> ofNewest(TableConfig spec, Map<TimeRange, TableMetadata> legacy) {
        return legacy.entrySet().stream()
                .max(Comparator.comparingLong(table -> table.getKey().from()))
                .map(table -> logical(checked(spec, table.getValue()), spec.compressed(), Set.of()));
    }

    /** A column with the name of a layout's is hidden from the application and never copied, so it must be just that. */
    private static Schema checked(TableConfig spec, TableMetadata table) {
        Schema schema = of(table);
        boolean bucketed = spec.legacy().buckets() > 1 || label(table).isPresent();
        List<Schema.Column> described = Ddl.withLayoutColumns(
                        new Schema(List.of(), 0), spec.legacy().slot(), bucketed)
                .columns();
        for (Schema.Column column : schema.columns()) {
            if (PhysicalTable.isLayoutColumn(column.name()) && !described.contains(column)) {
                throw new ConfigurationException(
                        spec.name(),
                        ("legacy table %s has a column %s, and Dateline keeps that name for its layouts. If the table has such a layout, "
                                        + "describe it with 'legacy.buckets' and 'legacy.slot'. If the column is your own, give it another name, or leave the table unrouted, as 'dateline.except-tables' does.")
                                .formatted(table.getName().asInternal(), column.name()));
            }
        }
        return schema;
    }

    /** The columns of a table that has no legacy table to take them from. Blocks. */
    static Schema inTarget(TableConfig spec, StoreClient target, String key) {
        KeyspaceMetadata keyspace = target.schema().refresh();
        return CatalogRecord.read(target, key)
                .map(SharedDocuments.Versioned::value)
                .flatMap(record -> inTarget(
                        spec,
                        record,
                        SchemaRecord.read(target, key, record.id()).value(),
                        SchemaListing.read(
                                target,
                                name -> record.allTables().stream()
                                        .anyMatch(entry -> entry.name().equals(name))),
                        keyspace))
                .or(() -> Optional.ofNullable(spec.declaredSchema()))
                .orElseThrow(() -> new ConfigurationException(
                        spec.name(),
                        "it has no legacy table to take columns from, and target keyspace %s has no record of it. Check the target, or declare a schema."
                                .formatted(target.keyspace())));
    }

    /**
     * The columns of the target's tables, newest first, and then any more that are declared. A column is left out once
     * one of the tables has dropped it, or legacy did.
     */
    static Optional<Schema> inTarget(
            TableConfig spec,
            CatalogRecord record,
            SchemaRecord followed,
            SchemaListing listing,
            KeyspaceMetadata keyspace) {
        Set<String> dropped = new HashSet<>();
        Set<String> owed = new HashSet<>();
        listing.tables().forEach((name, table) -> {
            table.drops().keySet().stream()
                    .filter(column -> !table.columns().containsKey(column))
                    .forEach(dropped::add);
            SchemaRecord.Followed known = followed.tables().get(name);
            if (known != null) {
                known.owed().entrySet().stream()
                        .filter(drop -> table.droppedAt(drop.getKey()) < drop.getValue())
                        .forEach(drop -> owed.add(drop.getKey()));
            }
        });
        List<Schema> sources = new ArrayList<>();
        for (CatalogRecord.Entry entry : Lists.reversed(record.tables())) {
            keyspace.getTable(CqlIdentifier.fromInternal(entry.name()))
                    .map(table -> logical(of(table), record.compressed(), record.multiCell()))
                    .ifPresent(schema -> sources.add(without(without(schema, dropped), owed)));
        }
        if (sources.isEmpty()) {
            return Optional.empty();
        }
        if (spec.declaredSchema() != null) {
            sources.add(without(spec.declaredSchema(), spec.legacyRetired() ? dropped : Set.of()));
        }
        Map<String, Schema.Column> columns = new LinkedHashMap<>();
        sources.forEach(source -> source.columns().stream()
                .filter(column ->
                        source.equals(sources.get(0)) || !column.kind().isKey())
                .forEach(column -> columns.putIfAbsent(column.name(), column)));
        return Optional.of(
                new Schema(List.copyOf(columns.values()), sources.get(0).defaultTtl()));
    }

    private static Schema without(Schema schema, Set<String> columns) {
        return new Schema(
                schema.columns().stream()
                        .filter(column -> column.kind().isKey() || !columns.contains(column.name()))
                        .toList(),
                schema.defaultTtl());
    }

    /** The own columns of a physical table or view. */
    static Schema of(RelationMetadata table) {
        Map<CqlIdentifier, Schema.Column> columns = new LinkedHashMap<>();
        BiConsumer<ColumnMetadata, Schema.Kind> add = (column, kind) -> columns.putIfAbsent(
                column.getName(), new Schema.Column(column.getName().asInternal(), column.getType(), kind));
        table.getPartitionKey().forEach(column -> add.accept(column, Schema.Kind.PARTITION_KEY));
        table.getClusteringColumns()
                .forEach((column, order) -> add.accept(
                        column,
                        order == ClusteringOrder.DESC ? Schema.Kind.CLUSTERING_DESC : Schema.Kind.CLUSTERING_ASC));
        table.getColumns()
                .values()
                .forEach(column -> add.accept(column, column.isStatic() ? Schema.Kind.STATIC : Schema.Kind.REGULAR));
        return new Schema(List.copyOf(columns.values()), defaultTtl(table));
    }

    static int defaultTtl(RelationMetadata table) {
        return option(table, "default_time_to_live") instanceof Integer ttl ? ttl : 0;
    }

    static Optional<Ddl.Label> label(TableMetadata table) {
        return Ddl.Label.of(comment(table));
    }

    static String comment(RelationMetadata table) {
        return option(table, "comment") instanceof String comment ? comment : "";
    }

    /** The keyspace's tables that a pattern names, by period. */
    static Map<TimeRange, TableMetadata> matching(KeyspaceMetadata keyspace, TableNames names) {
        Map<TimeRange, TableMetadata> tables = new HashMap<>();
        keyspace.getTables()
                .forEach((id, table) -> names.periodOf(id.asInternal()).ifPresent(period -> tables.put(period, table)));
        return tables;
    }

    private static @Nullable Object option(RelationMetadata table, String name) {
        return table.getOptions().get(CqlIdentifier.fromInternal(name));
    }

    /** Undoes a layout. */
    private static Schema logical(Schema physical, Set<String> compressed, Set<String> multiCell) {
        List<Schema.Column> columns = new ArrayList<>();
        for (Schema.Column column : physical.columns()) {
            DataType type = column.type();
            if (type.equals(DataTypes.BLOB) && compressed.contains(column.name())) {
                type = DataTypes.TEXT;
            } else if (multiCell.contains(column.name())) {
                type = withFrozen(type, false);
            }
            if (!PhysicalTable.isLayoutColumn(column.name())) {
                columns.add(new Schema.Column(column.name(), type, column.kind()));
            }
        }
        return new Schema(columns, physical.defaultTtl());
    }

    static DataType withFrozen(DataType type, boolean frozen) {
        if (type instanceof ListType list) {
            return DataTypes.listOf(list.getElementType(), frozen);
        } else if (type instanceof SetType set) {
            return DataTypes.setOf(set.getElementType(), frozen);
        } else if (type instanceof MapType map) {
            return DataTypes.mapOf(map.getKeyType(), map.getValueType(), frozen);
        }
        return type instanceof UserDefinedType udt ? udt.copy(frozen) : type;
    }
}
