package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.LegacyCatalog;
import io.dateline.internal.catalog.Schemas;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.read.Reader;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Workers;
import io.dateline.internal.write.Mirror;
import io.dateline.internal.write.Writer;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens tables over one pair of stores. */
public final class Engine implements Dateline {
    private static final Duration WRITE_TIME_LIMIT = Duration.ofSeconds(10);

    private final @Nullable Connector legacy;
    private final Connector target;
    private final Clock calendar;
    private final Limits limits;
    private final Workers workers = new Workers();
    private final Map<String, RoutedTable> tables = new LinkedHashMap<>();

    public Engine(@Nullable Store legacy, @Nullable Store target, Clock calendar, Limits limits) {
        this.legacy = legacy == null ? null : new Connector(Role.LEGACY, legacy, null);
        if (target != null) {
            this.target = new Connector(Role.TARGET, target, this.legacy);
        } else if (legacy != null) {
            this.target = new Connector(Role.TARGET, Store.connecting(legacy.session()), this.legacy);
        } else {
            throw new ConfigurationException("Dateline has no store. Give it a legacy store, a target, or both.");
        }
        this.calendar = calendar;
        this.limits = limits;
    }

    @Override
    public synchronized RoutedTable open(TableSpec spec) {
        if (tables.containsKey(spec.name())) {
            throw new ConfigurationException(spec.name(), "it is open already. Open each table once, and share it.");
        }
        Catalogs catalogs = catalogs(spec);
        Table table = catalogs.table();
        Routes fixed = spec.fixedRoutes() == null ? Routes.LEGACY : Routes.fixed(table, spec.fixedRoutes());
        fixed.span(phase -> phase != Phase.LEGACY)
                .ifPresent(routed -> catalogs.target().provide(routed.from()));
        RouteSource routes = new UnchangingRoutes(fixed);
        Reader reader = new Reader(catalogs, calendar, limits, workers);
        Mirror none = (phase, changes, deadline) -> failedFuture(new DatelineException(phase + " is not supported"));
        Writer writer = new Writer(catalogs, routes, none, reader, limits, WRITE_TIME_LIMIT, workers);
        RoutedTable opened = new OpenTable(table, new Results(reader, routes, workers), writer, workers);
        tables.put(spec.name(), opened);
        return opened;
    }

    @Override
    public synchronized List<RoutedTable> tables() {
        return List.copyOf(tables.values());
    }

    @Override
    public void close() {}

    private Catalogs catalogs(TableSpec spec) {
        if (spec.legacyRetired()) {
            StoreClient store = target.connect();
            Table table = new Table(
                    spec,
                    Schemas.inTarget(spec, store),
                    store.session().getContext().getCodecRegistry());
            return new Catalogs(table, null, new TargetCatalog(table, target, null, calendar, limits, workers));
        }
        if (legacy == null) {
            throw new ConfigurationException(spec.name(), "there is no legacy store. Give one, or set legacy-retired.");
        }
        StoreClient store = legacy.connect();
        Table table = new Table(
                spec,
                Schemas.inLegacy(spec, store),
                store.session().getContext().getCodecRegistry());
        return new Catalogs(
                table,
                new LegacyCatalog(table, store, calendar, limits, workers),
                new TargetCatalog(table, target, store, calendar, limits, workers));
    }

    private record UnchangingRoutes(Routes current) implements RouteSource, RouteSource.Lease {
        @Override
        public Lease beginWrite() {
            return this;
        }

        @Override
        public Routes routes() {
            return current;
        }

        @Override
        public void checkStillValid() {}

        @Override
        public void close() {}
    }
}
