package io.dateline.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs of one logical table: those of the two generations of its migration. It has no legacy catalog if legacy is
 * retired, or supplied as code. The factories read the table's columns, which blocks.
 */
public final class Catalogs {
    private final LiveTable live;
    private final @Nullable SourceCatalog legacy;
    private final int migration;
    private final @Nullable Generation present;
    private final TargetCatalog target;
    private final SchemaRetries retries;
    private final Map<Map.Entry<Role, String>, Remapped> remapped = new ConcurrentHashMap<>();

    /** A side, as last mapped for a view, or for another version of the table than its own. */
    private record Remapped(Side from, Table table, Side to) {}

    /** What every catalog of a process works with. */
    public record Environment(Clock calendar, Limits limits, Workers workers) {}

    private Catalogs(
            LiveTable live,
            @Nullable SourceCatalog legacy,
            TargetCatalog target,
            @Nullable Generation present,
            Workers workers) {
        this.present = present;
        this.migration = present == null ? 1 : present.number() + 1;
        this.live = live;
        this.legacy = legacy;
        this.target = target;
        this.retries = new SchemaRetries(
                live, legacy == null ? this::recheckTarget : legacy::recheck, this::recheckTarget, workers);
    }

    /** Legacy is the application's own tables: from the start, or since a generation was handed back. */
    public static Catalogs ofOwnTables(
            TableConfig spec,
            StoreClient legacy,
            @Nullable Generation handedBack,
            Connector target,
            Environment environment) {
        LegacyCatalog source =
                new LegacyCatalog(handedBack == null ? spec : handedBack.asLegacyOf(spec), legacy, environment);
        return withSource(source.live(), source, handedBack, target, environment);
    }

    /** Legacy is the target of an earlier migration. */
    public static Catalogs ofGeneration(
            TableConfig spec, Connector legacy, Generation generation, Connector target, Environment environment) {
        EarlierGeneration source = new EarlierGeneration(spec, generation, legacy, environment);
        return withSource(source.live(), source, generation, target, environment);
    }

    /** Legacy is the user's code, and the columns are the target's or those declared. */
    public static Catalogs ofSupplied(TableConfig spec, Connector target, Environment environment) {
        return withSource(columnsIn(spec, target.connect(), 1), null, null, target, environment);
    }

    /**
     * Legacy has been retired, and the target is served alone. A changed bucket count applies to its new tables.
     *
     * @param own the store whose session has the application's codecs
     */
    public static Catalogs ofRetired(
            TableConfig spec, Connector own, Connector target, Generation generation, Environment environment) {
        Layout layout = spec.target().split() == generation.layout().split() ? spec.target() : generation.layout();
        LiveTable live = columnsIn(
                generation.alone(spec, layout.buckets()), target.connect(), generation.number(), own.connect());
        TargetCatalog tables = new TargetCatalog(live, target, null, generation.number(), environment);
        tables.expect(generation.catalog());
        return new Catalogs(live, null, tables, generation, environment.workers());
    }

    static LiveTable columnsIn(TableConfig spec, StoreClient store, int generation) {
        return columnsIn(spec, store, generation, store);
    }

    private static LiveTable columnsIn(TableConfig spec, StoreClient store, int generation, StoreClient withCodecs) {
        return new LiveTable(new Table(
                spec,
                Schemas.inTarget(spec, store, Generation.key(spec.name(), generation)),
                withCodecs.session().getContext().getCodecRegistry()));
    }

    private static Catalogs withSource(
            LiveTable live,
            @Nullable SourceCatalog source,
            @Nullable Generation present,
            Connector target,
            Environment environment) {
        TargetCatalog tables =
                new TargetCatalog(live, target, source, present == null ? 1 : present.number() + 1, environment);
        return new Catalogs(live, source, tables, present, environment.workers());
    }

    /** The number of the migration that is under way or comes next, from 1. */
    public int migration() {
        return migration;
    }

    /** Where the last migration left the rows; empty before the first has ended. */
    public Optional<Generation> lastGeneration() {
        return Optional.ofNullable(present);
    }

    /** That generation's tables, for as long as Dateline looks after them. */
    public Optional<TargetCatalog> lastGenerationsTables() {
        return legacy instanceof EarlierGeneration earlier
                ? Optional.of(earlier.tables())
                : Optional.of(target).filter(alone -> !table().legacyKind().hasRows());
    }

    /**
     * The table as last seen. A change of schema replaces it, and only its key columns are sure to keep their numbers,
     * so whatever goes by the numbers of other columns keeps the table that it began with. Does not block.
     */
    public Table table() {
        return legacy == null ? live.get() : legacy.table();
    }

    /** The table with legacy's present columns and drops, for one small query if they have not changed. Blocks. */
    public Table presentTable() {
        if (legacy == null) {
            return live.get();
        }
        legacy.follow();
        return legacy.listing().table();
    }

