package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.SharedReload;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.OptionSettings;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.time.Period;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The target's tables, as its catalog records them. Nothing connects to the target until a method needs it, and all
 * methods but {@link #covering} block.
 */
public final class TargetCatalog implements Catalog {
    public static final String TABLE = CatalogRecord.TABLE;

    private static final Logger LOG = LoggerFactory.getLogger(TargetCatalog.class);

    private final LiveTable live;
    private final TableConfig spec;
    private final Connector connector;
    private final @Nullable SourceCatalog legacy;
    private final int generation;
    private final String key;
    private final Clock clock;
    private final Clock calendar;
    private final Limits limits;
    private final TargetFitter fitter;
    private final SharedReload<Side> reloads;
    private final CatalogLease lease;
    private final OverflowAdmission admission;
    private final SchemaWatch watch = new SchemaWatch();
    private final Object installing = new Object();
    private volatile @Nullable TargetSchema schema;
    private volatile @Nullable Snapshot snapshot;
    private volatile @Nullable String expectedId;
    private volatile TargetGuard guard = TargetGuard.UNKNOWN;

    /**
     * Has no id and no fit if the target has no record of the table.
     *
     * @param leasable whether no instance can record a table without first waiting out a {@link CatalogLease}
     * @param expiring whether it has tables below its floor, which are yet to be dropped
     */
    private record Snapshot(
            long version,
            @Nullable String id,
            TargetFitter.@Nullable Fit fit,
            Side side,
            boolean leasable,
            boolean expiring) {}

    TargetCatalog(
            LiveTable live,
            Connector connector,
            @Nullable SourceCatalog legacy,
            int generation,
            Catalogs.Environment environment) {
        Workers workers = environment.workers();
        this.generation = generation;
        this.key = Generation.key(live.get().name(), generation);
        this.live = live;
        this.spec = live.get().spec();
        this.connector = connector;
        this.legacy = legacy;
        this.clock = workers.clock();
        this.calendar = environment.calendar();
        this.limits = environment.limits();
        this.fitter = new TargetFitter(live, legacy, limits);
        this.reloads = new SharedReload<>(() -> reload(Long.MAX_VALUE).side(), workers.blocking());
        this.lease = new CatalogLease(this::renewLease, workers.blocking());
        this.admission = new OverflowAdmission(spec.name(), this, calendar, workers);
        // A bad pattern or option is reported now, even if the target cannot be reached.
        var unusedOptions = new OptionSettings(spec);
        var unusedNames = new TableNames(spec.name(), spec.target(), spec.zone());
    }

    @Override
    public CompletableFuture<Side> covering(TimeRange times) {
        Snapshot current = snapshot;
        if (current != null
                && current.id() != null
                && (expectedId == null || current.id().equals(expectedId))) {
            PhysicalTables tables = current.side().tables();
            TableNames names = current.side().names();
            // What lies before the start can be only in the overflow table.
            boolean complete = tables.overflow() != null || names.overflow().isEmpty();
            if (tables.covers(times) && (complete || times.isEmpty() || times.from() >= tables.start())) {
                return completedFuture(current.side());
            }
            if (complete && tables.covers(times.intersect(TimeRange.before(horizon(names))))) {
                return lease.confirm(current.version(), current.side());
            }
        }
        return reloads.afterNow();
    }

    /**
     * Connects, reads the catalog, and makes its tables follow the logical one. Creates none for a new period.
     *
     * @throws StoreException if the target cannot be reached
     * @throws ConfigurationException if it does not fit the settings, or needs a change that the operator must make
     */
    public Side refresh() {
        return checked(reload(Long.MAX_VALUE));
    }

    /**
     * Follows a change of schema in either store, at the cost of one small query if there is none.
     *
     * @param recheck whether to look again at what was left undone, which new routes or an acknowledgement may allow
     */
    public void follow(boolean recheck) {
        Snapshot current = snapshot;
        if (current == null || current.fit() == null) {
            return;
        }
        if ((recheck && current.fit().waiting()) || !current.fit().table().equals(table())) {
            reload(Long.MAX_VALUE);
        } else {
            watch.ifChanged(current.side().store(), () -> reload(Long.MAX_VALUE));
        }
    }

    /** Which of the table's indexes and views the target gets. */
    public TargetPaths paths() {
        return schema().paths();
    }

    /**
     * What kept the target from answering through the table's indexes and views when it was last {@linkplain #loaded
     * loaded}. It makes no request if it has been. Otherwise it connects, to learn what kind of store it is.
     */
    public AccessPathStatus pathStatus() {
        List<AccessPath> wanted = table().accessPaths().stream()
                .filter(path -> !spec.acknowledges(path.name()))
                .toList();
        Snapshot current = snapshot;
        TargetFitter.Fit fit = current == null ? null : current.fit();
        if (fit != null && !fit.tables().isEmpty()) {
            Set<AccessPath> building = new LinkedHashSet<>(wanted);
            building.removeIf(path -> fit.table().accessPaths().contains(path)
                    && !fit.paths().building().contains(path));
            return new AccessPathStatus(fit.paths().unsupported(), building);
        }
        Map<AccessPath, String> unsupported = new LinkedHashMap<>();
        wanted.forEach(path -> paths().obstacleTo(path).ifPresent(reason -> unsupported.put(path, reason)));
        return new AccessPathStatus(unsupported, Set.of());
    }

    /** From now on asks the routes before it discards values, or lets an empty table stand for a dropped one. */
    public void guardWith(TargetGuard routes) {
        guard = routes;
    }

    /** Makes sure of the tables for the periods to come, without reaching further back than the present ones do. */
    public void provideAhead() {
        provide(refresh().tables().periodsOverlapping(TimeRange.ALL).stream()
                .mapToLong(table -> table.period().from())
                .min()
                .orElse(calendar.millis()));
    }

    /** What {@link #provide} would do for rows from a time on. Changes nothing. */
    public TargetPreview preview(long from) {
        TargetSchema target = schema();
        long first = firstPeriod(target).from(from).orElse(from);
        return TargetPreview.of(target.table(), target, new TimeRange(first, horizon(target.names())), limits);
    }

    /** The target's share of {@link Catalogs#loadedFingerprint}. Its columns follow legacy's, so only losses count. */
    String fingerprint() {
        TargetFitter.Fit fit = requireNonNull(snapshot).fit();
        return fit == null ? "" : fit.fingerprint();
    }

    /** As {@link #refresh}, and refuses nothing that the operator has yet to put right. */
    void reread() {
        reload(Long.MAX_VALUE);
    }

    /** What the store's schema said of the tables when the catalog was last read. */
    SchemaListing listing() {
        return requireNonNull(requireNonNull(snapshot).fit()).listing();
    }

    public StoreClient store() {
        return schema().store();
    }

    /** The catalog's identity as last read; empty if the target has no record of this table, or was never reached. */
    public Optional<String> id() {
        return Optional.ofNullable(snapshot).map(Snapshot::id);
    }

    /** The tables as last read; empty if the target was never reached. Does not block. */
    public Optional<Side> loaded() {
        return Optional.ofNullable(snapshot).map(Snapshot::side);
    }

    public Limits limits() {
        return limits;
    }

    /** From now on refuses any catalog but this one; null accepts any. */
    public void expect(@Nullable String id) {
        expectedId = id;
    }

    /** Makes sure that the catalog exists, with a table for the rows of every period from a row time to the horizon. */
    public Side provide(long from) {
        checked(reload(from));
        TargetSchema target = schema();
        TimeRange needed = new TimeRange(from, horizon(schema().names()));
        OptionalLong start = firstPeriod(target).from(from);
        if (start.isPresent()) {
            admission.checkInstances("rows before the first period");
        }
        new TableCreator(target.table(), target, limits).provide(needed, start, calendar.millis(), clock);
        return refresh();
    }

    /**
     * Raises the recorded floor to what retention allows.
     *
     * @return whether tables below the floor await {@link #dropExpired}
     */
    public boolean raiseFloor() {
        return spec.upkeep().retention() != null
                && id().isPresent()
                && update(current -> current.withFloorAtLeast(retentionFloor())).isExpiring();
    }

    /** Whether the calendar calls for a table to be created or dropped. Makes no request. */
    public boolean hasWorkDue() {
        Snapshot current = snapshot;
        if (current == null || current.expiring()) {
            return true;
        }
        PhysicalTables tables = current.side().tables();
        return !tables.covers(
                        new TimeRange(calendar.millis(), horizon(current.side().names())))
                || retentionFloor() > tables.floor();
    }

    /** What the target is once its legacy has been retired. */
    public Generation asGeneration() {
        return Generation.of(generation, id().orElseThrow(), schema().layout(), spec);
    }

    private long retentionFloor() {
        Period retention = spec.upkeep().retention();
        return retention == null
                ? Long.MIN_VALUE
                : schema().names()
                        .periods()
                        .containing(calendar.instant()
                                .atZone(spec.zone())
                                .minus(retention)
                                .toInstant()
                                .toEpochMilli())
                        .from();
    }

    /** Drops the tables below a floor that every instance is known to have read. */
    public void dropExpired(long settledFloor) {
        StoreClient store = schema().store();
        CatalogRecord record = update(UnaryOperator.identity());
        PhysicalTable overflow = loaded().orElseThrow().tables().overflow();
        if (overflow != null && record.overflowRanges().stream().anyMatch(range -> range.from() < settledFloor)) {
            new OverflowExpiry(store.background(), overflow).deleteBefore(settledFloor);
            update(current -> current.withOverflow(
                    current.overflow(),
                    current.overflowRanges().stream()
                            .filter(range -> range.to() > settledFloor)
                            .toList()));
        }
        for (CatalogRecord.Entry entry : record.tables()) {
            if (entry.to() <= settledFloor) {
                LOG.info("Retention drops target table {}.{}", store.keyspace(), entry.name());
                // A store drops no table that has views.
                KeyspaceMetadata keyspace = store.schema().refresh();
                keyspace.getTable(CqlIdentifier.fromInternal(entry.name())).stream()
                        .flatMap(table -> StoredPath.viewsOf(keyspace, table))
                        .forEach(view -> store.schema()
                                .apply(
                                        entry.name(),
                                        List.of(AccessPathDdl.dropView(
                                                store.keyspace(), view.getName().asInternal()))));
                store.schema()
                        .apply(
                                entry.name(),
                                List.of("DROP TABLE IF EXISTS " + Ddl.qualified(store.keyspace(), entry.name())));
                update(current -> current.withTables(current.tables().stream()
                        .filter(kept -> !kept.equals(entry))
                        .toList()));
            }
        }
    }

    TargetGuard guard() {
        return guard;
    }

    CatalogRecord update(UnaryOperator<CatalogRecord> change) {
        SharedDocuments.Versioned<CatalogRecord> updated = CatalogRecord.documents(schema().store())
                .update(key, current -> change.apply(current.orElseThrow(this::wrongCatalog)));
        reload(Long.MAX_VALUE);
        return updated.value();
    }

    private FirstPeriod firstPeriod(TargetSchema target) {
        return new FirstPeriod(
                target.table(), target, legacy == null ? null : legacy.side(), limits, calendar.millis());
    }

    private long horizon(TableNames names) {
        return names.periods().horizon(calendar.millis(), spec.upkeep().ahead());
    }

    private Table table() {
        return legacy == null ? live.get() : legacy.table();
    }

    private TargetSchema schema() {
        TargetSchema connected = schema;
        if (connected == null) {
            connected = new TargetSchema(
                    table(), connector.connect(), legacy == null ? null : legacy.store(), generation, limits);
            schema = connected;
        }
        return connected.of(table());
    }

    private static Side checked(Snapshot snapshot) {
        String problem = snapshot.fit() == null ? null : snapshot.fit().problem();
        if (problem != null) {
            throw new ConfigurationException(problem);
        }
        snapshot.side().tables().tables().forEach(PhysicalTable::checkFit);
        return snapshot.side();
    }

    /** Costs one small query unless the catalog has changed. */
    private Side renewLease() {
        Snapshot known = requireNonNull(snapshot);
        Deadline end = Deadline.in(CatalogLease.TERM);
        if (CatalogRecord.documents(known.side().store()).version(key) > known.version()) {
            return reload(Long.MAX_VALUE).side();
        }
        return leased(known, end).side();
    }

    private Snapshot leased(Snapshot read, Deadline end) {
        if (read.leasable()) {
            lease.grant(read.version(), end);
        }
        return read;
    }

    /** Takes the row time from which dropped tables are made again even for rows in LEGACY. */
    private Snapshot reload(long wantedFrom) {
        Deadline end = Deadline.in(CatalogLease.TERM);
        return leased(read(wantedFrom), end);
    }

    private Snapshot read(long wantedFrom) {
        TargetSchema target = schema();
        Optional<SharedDocuments.Versioned<CatalogRecord>> read = CatalogRecord.read(target.store(), key);
        String id = read.map(versioned -> versioned.value().id()).orElse(null);
        if (expectedId != null && !expectedId.equals(id)) {
            throw wrongCatalog();
        }
        synchronized (installing) {
            Snapshot before = snapshot;
            if (read.isEmpty()) {
                return install(new Snapshot(
                        0, null, null, new Side(target.store(), target.names(), PhysicalTables.NONE), false, false));
            }
            SharedDocuments.Versioned<CatalogRecord> record = read.get();
            if (before != null && Objects.equals(before.id(), id) && before.version() > record.version()) {
                record = CatalogRecord.read(target.store(), key).orElseThrow(this::wrongCatalog);
            }
            record = described(record, target);
            TargetFitter.Fit fit = fitter.fit(target, record.value(), guard, wantedFrom);
            if (before != null
                    && before.version() == record.version()
                    && Objects.equals(before.id(), id)
                    && fit.equals(before.fit())) {
                return before;
            }
            return install(new Snapshot(
                    record.version(),
                    id,
                    fit,
                    sideOf(target.of(fit.table()), fit, record.value()),
                    record.value().claim() == null && !record.value().tables().isEmpty(),
                    record.value().isExpiring()));
        }
    }

    private Snapshot install(Snapshot next) {
        snapshot = next;
        live.noteChange();
        return next;
    }

    /** Checks the record against the settings, and has it name the columns that are new. */
    private SharedDocuments.Versioned<CatalogRecord> described(
            SharedDocuments.Versioned<CatalogRecord> read, TargetSchema target) {
        UnaryOperator<CatalogRecord> describe = record -> record.describing(target.table(), target.names());
        return describe.apply(read.value()).equals(read.value())
                ? read
                : CatalogRecord.documents(target.store())
                        .update(key, current -> describe.apply(current.orElse(read.value())));
    }

    private Side sideOf(TargetSchema target, TargetFitter.Fit fit, CatalogRecord record) {
        List<PhysicalTable> tables = fit.tables().stream()
                .map(held -> target.map(held.entry(), held.actual(), held.misfits()))
                .toList();
        // With legacy retired, no cutover can bring tables before the first.
        long start = !fit.table().legacyKind().hasRows() && !record.tables().isEmpty()
                ? record.tables().get(0).from()
                : record.start();
        PhysicalTables all = new PhysicalTables(tables, record.floor(), start, record.overflowRanges());
        return new Side(target.store(), target.names(), all, admission);
    }

    private ConfigurationException wrongCatalog() {
        return new ConfigurationException(
                spec.name(),
                ("its routes belong to the target whose catalog is %s, and keyspace %s of the configured target does "
                                + "not have that catalog. Check the target's contact points and keyspace.")
                        .formatted(expectedId, schema().store().keyspace()));
    }
}
