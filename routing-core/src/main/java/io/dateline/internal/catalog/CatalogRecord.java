package io.dateline.internal.catalog;

import io.dateline.ConfigurationException;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the target records of one logical table. Stored as JSON, so its component names are a stored format.
 *
 * @param id random, so that routes can tell this target from any other
 * @param shape the settings that decide where a row is stored
 * @param compressed the columns that are text although some table holds them as a blob
 * @param multiCell the columns that are not frozen although some table may hold them frozen
 * @param floor the row time below which retention has dropped, or is about to drop, everything
 * @param tables oldest first
 */
record CatalogRecord(
        String id,
        Map<String, String> shape,
        Set<String> compressed,
        Set<String> multiCell,
        long floor,
        List<Entry> tables,
        @Nullable Claim claim) {

    static final String TABLE = "dateline_catalog";
    static final int FORMAT = 1;

    /** A table that is ready for use. */
    record Entry(String name, long from, long to, int buckets, int format) {
        TimeRange period() {
            return new TimeRange(from, to);
        }
    }

    /** One instance's turn to create tables, until a time on the wall clock. */
    record Claim(String owner, long until) {}

    static SharedDocuments<CatalogRecord> documents(StoreClient store) {
        return new SharedDocuments<>(store, TABLE, CatalogRecord.class, FORMAT);
    }

    static Optional<SharedDocuments.Versioned<CatalogRecord>> read(StoreClient store, String table) {
        return documents(store).tableExists() ? documents(store).read(table) : Optional.empty();
    }

    static CatalogRecord first(Table table, TableNames names) {
        return new CatalogRecord(
                        UUID.randomUUID().toString(),
                        shapeOf(table, names),
                        Set.of(),
                        Set.of(),
                        Long.MIN_VALUE,
                        List.of(),
                        null)
                .describing(table, names);
    }

    /**
     * Takes in the table's present settings.
     *
     * @throws ConfigurationException if they would look for stored rows in the wrong place
     */
    CatalogRecord describing(Table table, TableNames names) {
        Map<String, String> wanted = shapeOf(table, names);
        wanted.forEach((setting, value) -> {
            if (!tables.isEmpty() && !value.equals(shape.get(setting))) {
                throw new ConfigurationException(
                        table.name(),
                        ("the target's tables were laid out with %s %s, so %s would hide their rows. Restore the "
                                        + "setting, and the column's name if it was renamed. To start afresh, roll back to LEGACY, drop those tables and delete "
                                        + "the table's row from %s.")
                                .formatted(setting, shape.get(setting), value, TABLE));
            }
        });
        Set<String> texts = new TreeSet<>(compressed);
        Set<String> thawed = new TreeSet<>(multiCell);
        for (int i = 0; i < table.size(); i++) {
            // A dropped column may have come back with another type.
            if (!CqlValues.isText(table.column(i).type())) {
                texts.remove(table.column(i).name());
            }
            if (!CqlValues.isMultiCell(table.column(i).type())) {
                thawed.remove(table.column(i).name());
            }
            if (table.isCompressed(i)) {
                texts.add(table.column(i).name());
            } else if (CqlValues.isMultiCell(table.column(i).type())) {
                thawed.add(table.column(i).name());
            }
        }
        return new CatalogRecord(id, wanted, texts, thawed, floor, tables, claim);
    }

    boolean has(TimeRange period) {
        return period.to() <= floor || tables.stream().anyMatch(entry -> entry.from() == period.from());
    }

    CatalogRecord adding(List<Entry> added) {
        return withTables(Stream.concat(tables.stream(), added.stream().filter(entry -> !has(entry.period())))
                .sorted(Comparator.comparingLong(Entry::from))
                .toList());
    }

    CatalogRecord withTables(List<Entry> tables) {
        return new CatalogRecord(id, shape, compressed, multiCell, floor, tables, claim);
    }

    CatalogRecord withClaim(@Nullable Claim claim) {
        return new CatalogRecord(id, shape, compressed, multiCell, floor, tables, claim);
    }

    CatalogRecord withFloorAtLeast(long least) {
        return new CatalogRecord(id, shape, compressed, multiCell, Math.max(floor, least), tables, claim);
    }

    private static Map<String, String> shapeOf(Table table, TableNames names) {
        TableSpec spec = table.spec();
        Map<String, String> shape = new LinkedHashMap<>();
        shape.put("split", spec.target().split().name());
        TimeAxis time = table.time();
        if (time != null && spec.target().split() != Split.NONE) {
            shape.put("zone", spec.zone().normalized().getId());
            shape.put("time", table.column(time.column()).name());
            shape.put("time-unit", String.valueOf(spec.timeUnit()));
            shape.put("slot", spec.target().slot().name());
        }
        shape.put("names like", names.sample());
        return shape;
    }
}
