package io.dateline.internal.engine;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Observer;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.StoreHealth;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.Table;
import io.dateline.internal.read.Reader;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.shadow.ShadowReads;
import io.dateline.internal.shadow.ShadowStatistics;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.Observation;
import io.dateline.internal.sync.Sampler;
import io.dateline.internal.sync.SchemaRepair;
import io.dateline.internal.sync.TableSync;
import io.dateline.internal.sync.unit.RowMender;
import io.dateline.internal.write.WriteOrder;
import io.dateline.internal.write.Writer;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens tables over one pair of stores. */
public final class Engine implements Dateline {
    private final @Nullable Connector legacy;
    private final Connector target;
    private final boolean hasTarget;
    private final Options options;
    private final Workers workers;
    private final PeriodicTasks tasks;
    /** Replaced as a whole, so that looking a table up never waits for another to open. */
    private volatile Map<String, ServedTable> tables = Map.of();

    private boolean closed;

    /**
     * What the builder was given, beside the stores.
     *
     * @param clock see {@link Workers#clock}
     */
    public record Options(
            Clock clock,
            Clock calendar,
            Limits limits,
            MigrationSettings migration,
            ShadowSettings shadowReads,
            SyncOptions sync,
            Observer observer) {}

    public Engine(@Nullable Store legacy, @Nullable Store target, Options options) {
        this(legacy, target, options, PeriodicTasks::on);
    }

    /** Takes what runs the background work, so that a simulation can decide when each instance acts. */
    Engine(@Nullable Store legacy, @Nullable Store target, Options options, Function<Executor, PeriodicTasks> tasks) {
        this.legacy = legacy == null ? null : new Connector(Role.LEGACY, legacy, null);
        if (target != null) {
            this.target = new Connector(Role.TARGET, target, this.legacy);
        } else if (legacy != null) {
            this.target = new Connector(Role.TARGET, Store.connecting(legacy.session()), this.legacy);
        } else {
            throw new ConfigurationException("Dateline has no store. Give it a legacy store, a target, or both.");
        }
        this.hasTarget = target != null;
        this.options = options;
        this.workers = new Workers(options.clock());
        this.tasks = tasks.apply(workers.blocking());
    }

    @Override
    public synchronized RoutedTable open(TableSpec spec) {
        if (closed) {
            throw new ConfigurationException(spec.name(), "it cannot be opened, since Dateline has been closed.");
        }
        if (tables.containsKey(spec.name())) {
            throw new ConfigurationException(spec.name(), "it is open already. Open each table once, and share it.");
        }
        MigrationSettings settings = options.migration();
        Limits limits = options.limits();
        Observer observer = options.observer();
        Catalogs catalogs = catalogs(spec);
        ShadowStatistics findings = new ShadowStatistics(spec.name(), observer, options.clock());
        TableControl control = TableControl.start(
                catalogs,
                catalogs.home(),
                hasTarget || spec.supplied() != null,
                settings,
                findings::report,
                gates -> new RowMender(catalogs, gates),
                workers,
                tasks);
        RouteSource routes = control.routes();
        Reader reader = new Reader(catalogs, options.calendar(), limits, workers);
        Function<Table, Writer> writers = table -> new Writer(
                catalogs, table, routes, control.mirror(), reader, limits, settings.writeDeadline(), observer, workers);
        ShadowReads shadow = new ShadowReads(
                options.shadowReads(),
                reader,
                control.syncGates(),
                control.migration()::mirrorCounts,
                findings,
                workers);
        OpenTable opened = new OpenTable(
                catalogs,
                new Results(reader, catalogs.retries(), control.routesForReads(), shadow, observer, workers),
                writers,
                new WriteOrder(workers),
                workers);
        TableSync sync = TableSync.of(catalogs, control.migration(), control.syncGates(), workers);
        PeriodicTasks.Handle schemaRepair = tasks.start(
                "repairing table " + spec.name() + " after changes of schema",
                settings.poll(),
                new SchemaRepair(sync.with(options.sync()), control.schemaRepairs())::turn);
        Map<String, ServedTable> more = new LinkedHashMap<>(tables);
        more.put(spec.name(), new ServedTable(opened, catalogs, reader, control, shadow, sync, schemaRepair));
        tables = more;
        Observation.tell(observer, listener -> listener.opened(this, opened));
        return opened;
    }

    @Override
    public List<RoutedTable> tables() {
        return tables.values().stream().<RoutedTable>map(ServedTable::table).toList();
    }

    @Override
    public Migration migration(String table) {
        ServedTable served = served(table);
        return served.control()
                .migration(new Sampler(served.catalogs(), served.control().syncGates()));
    }

    @Override
    public Sync sync(String table) {
        return served(table).sync().with(options.sync());
    }

    @Override
    public List<StoreHealth> health() {
        return new StoreChecks(tables.values()).run(legacy, target);
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            Futures.all(tables.values().stream()
                            .map(served -> CompletableFuture.runAsync(served::close, workers.blocking()))
                            .toList())
                    .join();
        }
    }

    ServedTable served(String table) {
        Map<String, ServedTable> open = tables;
        List<String> names = List.copyOf(open.keySet());
        int found = RowShape.find(names, table.strip());
        if (found < 0) {
            throw new InvalidRequestException("No table '%s' is routed. These are: %s.".formatted(table, names));
        }
        return requireNonNull(open.get(names.get(found)));
    }

    private Catalogs catalogs(TableSpec spec) {
        Clock calendar = options.calendar();
        Limits limits = options.limits();
        if (spec.legacyRetired() || spec.supplied() != null) {
            return Catalogs.withoutLegacy(spec, target, calendar, limits, workers);
        }
        if (legacy == null) {
            throw new ConfigurationException(spec.name(), "there is no legacy store. Give one, or set legacy-retired.");
        }
        return Catalogs.withLegacy(spec, legacy.connect(), target, calendar, limits, workers);
    }
}
