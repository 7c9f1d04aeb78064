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
import io.dateline.TableGroup;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.Observation;
import io.dateline.internal.sync.GroupSync;
import io.dateline.internal.sync.JobSettings;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.TableSync;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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
    private final Options options;
    private final Workers workers;
    private final TableLocator locator;
    private final ControlStores stores;
    private final List<Succession> successions = new ArrayList<>();

    /** Replaced as a whole, so that looking a table up never waits for another to open. */
    private volatile Map<String, OpenTable> tables = Map.of();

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
            LeaseTerms lease,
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
        this.options = options;
        this.workers = new Workers(options.clock());
        this.locator = new TableLocator(
                this.legacy,
                this.target,
                target != null,
                new Catalogs.Environment(options.calendar(), options.limits(), workers));
        this.stores =
                new ControlStores(options.migration(), options.lease(), workers, tasks.apply(workers.blocking()), true);
    }

    @Override
    public synchronized RoutedTable open(TableSpec described) {
        TableConfig spec = TableConfig.of(described);
        if (closed) {
            throw new ConfigurationException(spec.name(), "it cannot be opened, since Dateline has been closed.");
        }
        if (tables.containsKey(spec.name())) {
            throw new ConfigurationException(spec.name(), "it is open already. Open each table once, and share it.");
        }
        OpenTable opened = new OpenTable(serve(locator.locate(spec)), workers);
        Succession succession = new Succession(opened, generation -> serve(locator.retired(spec, generation)), stores);
        try {
            // A retirement may be under way, and the next migration must not begin without this instance.
            succession.turn();
        } catch (RuntimeException e) {
            succession.close();
            throw e;
        }
        successions.add(succession);
        Map<String, OpenTable> more = new LinkedHashMap<>(tables);
        more.put(spec.name(), opened);
        tables = more;
        Observation.tell(options.observer(), listener -> listener.opened(this, opened));
        return opened;
    }

    @Override
    public List<RoutedTable> tables() {
        return List.copyOf(tables.values());
    }

    @Override
    public Migration migration(String table) {
        OpenTable open = find(table);
        return new PresentMigration(() -> open.served().migration());
    }

    @Override
    public Sync sync(String table) {
        OpenTable open = find(table);
        return new TableSync(() -> open.served().sync(), JobSettings.of(stores, options.sync()));
    }

    @Override
    public TableGroup group(String... names) {
        List<OpenTable> named = Arrays.stream(names).map(this::find).distinct().toList();
        return new GroupSync(
                () -> (names.length == 0 ? tables.values() : named)
                        .stream()
                                .map(table -> table.served().sync())
                                .sorted(Comparator.comparing(SyncTable::name))
                                .toList(),
                names.length == 0,
                name -> served(name).migration().status(),
                JobSettings.of(stores, options.sync()));
    }

    @Override
    public List<StoreHealth> health() {
        return new StoreChecks(tables.values().stream().map(OpenTable::served).toList(), workers).run(legacy, target);
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            stores.closeJobs();
            Futures.all(successions.stream()
                            .map(table -> CompletableFuture.runAsync(table::close, workers.blocking()))
                            .toList())
                    .join();
            stores.close();
        }
    }

    ServedTable served(String table) {
        return find(table).served();
    }

    private ServedTable serve(TableLocator.Location location) {
        return ServedTable.open(location, locator.hasTarget(), stores, options, workers);
    }

    private OpenTable find(String table) {
        Map<String, OpenTable> open = tables;
        List<String> names = List.copyOf(open.keySet());
        int found = RowShape.find(names, table.strip());
        if (found < 0) {
            throw new InvalidRequestException("No table '%s' is routed. These are: %s.".formatted(table, names));
        }
        return requireNonNull(open.get(names.get(found)));
    }
}
