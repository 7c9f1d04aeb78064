package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A target whose legacy has been retired: where a table's rows are, and how they are laid out. Both stores record it.
 * Stored as JSON, so its component names are a stored format.
 *
 * @param number counts a table's migrations from 1
 * @param catalog the id of its catalog; null only while that is being made
 * @param layout with the pattern that its tables' names really have
 * @param here whether the rows are in the keyspace that has this record
 * @param handedBack whether the table is the application's own again
 */
public record Generation(
        int number,
        @Nullable String catalog,
        Layout layout,
        String zone,
        @Nullable String time,
        @Nullable TimeUnit timeUnit,
        boolean here,
        boolean handedBack) {

    private static final int FORMAT = 1;

    static Generation of(int number, @Nullable String catalog, Layout layout, TableConfig spec) {
        return new Generation(
                number, catalog, layout, spec.zone().normalized().getId(), spec.time(), spec.timeUnit(), true, false);
    }

    /** The number of the latest migration that has given a store a catalog of the table, or 0 if none has. Blocks. */
    public static int lastCatalogIn(StoreClient store, String table) {
        SharedDocuments<CatalogRecord> catalogs = CatalogRecord.documents(store);
        if (!catalogs.tableExists()) {
            return 0;
        }
        Pattern keys = Pattern.compile(Pattern.quote(table) + "(?:/(\\d+))?");
        return catalogs.names().stream()
                .map(keys::matcher)
                .filter(Matcher::matches)
                .mapToInt(key -> key.group(1) == null ? 1 : Integer.parseInt(key.group(1)))
                .max()
                .orElse(0);
    }

    /** Describes a generation whose retirement was never recorded, from the settings and its catalog, if it has one. Blocks. */
    public static Generation unrecordedIn(StoreClient store, TableConfig spec, int number) {
        Optional<CatalogRecord> record =
                CatalogRecord.read(store, key(spec.name(), number)).map(SharedDocuments.Versioned::value);
        Layout beside = TableNames.beside(spec.target(), number);
        String besideName = new TableNames(spec.name(), beside, spec.zone()).sample();
        boolean isBeside =
                record.filter(found -> found.shape().containsValue(besideName)).isPresent();
        return of(number, record.map(CatalogRecord::id).orElse(null), isBeside ? beside : spec.target(), spec);
    }

    /**
     * This first generation with the layout that its catalog shows. The settings may already describe the next one. Blocks.
     *
     * @throws ConfigurationException if no pattern in the settings gives its tables' names
     */
    public Generation asRecordedIn(StoreClient store, TableConfig spec) {
        CatalogRecord record =
                CatalogRecord.read(store, spec.name()).orElseThrow().value();
        Map<String, String> shape = record.shape();
        Layout usual = new Layout(
                Split.valueOf(requireNonNull(shape.get("split"))),
                record.tables().isEmpty()
                        ? 1
                        : record.tables().get(record.tables().size() - 1).buckets(),
                null,
                Layout.Slot.valueOf(shape.getOrDefault("slot", "NONE")));
        Stream<Layout> stated = Stream.of(spec.target(), spec.legacy())
                .filter(given -> given.split() == usual.split())
                .flatMap(given -> Stream.ofNullable(given.pattern()))
                .map(usual::withPattern);
        Layout found = Stream.concat(Stream.of(usual, TableNames.beside(usual, 1)), stated)
                .filter(candidate -> sampleOf(spec, candidate).equals(shape.get("names like")))
                .findFirst()
                .orElseThrow(() -> new ConfigurationException(
                        spec.name(),
                        "its tables have names like %s. Set legacy.split and legacy.pattern to match, for one start-up."
                                .formatted(shape.get("names like"))));
        String unit = shape.getOrDefault("time-unit", "null");
        return new Generation(
                number,
                catalog,
                found,
                shape.getOrDefault("zone", zone),
                shape.getOrDefault("time", time),
                unit.equals("null") ? timeUnit : TimeUnit.valueOf(unit),
                true,
                false);
    }

    /** The name under which the catalog and the control tables keep the migration to a generation. */
    public static String key(String table, int number) {
        return number == 1 ? table : table + "/" + number;
    }

    /** The table's latest retirement that a store has recorded. Blocks. */
    public static Optional<Generation> read(StoreClient store, String table) {
        SharedDocuments<Generation> documents = documents(store);
        return documents.tableExists()
                ? documents.read(table + "/generation").map(SharedDocuments.Versioned::value)
                : Optional.empty();
    }

    /** Records it in a store that has the control tables, unless that knows of a later one. Blocks. */
    public void recordIn(StoreClient store, String table) {
        documents(store)
                .update(
                        table + "/generation",
                        stored -> stored.filter(known -> known.number > number
                                        || (known.number == number && (known.handedBack || !handedBack)))
                                .orElse(this));
    }

    /** The record for the store that the rows have left. */
    public Generation elsewhere() {
        return new Generation(number, catalog, layout, zone, time, timeUnit, false, false);
    }

    public Generation handingBack() {
        return new Generation(number, catalog, layout, zone, time, timeUnit, here, true);
    }

    /** Whether the target layout in the settings is this generation's. A slot or pattern that they leave out matches any. */
    public boolean hasLayoutOf(TableConfig spec) {
        Layout wanted = spec.target();
        return wanted.split() == layout.split()
                && wanted.buckets() == layout.buckets()
                && (wanted.slot() == Layout.Slot.NONE || wanted.slot() == layout.slot())
                && (wanted.pattern() == null || sampleOf(spec, wanted).equals(sampleOf(spec, layout)));
    }

    /** The settings for serving its tables alone, with this many buckets in new ones. */
    TableConfig alone(TableConfig spec, int buckets) {
        TableConfig.Upkeep upkeep = spec.upkeep();
        return derive(
                spec,
                layout.withBuckets(buckets),
                true,
                layout.split() == Split.NONE
                        ? new TableConfig.Upkeep(upkeep.createTables(), upkeep.ahead(), null, upkeep.options())
                        : upkeep);
    }

    /** The settings for the next migration, of which it is the legacy. */
    TableConfig asLegacyOf(TableConfig spec) {
        return derive(spec, spec.target(), false, spec.upkeep());
    }

    /** Rows were placed by this generation's time and zone, so those hold even if the settings no longer name them. */
    private TableConfig derive(TableConfig spec, Layout target, boolean retired, TableConfig.Upkeep upkeep) {
        boolean dated = layout.split() != Split.NONE;
        String stated = spec.zone().normalized().getId();
        if (dated && !stated.equals(zone) && !stated.equals(ZoneOffset.UTC.getId())) {
            throw new ConfigurationException(
                    spec.name(),
                    "its tables were laid out in the zone %s, and no later migration can change that to %s. Remove the zone."
                            .formatted(zone, stated));
        }
        return new TableConfig(
                spec.name(),
                spec.keyspace(),
                dated && spec.time() == null ? time : spec.time(),
                spec.timeUnit() == null && (dated || Objects.equals(time, spec.time())) ? timeUnit : spec.timeUnit(),
                dated ? ZoneId.of(zone) : spec.zone(),
                spec.account(),
                spec.accountFunction(),
                layout,
                target,
                spec.compressed(),
                upkeep,
                spec.fixedRoutes(),
                spec.acknowledged(),
                spec.bypasses(),
                spec.statements(),
                retired,
                retired == spec.legacyRetired() ? spec.declaredSchema() : null,
                null);
    }

    private static String sampleOf(TableConfig spec, Layout layout) {
        return new TableNames(spec.name(), layout, spec.zone()).sample();
    }

    private static SharedDocuments<Generation> documents(StoreClient store) {
        return new SharedDocuments<>(store, LegacyRoster.TABLE, Generation.class, FORMAT);
    }
}
