package io.dateline.internal.catalog;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The target of an earlier migration, as the legacy of the next. Its catalog describes it, and it goes on getting its
 * period tables. It has a logical table of its own, onto which the present one is mapped.
 */
final class EarlierGeneration implements SourceCatalog {
    private final LiveTable own;
    private final TargetCatalog tables;
    private final LiveTable live;
    private volatile Table followed;

    /** Reads the generation's catalog, which blocks. */
    EarlierGeneration(TableConfig spec, Generation generation, Connector store, Catalogs.Environment environment) {
        this.own = Catalogs.columnsIn(
                generation.alone(spec, generation.layout().buckets()), store.connect(), generation.number());
        this.tables = new TargetCatalog(own, store, null, generation.number(), environment);
        tables.expect(generation.catalog());
        tables.refresh();
        this.followed = own.get();
        this.live = own.alongside(new Table(
                generation.asLegacyOf(spec),
                followed.schema(),
                followed.drops(),
                followed.accessPaths(),
                followed.codecs()));
    }

    LiveTable live() {
        return live;
    }

    TargetCatalog tables() {
        return tables;
    }

    @Override
    public CompletableFuture<Side> covering(TimeRange times) {
        return tables.covering(times);
    }

    @Override
    public StoreClient store() {
        return tables.store();
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A table is replaced only when it changes.
    public Table table() {
        if (own.get() != followed) {
            synchronized (this) {
                Table latest = own.get();
                live.follow(latest.schema(), latest.drops(), latest.accessPaths());
                followed = latest;
            }
        }
        return live.get();
    }

    @Override
    public Side side() {
        return tables.loaded().orElseThrow();
    }

    @Override
    public Listing listing() {
        Map<String, SchemaListing.Listed> listed = tables.listing().tables();
        Map<TimeRange, SchemaListing.Listed> byPeriod = new HashMap<>();
        for (PhysicalTable physical : side().tables().tables()) {
            Optional.ofNullable(listed.get(physical.name())).ifPresent(found -> byPeriod.put(physical.period(), found));
        }
        return new Listing(table(), byPeriod);
    }

    @Override
    public void refresh() {
        tables.reread();
    }

    @Override
    public void follow() {
        tables.follow(false);
    }

    @Override
    public void recheck() {
        tables.follow(true);
    }

    @Override
    public void checkForJobs() {
        own.check();
        tables.refresh();
    }

    @Override
    public String fingerprint() {
        return tables.listing().shapes() + tables.fingerprint();
    }
}
