package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the target would be like with tables for a range of row time.
 *
 * @param sample a side with one table for all time, laid out as new tables are, on which rows can be tried
 * @param existing a side with the tables that exist already, and fit
 * @param covered the row times that would have a period table
 * @param floor the row time below which retention has dropped everything
 * @param differences from the logical table, that Dateline takes care of
 * @param misfits what would stop the tables from being used
 */
public record TargetPreview(
        Side sample,
        Side existing,
        TimeRange covered,
        long floor,
        long tablesToCreate,
        List<String> differences,
        List<String> misfits) {

    static TargetPreview of(Table table, TargetSchema target, TimeRange needed, Limits limits) {
        StoreClient store = target.store();
        TableNames names = target.names();
        Optional<CatalogRecord> record = CatalogRecord.read(store, target.key()).map(SharedDocuments.Versioned::value);
        TimeRange kept = needed.intersect(
                TimeRange.since(record.map(CatalogRecord::start).orElse(Long.MIN_VALUE)));
        Map<TimeRange, TableMetadata> existing = new TreeMap<>(Comparator.comparingLong(TimeRange::from));
        KeyspaceMetadata keyspace = store.schema().refresh();
        existing.putAll(Schemas.matching(keyspace, names));
        existing.keySet().removeIf(period -> period.to() <= kept.from());

        List<String> differences = new ArrayList<>(conversions(table));
        List<String> misfits = new ArrayList<>();
        List<PhysicalTable> fitting = new ArrayList<>();
        target.typeObstacles(keyspace)
                .forEach(obstacle -> misfits.add("Table %s: %s".formatted(table.name(), obstacle)));
        // Cassandra takes longer names from 4.0 on.
        if (existing.isEmpty()
                && !names.arePortable()
                && !store.schema().release().isCassandra("4.0.0")) {
            misfits.add(
                    "Table %s: the target may refuse the name %s, which is longer than 48 characters. Set 'target.pattern' to one like %s."
                            .formatted(
                                    table.name(),
                                    names.sample(),
                                    TableNames.fittingPattern(
                                            table.name(), table.spec().target().split())));
        }
        try {
            differences.addAll(target.options().notCarried());
        } catch (ConfigurationException e) {
            misfits.add(requireNonNull(e.getMessage()));
        }
        existing.forEach((period, metadata) -> {
            Schema completed = compare(table, metadata, differences);
            try {
                fitting.add(physical(table, store, metadata.getName().asInternal(), period, completed, limits));
            } catch (ConfigurationException e) {
                misfits.add(requireNonNull(e.getMessage()));
            }
        });
        long toCreate = names.periods()
                .overlapping(kept)
                .limit(1_000_000)
                .filter(period -> !existing.containsKey(period))
                .count();
        if (toCreate + existing.size() > limits.maxTables()) {
            misfits.add(
                    ("Rows of %s need %d target tables, and dateline.limits.max-tables is %d. Choose a longer split "
                                    + "or a later cutover.")
                            .formatted(kept, toCreate + existing.size(), limits.maxTables()));
        }
        long end = existing.keySet().stream().mapToLong(TimeRange::to).reduce(needed.to(), Math::max);
        Schema fresh = Ddl.targetSchema(table, table.spec().target().buckets());
        PhysicalTable sample = physical(table, store, names.sample(), TimeRange.ALL, fresh, limits);
        boolean lacksOverflow = names.overflow().isPresent()
                && record.map(CatalogRecord::overflow).isEmpty();
        return new TargetPreview(
                new Side(store, names, new PhysicalTables(List.of(sample), Long.MIN_VALUE)),
                new Side(store, names, new PhysicalTables(fitting, Long.MIN_VALUE)),
                new TimeRange(kept.from(), end),
                record.map(CatalogRecord::floor).orElse(Long.MIN_VALUE),
                toCreate + (lacksOverflow ? 1 : 0),
                differences,
                misfits);
    }

    private static List<String> conversions(Table table) {
        List<String> conversions = new ArrayList<>();
        for (int i = 0; i < table.size(); i++) {
            if (table.isCompressed(i)) {
                conversions.add(table.column(i).name() + " is a compressed blob in new target tables.");
            }
        }
        return conversions;
    }

    /** Notes how an existing table differs, and gives its schema with the columns that would be added. */
    private static Schema compare(Table table, TableMetadata metadata, List<String> differences) {
        String name = metadata.getName().asInternal();
        Schema actual = Schemas.of(metadata);
        List<Schema.Column> columns = new ArrayList<>(actual.columns());
        for (Schema.Column column : Ddl.targetSchema(table, 1).columns()) {
            if (!column.kind().isKey() && actual.column(column.name()).isEmpty()) {
                differences.add("Target table %s lacks %s, which has to be added.".formatted(name, column.name()));
                columns.add(column);
            }
        }
        for (Schema.Column column : actual.columns()) {
            if (!column.kind().isKey() && table.schema().column(column.name()).isEmpty()) {
                differences.add("Target table %s also has %s, which is left alone.".formatted(name, column.name()));
            } else if (!CqlValues.isMultiCell(column.type())
                    && table.schema()
                            .column(column.name())
                            .filter(own -> CqlValues.isMultiCell(own.type()))
                            .isPresent()) {
                differences.add("Target table %s has %s frozen, which legacy does not.".formatted(name, column.name()));
            }
        }
        if (actual.defaultTtl() != table.schema().defaultTtl()) {
            differences.add("Target table %s has a default TTL of %d s, but writes will carry legacy's, %d s."
                    .formatted(name, actual.defaultTtl(), table.schema().defaultTtl()));
        }
        return new Schema(columns, actual.defaultTtl());
    }

    private static PhysicalTable physical(
            Table table, StoreClient store, String name, TimeRange period, Schema schema, Limits limits) {
        PhysicalTable.Address address = new PhysicalTable.Address(Role.TARGET, store.keyspace(), name, period);
        return new PhysicalTable(table, address, schema, table.spec().target().buckets(), limits);
    }
}
