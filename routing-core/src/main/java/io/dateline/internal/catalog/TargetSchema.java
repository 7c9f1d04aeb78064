package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.Misfits;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.layout.TableOptions;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits the tables and types in a connected target to one logical table. */
final class TargetSchema {
    private final Table table;
    private final StoreClient store;
    private final Limits limits;
    private final int generation;
    private final Layout layout;
    private final TableNames names;
    private final @Nullable StoreClient legacy;

    TargetSchema(Table table, StoreClient store, @Nullable StoreClient legacy, int generation, Limits limits) {
        this.table = table;
        this.store = store;
        this.limits = limits;
        this.legacy = legacy;
        this.generation = generation;
        TableConfig spec = table.spec();
        boolean besideLegacy = legacy != null && store.schema().isSameKeyspaceAs(legacy);
        this.layout = besideLegacy ? TableNames.beside(spec.target(), generation) : spec.target();
        this.names = new TableNames(spec.name(), layout, spec.zone());
        if (besideLegacy) {
            refuseLegacyNames();
        }
    }

    private TargetSchema(Table table, TargetSchema connected) {
        this.table = table;
        this.store = connected.store;
        this.limits = connected.limits;
        this.generation = connected.generation;
        this.layout = connected.layout;
        this.names = connected.names;
        this.legacy = connected.legacy;
    }

    /** The same target, for another version of the logical table. */
    TargetSchema of(Table other) {
        return new TargetSchema(other, this);
    }

    Table table() {
        return table;
    }

    /** The name of the catalog's row. */
    String key() {
        return Generation.key(table.name(), generation);
    }

    /** The layout with the pattern that its names really have. */
    Layout layout() {
        return layout;
    }

    StoreClient store() {
        return store;
    }

    TableNames names() {
        return names;
    }

    TargetPaths paths() {
        return new TargetPaths(table, store, legacy == null ? store : legacy);
    }

    /** Maps a recorded table. One that was dropped stays in plans, so that reading it fails by name. */
    PhysicalTable map(CatalogRecord.Entry entry, Schema actual, Misfits misfits) {
        return new PhysicalTable(
                table,
                new PhysicalTable.Address(
                        store.role(), store.keyspace(), entry.name(), entry.period(), names.isOverflow(entry.period())),
                actual,
                entry.buckets(),
                limits,
                misfits);
    }

    /** The options of new tables. They come from legacy's newest table, or without one from the target's. */
    TableOptions options() {
        return options(legacy == null ? Optional.empty() : newest(legacy, LegacyCatalog.names(table.spec())));
    }

    /** As {@link #options()}, without a request to legacy. */
    TableOptions ownOptions() {
        return options(Optional.empty());
    }

    private TableOptions options(Optional<TableOptions.Model> ofLegacy) {
        return new TableOptions(
                table.spec(),
                ofLegacy.or(() -> newest(store, names)).orElse(null),
                store.schema().release());
    }

    private static Optional<TableOptions.Model> newest(StoreClient store, TableNames names) {
        return Futures.await(store.schema().tableNames()).stream()
                .flatMap(name -> names.periodOf(name).stream())
                .max(Comparator.comparingLong(TimeRange::from))
                .flatMap(period -> store.schema().optionsOf(names.nameOf(period)))
                .map(row -> new TableOptions.Model(row, store.schema().release()));
    }

    /** Checks an existing table, and gives its entry for the catalog. */
    CatalogRecord.Entry adopt(TimeRange period, TableMetadata metadata) {
        String name = metadata.getName().asInternal();
        refuseRetiredTable(metadata);
        Optional<Ddl.Label> label = Schemas.label(metadata);
        if (label.isEmpty() && names.isOverflow(period)) {
            throw new ConfigurationException(
                    table.name(),
                    ("target table %s has the name of the table for rows that are dated outside the periods, but Dateline "
                                    + "did not define it. Move what it holds to a table of another name, and then drop it.")
                            .formatted(name));
        }
        if (label.isPresent() && !label.get().table().equals(table.name())) {
            throw new ConfigurationException(
                    table.name(),
                    "target table %s already holds table %s. Set another target pattern."
                            .formatted(name, label.get().table()));
        }
        int buckets = label.map(Ddl.Label::buckets).orElse(table.spec().target().buckets());
        Schema actual = Schemas.of(metadata);
        PhysicalTable physical = map(entry(name, period, buckets, actual), actual, Misfits.NONE);
        physical.checkFit();
        return entry(name, period, physical.buckets(), actual);
    }

