package io.dateline.internal.catalog;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.Misfits;
import io.dateline.internal.layout.PhysicalPaths;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Legacy's tables, which belong to the application: they are found in the schema, and never created or changed. The
 * newest gives the logical table its columns. A table once seen is not forgotten until its drop is acknowledged, so
 * that dropping one fails reads where it would have shortened them.
 */
public final class LegacyCatalog implements SourceCatalog {
    private static final Logger LOG = LoggerFactory.getLogger(LegacyCatalog.class);

    private final TableConfig spec;
    private final StoreClient store;
    private final TableNames names;
    private final Clock calendar;
    private final Limits limits;
    private final Workers workers;
    private final LiveTable live;
    private final SchemaWatch watch = new SchemaWatch();
    private final Object refreshing = new Object();
    private volatile Snapshot snapshot;

    /**
     * Legacy at one moment.
     *
     * @param basis the driver's metadata, from which the columns come
     * @param listing as last read, which may be before that
     */
    private record Snapshot(
            Metadata basis,
            SchemaListing listing,
            LegacyRoster roster,
            Table table,
            Map<String, Found> found,
            Side side) {}

    /** A table as the driver's metadata has it. */
    private record Found(Schema schema, int buckets, List<StoredPath> paths) {}

    /** Reads legacy's schema, which blocks. */
    LegacyCatalog(TableConfig spec, StoreClient store, Catalogs.Environment environment) {
        this.spec = spec;
        this.store = store;
        this.names = names(spec);
        this.calendar = environment.calendar();
        this.limits = environment.limits();
        this.workers = environment.workers();
        refuseOverflow();
        LegacyRoster stored = storedRoster();
        SchemaListing listing = list();
        this.live = new LiveTable(new Table(
                spec,
                Schemas.inLegacy(spec, store),
                listing.drops(),
                List.of(),
                store.session().getContext().getCodecRegistry()));
        this.snapshot = scan(listing, recorded(stored, stored.seeing(listing, spec)), null);
        snapshot.side().tables().tables().forEach(PhysicalTable::checkFit);
    }

    static TableNames names(TableConfig spec) {
        return new TableNames(spec.name(), spec.legacy(), spec.zone());
    }

    @Override
    public StoreClient store() {
        return store;
    }

    @Override
    public Table table() {
        return current().table();
    }

    @Override
    public Side side() {
        return current().side();
    }

    @Override
    public CompletableFuture<Side> covering(TimeRange times) {
        Side side = current().side();
        List<PhysicalTable> tables = side.tables().tables();
        long newest = tables.isEmpty()
                ? Long.MIN_VALUE
                : tables.get(tables.size() - 1).period().to();
        if (side.tables().covers(times.intersect(new TimeRange(newest, calendar.millis() + 1)))) {
            return completedFuture(side);
        }
        return store.schema().tableNames().thenApplyAsync(this::withNewTables, workers.blocking());
    }

    @Override
    public void refresh() {
        synchronized (refreshing) {
            // Read first, so that every table in it was created before the listing was made.
            LegacyRoster stored = storedRoster();
            SchemaListing listing = list();
            Snapshot before = snapshot;
            LegacyRoster roster = recorded(stored, stored.and(before.roster()).seeing(listing, spec));
            // The driver's metadata comes from one node, which may have been behind the one that gave the listing.
            if (!listing.equals(before.listing()) || !agree(listing, current())) {
                store.schema().refresh();
            } else if (roster.equals(before.roster())) {
                return;
            }
            install(listing, roster);
        }
    }

    @Override
    public void follow() {
        watch.ifChanged(store, this::refresh);
    }

    @Override
    public void recheck() {
        Snapshot current = current();
        if (current.found().keySet().containsAll(current.roster().expected())) {
            follow();
        } else {
            refresh();
        }
    }

    LiveTable live() {
        return live;
    }

    /** Legacy as last seen, by this catalog or by the driver. Does not block. */
    @SuppressWarnings("ReferenceEquality") // The driver replaces its metadata only when something has changed.
    private Snapshot current() {
        Snapshot current = snapshot;
        if (current.basis() == store.session().getMetadata()) {
            return current;
        }
        synchronized (this) {
            return install(snapshot.listing(), snapshot.roster());
        }
    }