    /** The default TTL of a row by its time. Each of legacy's period tables may have its own. Does not block. */
    public LongToIntFunction defaultTtls(Table table) {
        int ofNewest = table.schema().defaultTtl();
        if (legacy == null
                || !legacy.side().isApplicationsOwn()
                || table.spec().legacy().split() == Split.NONE) {
            return time -> ofNewest;
        }
        PhysicalTables tables = legacy.side().tables();
        return time -> {
            List<PhysicalTable> own = tables.periodsOverlapping(TimeRange.at(time));
            return own.isEmpty() ? ofNewest : own.get(0).defaultTtl();
        };
    }

    /** When this process last saw the default TTL change, on the monotonic clock. */
    public OptionalLong defaultTtlChangedAt() {
        return live.defaultTtlChangedAt();
    }

    public @Nullable SourceCatalog legacy() {
        return legacy;
    }

    /** Legacy's table, if that is the application's own, plain and under the logical name. Does not block. */
    public @Nullable PhysicalTable ownTable() {
        List<PhysicalTable> tables = legacy != null && legacy.side().isApplicationsOwn()
                ? legacy.side().tables().tables()
                : List.of();
        return tables.size() == 1
                        && tables.get(0).isPlain()
                        && tables.get(0).name().equals(live.get().name())
                ? tables.get(0)
                : null;
    }

    public TargetCatalog target() {
        return target;
    }

    public SchemaRetries retries() {
        return retries;
    }

    /** A store's tables, {@linkplain Catalog#covering covering} a range, with the columns numbered as in a table. */
    public CompletableFuture<Side> side(Role role, Table table, TimeRange times) {
        Catalog catalog =
                role == Role.TARGET ? target : requireNonNull(legacy, "A route names legacy, which is retired");
        return catalog.covering(times).thenApply(side -> mapped(role, side, table));
    }

    /** Each {@linkplain #side side} that is needed. A store that is not needed is not touched. */
    public CompletableFuture<Map<Role, Side>> covering(Table table, Map<Role, TimeRange> needs) {
        Map<Role, CompletableFuture<Side>> loading = new EnumMap<>(Role.class);
        needs.forEach((role, times) -> loading.put(role, side(role, table, times)));
        return Futures.all(loading.values()).thenApply(loaded -> {
            Map<Role, Side> sides = new EnumMap<>(Role.class);
            loading.forEach((role, side) -> sides.put(role, side.join()));
            return sides;
        });
    }

    /** Where the control tables are: in legacy if that is CQL, and otherwise in the target. */
    public StoreClient home() {
        return legacy == null ? target.store() : legacy.store();
    }

    /**
     * Reads legacy's present schema, for a job that is about to begin. Blocks.
     *
     * @throws ConfigurationException if the job would miss some of its columns
     */
    public void refreshLegacy() {
        if (legacy != null) {
            legacy.refresh();
            live.check();
            legacy.checkForMoves();
            legacy.checkForJobs();
        }
    }

    /** As {@link #refreshLegacy}, and then makes the target follow. */
    public void refresh() {
        refreshLegacy();
        target.refresh();
        live.check();
    }

    /**
     * A digest of both stores' present schema. It changes with whatever could make an earlier comparison wrong: a
     * column or UDT field that is added, dropped or renamed, a new default TTL, or a table that is dropped or made again. A new period's
     * table leaves it as it is. Afterwards {@link #table} is at least as new as it. Blocks.
     *
     * @throws StoreException if a store cannot be reached
     */
    public String schemaFingerprint() {
        if (legacy != null) {
            legacy.refresh();
        }
        target.reread();
        return loadedFingerprint();
    }

    /** The {@link #schemaFingerprint} of what was last read, for a caller that has just read both stores. */
    public String loadedFingerprint() {
        String ofLegacy = legacy != null
                ? legacy.fingerprint()
                : table().schema().columns().stream()
                        .map(column -> column.name() + " " + column.type().asCql(true, true))
                        .sorted()
                        .collect(joining(", "));
        return UUID.nameUUIDFromBytes((ofLegacy + "\n" + target.fingerprint()).getBytes(UTF_8))
                .toString();
    }

    /** What the target needs depends on legacy's schema, but it is looked at even if legacy is down. */
    private void recheckTarget() {
        try {
            if (legacy != null) {
                legacy.follow();
            }
        } finally {
            target.follow(true);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Sides and tables are replaced only when they change.
    private Side mapped(Role role, Side side, Table table) {
        List<PhysicalTable> tables = side.tables().tables();
        if (tables.isEmpty() || tables.get(0).logical() == table) {
            return side;
        }
        Map.Entry<Role, String> key = Map.entry(role, table.name());
        Remapped last = remapped.get(key);
        if (last == null || last.from() != side || last.table() != table) {
            PhysicalTables mapped = table.isView()
                    ? mapped(role, side, table.base()).tables().map(physical -> physical.view(table))
                    : side.tables().map(physical -> physical.mapping(table));
            last = new Remapped(side, table, side.with(mapped));
            remapped.put(key, last);
        }
        return last.to();
    }
}
