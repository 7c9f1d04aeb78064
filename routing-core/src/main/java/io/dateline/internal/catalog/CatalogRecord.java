package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.Split;
import io.dateline.internal.layout.OverflowRange;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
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
 * @param tables one for each period, oldest first
 * @param overflow the table for rows whose period had none; null if there is no split, or it is yet to be made
 * @param overflowRanges the rows that may be in that table
 */
record CatalogRecord(
        String id,
        Map<String, String> shape,
        Set<String> compressed,
        Set<String> multiCell,
        long floor,
        List<Entry> tables,
        @Nullable Entry overflow,
        List<OverflowRange> overflowRanges,
        @Nullable Claim claim) {

    static final String TABLE = "dateline_catalog";
    private static final int FORMAT = 2;

    /** The first release wrote no ranges. */
    CatalogRecord {
        overflowRanges = Objects.requireNonNullElse(overflowRanges, List.of());
    }

    /** A table that is ready for use. */
    record Entry(String name, long from, long to, int buckets, int format) {
        TimeRange period() {
            return new TimeRange(from, to);
        }
    }

    /** One instance's turn to create tables, until a time on the wall clock. */
    record Claim(String owner, long until) {}

    /** A record stays in format 1 until it has a range, which a release that knows only that format would lose. */
    static SharedDocuments<CatalogRecord> documents(StoreClient store) {
        return new SharedDocuments<>(
                store, TABLE, CatalogRecord.class, FORMAT, record -> record.overflowRanges.isEmpty() ? 1 : FORMAT);
    }

    static Optional<SharedDocuments.Versioned<CatalogRecord>> read(StoreClient store, String key) {
        return documents(store).tableExists() ? documents(store).read(key) : Optional.empty();
    }

    static CatalogRecord first(Table table, TableNames names) {
        return new CatalogRecord(
                        UUID.randomUUID().toString(),
                        shapeOf(table, names),
                        Set.of(),
                        Set.of(),
                        Long.MIN_VALUE,
                        List.of(),
                        null,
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
            if (!allTables().isEmpty() && !value.equals(shape.get(setting))) {
                throw new ConfigurationException(
                        table.name(),
                        ("the target's tables were laid out with %s %s, so %s would hide their rows. Restore the "
                                        + "setting, and the column's name if it was renamed. To change the layout, finish this "
                                        + "migration and retire its legacy, or roll every row back to LEGACY and give the target a new keyspace.")
                                .formatted(setting, shape.get(setting), value));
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
        return new CatalogRecord(id, wanted, texts, thawed, floor, tables, overflow, overflowRanges, claim);
    }

    /** The period tables, and then any overflow table. */
    List<Entry> allTables() {
        return overflow == null ? tables : Lists.concat(tables, List.of(overflow));
    }

    /** The row time before which no period will get a table. */
    long start() {
        return overflowRanges.stream()
                .filter(range -> range.shard() == OverflowRange.EVERY_SHARD && range.from() == Long.MIN_VALUE)
                .mapToLong(OverflowRange::to)
                .reduce(floor, Math::max);
    }

    /** Gives the overflow table all rows before a time or the first table, unless it has the oldest rows already. */
    CatalogRecord startingAt(long time) {
        long to = tables.isEmpty() ? time : Math.min(time, tables.get(0).from());
        return start() > floor || to <= floor
                ? this
                : withOverflow(
                        overflow,
                        Lists.concat(
                                List.of(new OverflowRange(OverflowRange.EVERY_SHARD, Long.MIN_VALUE, to)),
                                overflowRanges));
    }

    /** Whether tables below the floor are yet to be dropped. */
    boolean isExpiring() {
        return tables.stream().anyMatch(entry -> entry.to() <= floor);
    }

    /** Whether a period needs no further table. */
    boolean has(TimeRange period) {
        return standsForOverflow(period)
                ? overflow != null
                : period.to() <= start() || tables.stream().anyMatch(entry -> entry.from() == period.from());
    }

    CatalogRecord adding(List<Entry> added) {
        Map<Boolean, List<Entry>> byKind = added.stream()
                .filter(entry -> !has(entry.period()))
                .collect(Collectors.partitioningBy(entry -> standsForOverflow(entry.period())));
        return withTables(Stream.concat(tables.stream(), requireNonNull(byKind.get(false)).stream())
                        .sorted(Comparator.comparingLong(Entry::from))
                        .toList())
                .withOverflow(
                        requireNonNull(byKind.get(true)).stream().findFirst().orElse(overflow), overflowRanges);
    }

    CatalogRecord withOverflow(@Nullable Entry table, List<OverflowRange> ranges) {
        return new CatalogRecord(id, shape, compressed, multiCell, floor, tables, table, ranges, claim);
    }

    CatalogRecord withTables(List<Entry> tables) {
        return new CatalogRecord(id, shape, compressed, multiCell, floor, tables, overflow, overflowRanges, claim);
    }

    CatalogRecord withClaim(@Nullable Claim claim) {
        return new CatalogRecord(id, shape, compressed, multiCell, floor, tables, overflow, overflowRanges, claim);
    }

    CatalogRecord withFloorAtLeast(long least) {
        return new CatalogRecord(
                id, shape, compressed, multiCell, Math.max(floor, least), tables, overflow, overflowRanges, claim);
    }

    private boolean standsForOverflow(TimeRange period) {
        return period.equals(TimeRange.ALL) && !Split.NONE.name().equals(shape.get("split"));
    }

    private static Map<String, String> shapeOf(Table table, TableNames names) {
        TableConfig spec = table.spec();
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