    /** Blocks only if the driver has seen columns come or go first. */
    @Override
    public Listing listing() {
        Snapshot current = current();
        if (!agree(current.listing(), current)) {
            refresh();
        }
        Snapshot listed = current();
        Map<TimeRange, SchemaListing.Listed> byPeriod = new HashMap<>();
        listed.listing()
                .tables()
                .forEach((name, table) -> byPeriod.put(names.periodOf(name).orElseThrow(), table));
        return new Listing(listed.table(), byPeriod);
    }

    /** Until its first move, a table in Keyspaces need not keep TTLs and timestamps, which can never be turned off again. */
    @Override
    public void checkForMoves() {
        SourceCatalog.super.checkForMoves();
        current().found().keySet().forEach(store.schema()::awaitActive);
    }

    @Override
    public void checkForJobs() {
        Snapshot current = current();
        current.side().tables().tables().forEach(PhysicalTable::checkFit);
        current.found()
                .forEach((name, found) -> found.schema().columns().stream()
                        .map(Schema.Column::name)
                        .filter(column ->
                                current.table().schema().column(column).isEmpty())
                        .filter(column -> !PhysicalTable.isLayoutColumn(column))
                        .findFirst()
                        .ifPresent(column -> {
                            throw new ConfigurationException(
                                    spec.name(),
                                    ("legacy table %s.%s has the column %s and the newest one does not, so its values would not "
                                                    + "be copied. Add it to every period's table, or finish dropping it.")
                                            .formatted(store.keyspace(), name, column));
                        }));
    }

    @Override
    public String fingerprint() {
        Snapshot current = snapshot;
        SchemaListing listing = current.listing();
        Object replaced = isSplit()
                ? current.roster().replaced(listing)
                : listing.tables().values().stream()
                        .map(SchemaListing.Listed::id)
                        .toList();
        return List.of(listing.shapes(), listing.types(), listing.drops(), replaced)
                .toString();
    }

    private Side withNewTables(Set<String> existing) {
        PhysicalTables tables = current().side().tables();
        if (!existing.stream().flatMap(name -> names.periodOf(name).stream()).allMatch(tables::covers)) {
            refresh();
        }
        return current().side();
    }

    /** A former target may have rows outside its period tables, which reads and jobs would miss. */
    private void refuseOverflow() {
        names.overflow()
                .filter(name -> Futures.await(store.schema().tableNames()).contains(name))
                .flatMap(name -> CatalogRecord.read(store, spec.name())
                        .map(SharedDocuments.Versioned::value)
                        .filter(record -> !record.overflowRanges().isEmpty())
                        .map(CatalogRecord::overflow)
                        .filter(overflow -> overflow.name().equals(name)))
                .ifPresent(overflow -> {
                    throw new ConfigurationException(
                            spec.name(),
                            ("its legacy is a former target that has rows in %s, and has not been retired. Go back to the "
                                            + "settings of that migration, and retire its legacy first.")
                                    .formatted(overflow.name()));
                });
    }

    private boolean isSplit() {
        return names.periods().split() != Split.NONE;
    }

    private SchemaListing list() {
        return SchemaListing.read(store, name -> names.periodOf(name).isPresent());
    }

    private boolean agree(SchemaListing listing, Snapshot seen) {
        return listing.tables().keySet().equals(seen.found().keySet())
                && seen.basis()
                        .getKeyspace(CqlIdentifier.fromInternal(store.keyspace()))
                        .filter(listing::describes)
                        .isPresent();
    }

    private LegacyRoster storedRoster() {
        SharedDocuments<LegacyRoster> documents = LegacyRoster.documents(store);
        return isSplit() && documents.tableExists()
                ? documents
                        .read(LegacyRoster.key(names, spec.name()))
                        .map(SharedDocuments.Versioned::value)
                        .orElse(LegacyRoster.EMPTY)
                : LegacyRoster.EMPTY;
    }

