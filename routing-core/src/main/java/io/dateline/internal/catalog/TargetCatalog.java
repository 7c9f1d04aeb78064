package io.dateline.internal.catalog;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Workers;
import java.time.Clock;
import java.time.Instant;
import java.time.Period;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    private static final Logger LOG = LoggerFactory.getLogger(TargetCatalog.class);

    private final Table table;
    private final Connector connector;
    private final @Nullable StoreClient legacy;
    private final Clock calendar;
    private final Limits limits;
    private final Workers workers;
    private final Object installing = new Object();
    private volatile @Nullable TargetSchema schema;
    private volatile @Nullable Snapshot snapshot;
    private volatile @Nullable String expectedId;
    private @Nullable CompletableFuture<Side> lastReload;
    private @Nullable CompletableFuture<Side> nextReload;

    private record Snapshot(long version, @Nullable String id, Side side) {}

    public TargetCatalog(
            Table table,
            Connector connector,
            @Nullable StoreClient legacy,
            Clock calendar,
            Limits limits,
            Workers workers) {
        this.table = table;
        this.connector = connector;
        this.legacy = legacy;
        this.calendar = calendar;
        this.limits = limits;
        this.workers = workers;
        // A bad pattern is reported now, even if the target cannot be reached.
        TargetSchema.names(table.spec(), false);
    }

    @Override
    public CompletableFuture<Side> covering(TimeRange times) {
        Snapshot current = snapshot;
        if (current != null
                && current.id() != null
                && (expectedId == null || current.id().equals(expectedId))) {
            PhysicalTables tables = current.side().tables();
            if (tables.covers(times)
                    || tables.covers(times.intersect(
                            TimeRange.before(horizon(current.side().names()))))) {
                return completedFuture(current.side());
            }
        }
        return reloadAfterNow();
    }

    /**
     * Connects, reads the catalog and checks it against the table. Creates no table.
     *
     * @throws StoreException if the target cannot be reached
     * @throws ConfigurationException if it does not fit the settings
     */
    public Side refresh() {
        return install(CatalogRecord.read(schema().store(), table.name())).side();
    }

    /** What {@link #provide} would do for rows from a time on. Changes nothing. */
    public TargetPreview preview(long from) {
        return TargetPreview.of(table, schema(), new TimeRange(from, horizon(schema().names())), limits);
    }

    /** The target's share of {@link Catalogs#schemaFingerprint}. Its columns follow legacy's, so only losses count. */
    String fingerprint() {
        TableNames names = schema().names();
        SchemaListing listing =
                SchemaListing.read(store(), name -> names.periodOf(name).isPresent());
        List<String> ids = names.periods().split() == Split.NONE
                ? listing.tables().values().stream().map(SchemaListing.Listed::id).toList()
                : List.of();
        return List.of(listing.types(), listing.drops(), ids).toString();
    }

    StoreClient store() {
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

    /** Makes sure that the catalog exists, with a table for every period from a row time to the horizon. */
    public Side provide(long from) {
        refresh();
        TimeRange needed = new TimeRange(from, horizon(schema().names()));
        new TableCreator(table, schema(), limits).provide(needed, calendar.millis());
        return refresh();
    }

    /**
     * Raises the recorded floor to what retention allows.
     *
     * @return whether tables below the floor await {@link #dropExpired}
     */
    public boolean raiseFloor() {
        Period retention = table.spec().upkeep().retention();
        if (retention == null || id().isEmpty()) {
            return false;
        }
        Instant oldestKept =
                calendar.instant().atZone(table.spec().zone()).minus(retention).toInstant();
        long floor =
                schema().names().periods().containing(oldestKept.toEpochMilli()).from();
        CatalogRecord record = update(current -> current.withFloorAtLeast(floor));
        return record.tables().stream().anyMatch(entry -> entry.to() <= record.floor());
    }

    /** Drops the tables below a floor that every instance is known to have read. */
    public void dropExpired(long settledFloor) {
        StoreClient store = schema().store();
        for (CatalogRecord.Entry entry : update(UnaryOperator.identity()).tables()) {
            if (entry.to() <= settledFloor) {
                LOG.info("Retention drops target table {}.{}", store.keyspace(), entry.name());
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

    private CatalogRecord update(UnaryOperator<CatalogRecord> change) {
        SharedDocuments.Versioned<CatalogRecord> updated = CatalogRecord.documents(schema().store())
                .update(table.name(), current -> change.apply(current.orElseThrow(this::wrongCatalog)));
        install(Optional.of(updated));
        return updated.value();
    }

    private long horizon(TableNames names) {
        return names.periods().horizon(calendar.millis(), table.spec().upkeep().ahead());
    }

    /** Callers share a reload that has yet to begin. One already under way may have read too early for them. */
    private synchronized CompletableFuture<Side> reloadAfterNow() {
        if (nextReload == null) {
            CompletableFuture<?> previous = lastReload == null ? Futures.done() : lastReload;
            nextReload = previous.handleAsync((ignored, failure) -> beginReload(), workers.blocking());
            lastReload = nextReload;
        }
        return nextReload.copy();
    }

    private Side beginReload() {
        synchronized (this) {
            nextReload = null;
        }
        return refresh();
    }

    private TargetSchema schema() {
        TargetSchema connected = schema;
        if (connected == null) {
            connected = new TargetSchema(table, connector.connect(), legacy, limits);
            schema = connected;
        }
        return connected;
    }

    private Snapshot install(Optional<SharedDocuments.Versioned<CatalogRecord>> read) {
        TargetSchema target = schema();
        String id = read.map(versioned -> versioned.value().id()).orElse(null);
        if (expectedId != null && !expectedId.equals(id)) {
            throw wrongCatalog();
        }
        synchronized (installing) {
            Snapshot current = snapshot;
            long version = read.map(SharedDocuments.Versioned::version).orElse(0L);
            boolean sameCatalog = current != null && Objects.equals(current.id(), id);
            if (current != null && sameCatalog && current.version() >= version) {
                return current;
            }
            PhysicalTables loaded =
                    current != null && sameCatalog ? current.side().tables() : PhysicalTables.NONE;
            PhysicalTables tables = read.map(versioned -> target.load(versioned.value(), loaded))
                    .orElse(PhysicalTables.NONE);
            if (legacy == null && !tables.tables().isEmpty()) {
                // With legacy retired, what came before the first table is nowhere.
                tables = new PhysicalTables(
                        tables.tables(), tables.tables().get(0).period().from());
            }
            Snapshot next = new Snapshot(version, id, new Side(target.store(), target.names(), tables));
            snapshot = next;
            return next;
        }
    }

    private ConfigurationException wrongCatalog() {
        return new ConfigurationException(
                table.name(),
                ("its routes belong to the target whose catalog is %s, and keyspace %s of the configured target does "
                                + "not have that catalog. Check the target's contact points and keyspace.")
                        .formatted(expectedId, schema().store().keyspace()));
    }
}
