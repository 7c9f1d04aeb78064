package io.dateline.internal.catalog;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Workers;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Legacy's tables, which belong to the application: they are found in the schema, and never created or changed. A table
 * once seen is not forgotten, so that dropping one fails reads where it would have shortened them.
 */
public final class LegacyCatalog implements Catalog {
    private final Table table;
    private final StoreClient store;
    private final TableNames names;
    private final Clock calendar;
    private final Limits limits;
    private final Workers workers;
    private final Map<TimeRange, PhysicalTable> known = new HashMap<>();
    private volatile Snapshot snapshot;

    private record Snapshot(Metadata basis, Side side, int defaultTtl) {}

    public LegacyCatalog(Table table, StoreClient store, Clock calendar, Limits limits, Workers workers) {
        this.table = table;
        this.store = store;
        this.names = names(table.spec());
        this.calendar = calendar;
        this.limits = limits;
        this.workers = workers;
        this.snapshot = scan();
        snapshot.side().tables().tables().forEach(physical -> store.schema().awaitActive(physical.name()));
    }

    static TableNames names(TableSpec spec) {
        return new TableNames(spec.name(), spec.legacy(), spec.zone(), spec.name());
    }

    public StoreClient store() {
        return store;
    }

    @Override
    public CompletableFuture<Side> covering(TimeRange times) {
        Side side = current().side();
        long newest = side.tables()
                .tables()
                .get(side.tables().tables().size() - 1)
                .period()
                .to();
        if (side.tables().covers(times.intersect(new TimeRange(newest, calendar.millis() + 1)))) {
            return completedFuture(side);
        }
        return store.schema().tableNames().thenApplyAsync(this::catchUp, workers.blocking());
    }

    /** Finds tables that are new, for a session that does not follow schema changes. Blocks. */
    public void refresh() {
        if (names.periods().split() != Split.NONE) {
            catchUp(Futures.await(store.schema().tableNames()));
        }
    }

    /** The materialized views of legacy's tables. */
    public Set<String> views() {
        Set<String> bases = current().side().tables().tables().stream()
                .map(PhysicalTable::name)
                .collect(Collectors.toSet());
        return store.schema().cached().stream()
                .flatMap(keyspace -> keyspace.getViews().values().stream())
                .filter(view -> bases.contains(view.getBaseTable().asInternal()))
                .map(view -> view.getName().asInternal())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Legacy's share of {@link Catalogs#schemaFingerprint}. */
    String fingerprint() {
        SchemaListing listing =
                SchemaListing.read(store, name -> names.periodOf(name).isPresent());
        List<String> ids = names.periods().split() == Split.NONE
                ? listing.tables().values().stream().map(SchemaListing.Listed::id).toList()
                : List.of();
        return List.of(listing.shapes(), listing.types(), listing.drops(), ids).toString();
    }

    int defaultTtl() {
        return current().defaultTtl();
    }

    private Side catchUp(Set<String> existing) {
        PhysicalTables tables = current().side().tables();
        if (!existing.stream().flatMap(name -> names.periodOf(name).stream()).allMatch(tables::covers)) {
            store.schema().refresh();
        }
        return current().side();
    }

    private Snapshot current() {
        Snapshot current = snapshot;
        if (current.basis() == store.session().getMetadata()) {
            return current;
        }
        synchronized (this) {
            snapshot = scan();
            return snapshot;
        }
    }

    private Snapshot scan() {
        Metadata basis = store.session().getMetadata();
        Map<TimeRange, TableMetadata> found = store.schema()
                .cached()
                .map(keyspace -> Schemas.matching(keyspace, names))
                .orElse(Map.of());
        found.forEach((period, metadata) -> known.computeIfAbsent(
                period,
                absent -> new PhysicalTable(
                        table,
                        new PhysicalTable.Address(
                                Role.LEGACY,
                                store.keyspace(),
                                metadata.getName().asInternal(),
                                period),
                        Schemas.of(metadata),
                        Schemas.label(metadata)
                                .map(Ddl.Label::buckets)
                                .orElse(table.spec().legacy().buckets()),
                        limits)));
        int defaultTtl = found.entrySet().stream()
                .max(Comparator.comparingLong(entry -> entry.getKey().from()))
                .map(entry -> Schemas.defaultTtl(entry.getValue()))
                .orElse(table.schema().defaultTtl());
        return new Snapshot(
                basis,
                new Side(store, names, new PhysicalTables(List.copyOf(known.values()), Long.MIN_VALUE)),
                defaultTtl);
    }
}