    /** The statements that would give the target every UDT and field, each of which needs those before it. */
    List<String> missingTypes(KeyspaceMetadata keyspace) {
        List<String> changes = new ArrayList<>();
        for (UserDefinedType type : Ddl.userTypes(table.schema())) {
            Optional<UserDefinedType> existing = keyspace.getUserDefinedType(type.getName());
            if (existing.isEmpty()) {
                changes.add(Ddl.createType(store.keyspace(), type));
                continue;
            }
            IntStream.range(0, type.getFieldNames().size())
                    .filter(field ->
                            !existing.get().contains(type.getFieldNames().get(field)))
                    .forEach(field -> changes.add(Ddl.addField(store.keyspace(), type, field)));
        }
        return changes;
    }

    /** What keeps the target from having the table's UDTs. */
    Stream<String> typeObstacles(KeyspaceMetadata keyspace) {
        return Stream.concat(
                new KeyspacesTypes(store).obstacle(table.schema(), missingTypes(keyspace)).stream(),
                reorderedKeyType(keyspace).stream());
    }

    /** Why the target's UDT cannot be part of the key, if it cannot. Only other columns' values can be rearranged. */
    private Optional<String> reorderedKeyType(KeyspaceMetadata keyspace) {
        Schema key = new Schema(table.schema().columns().subList(0, table.keySize()), 0);
        for (UserDefinedType type : Ddl.userTypes(key)) {
            List<CqlIdentifier> wanted = type.getFieldNames();
            List<CqlIdentifier> held = keyspace.getUserDefinedType(type.getName())
                    .map(UserDefinedType::getFieldNames)
                    .orElse(wanted);
            int shared = Math.min(wanted.size(), held.size());
            if (!wanted.subList(0, shared).equals(held.subList(0, shared))) {
                return Optional.of(
                        ("its key has the type %s, whose fields are %s in legacy and %s in the target, so rows would be placed and sorted differently. "
                                        + "Set 'dateline.target.keyspace-name' to a keyspace without that type, or drop the type from the target if nothing uses it.")
                                .formatted(type.getName(), wanted, held));
            }
        }
        return Optional.empty();
    }

    /** Adds missing UDTs and fields, and gives the resulting schema. */
    KeyspaceMetadata provideTypes() {
        KeyspaceMetadata keyspace = store.schema().refresh();
        List<String> changes = missingTypes(keyspace);
        typeObstacles(keyspace).findFirst().ifPresent(obstacle -> {
            throw new ConfigurationException(table.name(), obstacle);
        });
        // Another instance may have begun to create one.
        Ddl.userTypes(table.schema()).stream()
                .filter(type -> keyspace.getUserDefinedType(type.getName()).isPresent())
                .forEach(type -> store.schema().awaitType(type.getName().asInternal()));
        if (!changes.isEmpty() && !table.spec().upkeep().createTables()) {
            throw new ConfigurationException(table.name(), needsDdl(changes));
        }
        for (String change : changes) {
            try {
                store.schema().apply(table.name(), List.of(change));
            } catch (StoreException e) {
                // Another instance may have made the same change first.
                if (missingTypes(store.schema().refresh()).contains(change)) {
                    throw e;
                }
            }
        }
        return changes.isEmpty() ? keyspace : store.schema().refresh();
    }

    static String needsDdl(List<String> statements) {
        return "create-tables is off, and the target needs these statements:\n" + String.join(";\n", statements) + ";";
    }

    private static CatalogRecord.Entry entry(String name, TimeRange period, int buckets, Schema actual) {
        return new CatalogRecord.Entry(name, period.from(), period.to(), buckets, Ddl.formatOf(actual));
    }

    /** Such a table has stale rows, and the layout that the table is being moved away from. */
    private void refuseRetiredTable(TableMetadata metadata) {
        String name = metadata.getName().asInternal();
        String id = metadata.getId().map(UUID::toString).orElse("");
        if (IntStream.range(1, generation)
                .anyMatch(earlier -> SchemaRecord.documents(store)
                        .read(SchemaRecord.key(Generation.key(table.name(), earlier)))
                        .map(record -> record.value().tables().get(name))
                        .filter(followed -> followed.id().equals(id))
                        .isPresent())) {
            throw new ConfigurationException(
                    table.name(),
                    "target table %s is left over from an earlier migration. Set another target pattern, or remove the pattern."
                            .formatted(name));
        }
    }

    private void refuseLegacyNames() {
        TableNames legacy = LegacyCatalog.names(table.spec());
        if (names.periodOf(legacy.sample()).isPresent()
                || legacy.periodOf(names.sample()).isPresent()) {
            throw new ConfigurationException(
                    table.name(),
                    ("the target's pattern names the legacy table %s itself, in the same keyspace. Set another target "
                                    + "pattern, or another target keyspace.")
                            .formatted(legacy.sample()));
        }
    }
}