    /** Stores the roster of a split legacy. Where Dateline may create no table, no migration has begun. */
    private LegacyRoster recorded(LegacyRoster stored, LegacyRoster seen) {
        SharedDocuments<LegacyRoster> documents = LegacyRoster.documents(store);
        if (!isSplit() || seen.equals(stored) || (!spec.upkeep().createTables() && !documents.tableExists())) {
            return seen;
        }
        try {
            documents.ensureTable();
            documents.update(
                    LegacyRoster.key(names, spec.name()),
                    current -> current.filter(other -> !other.equals(stored))
                            .map(other -> other.and(seen))
                            .orElse(seen));
        } catch (StoreException e) {
            if (!(e.getCause() instanceof UnauthorizedException)) {
                throw e;
            }
            LOG.warn("Table {}: legacy's period tables cannot be recorded: {}", spec.name(), e.getMessage());
        }
        return seen;
    }

    @SuppressWarnings("ReferenceEquality") // A side that has not changed is kept.
    private synchronized Snapshot install(SchemaListing listing, LegacyRoster roster) {
        Snapshot before = snapshot;
        Snapshot next = scan(listing, roster, before);
        snapshot = next;
        if (next.side() != before.side()) {
            live.noteChange();
        }
        return next;
    }

    private Snapshot scan(SchemaListing listing, LegacyRoster roster, @Nullable Snapshot before) {
        Metadata basis = store.session().getMetadata();
        Optional<KeyspaceMetadata> keyspace = basis.getKeyspace(CqlIdentifier.fromInternal(store.keyspace()));
        Map<TimeRange, TableMetadata> metadata =
                keyspace.map(known -> Schemas.matching(known, names)).orElse(Map.of());
        Map<String, Found> found = new TreeMap<>();
        metadata.values()
                .forEach(each -> found.put(
                        each.getName().asInternal(),
                        new Found(
                                Schemas.of(each),
                                Schemas.label(each)
                                        .map(Ddl.Label::buckets)
                                        .orElse(spec.legacy().buckets()),
                                StoredPath.of(spec.name(), keyspace.orElseThrow(), each))));
        // The application knows the views of period tables by their own names, so those are not routed.
        List<AccessPath> paths = StoredPath.union(found.values().stream()
                .flatMap(each -> each.paths().stream())
                .filter(stored -> stored.path() instanceof Index || !isSplit()));
        Table table = Schemas.ofNewest(spec, metadata)
                .map(schema -> live.follow(schema, listing.drops(), paths))
                .orElseGet(live::get);
        boolean same = before != null
                && before.table().equals(table)
                && before.found().equals(found)
                && before.roster().equals(roster);
        Side side = before != null && same ? before.side() : sideOf(table, found, roster);
        return new Snapshot(basis, listing, roster, table, found, side);
    }

    private Side sideOf(Table table, Map<String, Found> found, LegacyRoster roster) {
        Set<String> all = new TreeSet<>(found.keySet());
        all.addAll(isSplit() ? roster.expected() : roster.ids().keySet());
        String remedy = live.problem()
                .orElse("Make the same change to every one of legacy's period tables, or set a pattern that names "
                        + "other tables.");
        List<PhysicalTable> tables = new ArrayList<>();
        for (String name : all) {
            Found actual = found.get(name);
            names.periodOf(name)
                    .map(period -> new PhysicalTable.Address(Role.LEGACY, store.keyspace(), name, period))
                    .ifPresent(address -> tables.add(new PhysicalTable(
                            table,
                            address,
                            actual == null ? table.schema() : actual.schema(),
                            actual == null ? 1 : actual.buckets(),
                            limits,
                            new Misfits(
                                    actual == null ? dropped(name) : null, Map.of(), pathsOf(table, actual), remedy))));
        }
        return new Side(store, names, new PhysicalTables(tables, Long.MIN_VALUE));
    }

    private static PhysicalPaths pathsOf(Table table, @Nullable Found actual) {
        Map<String, String> names = new HashMap<>();
        for (StoredPath stored : actual == null ? List.<StoredPath>of() : actual.paths()) {
            table.accessPaths().stream().filter(stored::is).forEach(path -> names.put(path.signature(), stored.name()));
        }
        return new PhysicalPaths(names, Map.of());
    }

    private String dropped(String name) {
        String problem =
                "Table %s: legacy table %s.%s has been dropped.".formatted(spec.name(), store.keyspace(), name);
        return isSplit()
                ? problem + " Restore it. If its rows are meant to be gone, list " + name
                        + " under 'acknowledge', and the period is then empty in legacy."
                : problem;
    }
}
