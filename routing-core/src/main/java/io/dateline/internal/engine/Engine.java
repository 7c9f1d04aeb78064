package io.dateline.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.CqlSession;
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
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.Observation;
import io.dateline.internal.sync.GroupSync;
import io.dateline.internal.sync.JobSettings;
import io.dateline.internal.sync.TableSync;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens tables over one pair of stores. */
public final class Engine implements Dateline {
    private static final int TABLES_AT_ONCE = 16;

    private final @Nullable Store legacy;
    private final @Nullable Store target;
    private final Options options;
    private final Workers workers;
    private final Executor statusReaders;
    private final PeriodicTasks tasks;
    private final Keyspace usual;
    private final Map<String, Keyspace> others = new ConcurrentHashMap<>();
    private final List<Succession> successions = new ArrayList<>();
    private @Nullable SessionTables sessionTables;

    /** Replaced as a whole, so that looking a table up never waits for another to open. */
    private volatile Map<String, OpenTable> tables = Map.of();

    private boolean closed;

    /**
     * What the builder was given, beside the stores.
     *
     * @param clock see {@link Workers#clock}
     * @param targetKeyspaces by the exact name of a keyspace of legacy
     */
    public record Options(
            Clock clock,
            Clock calendar,
            Limits limits,
            MigrationSettings migration,
            LeaseTerms lease,
            ShadowSettings shadowReads,
            SyncOptions sync,
            Observer observer,
            Map<String, String> targetKeyspaces) {}

    /** A table that follows its routes, and that callers cannot find yet. */
    private record Started(String name, OpenTable table, Succession succession) {}

    public Engine(@Nullable Store legacy, @Nullable Store target, Options options) {
        this(legacy, target, options, PeriodicTasks::on);
    }

    /** Takes what runs the background work, so that a simulation can decide when each instance acts. */
    Engine(@Nullable Store legacy, @Nullable Store target, Options options, Function<Executor, PeriodicTasks> tasks) {
        if (legacy == null && target == null) {
            throw new ConfigurationException("Dateline has no store. Give it a legacy store, a target, or both.");
        }
        this.legacy = legacy;
        this.target = target;
        this.options = options;
        this.workers = new Workers(options.clock());
        this.statusReaders = workers.blocking(TABLES_AT_ONCE);
        this.tasks = tasks.apply(workers.blocking());
        this.usual = Keyspace.of(legacy, target, options, workers, this.tasks);
    }

    @Override
    public synchronized List<RoutedTable> openAll(List<TableSpec> described) {
        List<TableConfig> specs = described.stream().map(TableConfig::of).toList();
        checkMayOpen(specs);
        if (specs.isEmpty()) {
            return List.of();
        }
        // The first finds or makes what they all share, such as connections and the control tables.
        List<RoutedTable> opened = new ArrayList<>(List.of(add(start(specs.get(0)))));
        Map<TableConfig, Started> started = Collections.synchronizedMap(new IdentityHashMap<>());
        List<TableConfig> others = specs.subList(1, specs.size());
        Throwable failure = Futures.forEach(
                        others,
                        TABLES_AT_ONCE,
                        spec -> CompletableFuture.runAsync(() -> started.put(spec, start(spec)), workers.blocking()))
                .handle((done, error) -> error)
                .join();
        others.stream().map(started::get).filter(Objects::nonNull).forEach(table -> opened.add(add(table)));
        return failure == null ? opened : Futures.await(failedFuture(failure));
    }

    @Override
    public synchronized CqlSession session() {
        if (sessionTables == null) {
            sessionTables = new SessionTables(
                    usual.own(), tables.values(), () -> CompletableFuture.runAsync(this::close, workers.blocking()));
        }
        return sessionTables.session();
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
        return new TableSync(
                () -> open.served().sync(), JobSettings.of(open.keyspace().stores(), options.sync()));
    }

    @Override
    public TableGroup group(String... names) {
        boolean all =
                names.length == 0 || (names.length == 1 && names[0].strip().endsWith(".*"));
        List<OpenTable> named = all
                ? inKeyspace(names)
                : Arrays.stream(names).map(this::find).distinct().toList();
        List<Keyspace> keyspaces =
                named.stream().map(OpenTable::keyspace).distinct().toList();
        if (keyspaces.size() > 1) {
            throw new InvalidRequestException(
                    "Tables can move as one only within a keyspace. Name the tables of one, or all of them as 'keyspace.*'. These are open: %s."
                            .formatted(tables.keySet()));
        }
        Keyspace keyspace = keyspaces.isEmpty() ? usual : keyspaces.get(0);
        Supplier<Stream<ServedTable>> members = () -> (all ? tables.values() : named)
                .stream()
                        .filter(table -> table.keyspace().equals(keyspace))
                        .map(OpenTable::served)
                        .sorted(Comparator.comparing(table -> table.sync().name()));
        return new GroupSync(
                () -> members.get().map(ServedTable::sync).toList(),
                all,
                () -> Futures.sideBySide(
                        members.get().toList(),
                        statusReaders,
                        table -> table.migration().status()),
                JobSettings.of(keyspace.stores(), options.sync()));
    }

    /** Where there are several keyspaces, a store is reported as it is for the one that it serves worst. */
    @Override
    public List<StoreHealth> health() {
        Comparator<StoreHealth> worse = Comparator.comparing(
                        (StoreHealth store) -> store.problem() != null && store.need() == StoreHealth.Need.REQUIRED)
                .thenComparing(store -> store.problem() != null)
                .thenComparing(store -> store.need() == StoreHealth.Need.REQUIRED)
                .thenComparing(store -> store.need() == StoreHealth.Need.OPTIONAL)
                .thenComparing(store -> store.limitation() != null);
        List<List<StoreHealth>> each = keyspaces()
                .map(keyspace -> new StoreChecks(
                                tables.values().stream()
                                        .filter(table -> table.keyspace().equals(keyspace))
                                        .map(OpenTable::served)
                                        .toList(),
                                workers)
                        .run(keyspace.legacy(), keyspace.target()))
                .toList();
        return IntStream.range(0, Role.values().length)
                .mapToObj(store -> Collections.max(Lists.lazily(each, stores -> stores.get(store)), worse))
                .toList();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            keyspaces().forEach(keyspace -> keyspace.stores().closeJobs());
            Futures.all(successions.stream()
                            .map(table -> CompletableFuture.runAsync(table::close, workers.blocking()))
                            .toList())
                    .join();
            keyspaces().forEach(keyspace -> keyspace.stores().close());
        }
    }

    ServedTable served(String table) {
        return find(table).served();
    }

    private void checkMayOpen(List<TableConfig> specs) {
        Set<Map.Entry<Keyspace, String>> taken = new HashSet<>();
        tables.values()
                .forEach(
                        open -> taken.add(Map.entry(open.keyspace(), open.spec().name())));
        for (TableConfig spec : specs) {
            if (closed) {
                throw new ConfigurationException(spec.name(), "it cannot be opened, since Dateline has been closed.");
            } else if (!taken.add(Map.entry(keyspaceOf(spec), spec.name()))) {
                throw new ConfigurationException(
                        spec.name(), "it is open already. Open each table once, and share it.");
            }
        }
    }

    private Started start(TableConfig spec) {
        Keyspace keyspace = keyspaceOf(spec);
        OpenTable table =
                new OpenTable(keyspace, serve(keyspace, keyspace.locator().locate(spec)), workers);
        Succession succession = new Succession(
                table, generation -> serve(keyspace, keyspace.locator().retired(spec, generation)), keyspace.stores());
        try {
            // A retirement may be under way, and the next migration must not begin without this instance.
            succession.turn();
        } catch (RuntimeException e) {
            succession.close();
            throw e;
        }
        return new Started(spec.qualifiedName(), table, succession);
    }

    private RoutedTable add(Started started) {
        successions.add(started.succession());
        Map<String, OpenTable> more = new LinkedHashMap<>(tables);
        more.put(started.name(), started.table());
        tables = more;
        if (sessionTables != null) {
            sessionTables.add(started.table());
        }
        Observation.tell(options.observer(), listener -> listener.opened(this, started.table()));
        return started.table();
    }

    private ServedTable serve(Keyspace keyspace, TableLocator.Location location) {
        return ServedTable.open(location, keyspace.locator().hasTarget(), keyspace.stores(), options, workers);
    }

    private Stream<Keyspace> keyspaces() {
        return Stream.concat(Stream.of(usual), others.values().stream());
    }

    private Keyspace keyspaceOf(TableConfig spec) {
        String name = spec.keyspace();
        if (name == null || usual.own().keyspace().equals(Optional.of(name))) {
            return usual;
        }
        return others.computeIfAbsent(name, absent -> {
            String renamed = options.targetKeyspaces().get(name);
            Store inTarget = target != null || renamed == null
                    ? target
                    : Store.connecting(requireNonNull(legacy).session());
            return Keyspace.of(
                    legacy == null ? null : legacy.withKeyspace(Ddl.quote(name)),
                    inTarget == null
                            ? null
                            : inTarget.withKeyspace(Ddl.quote(Objects.requireNonNullElse(renamed, name))),
                    options,
                    workers,
                    tasks);
        });
    }

    /** Takes no name for all the open tables, or one such as {@code keyspace.*}. */
    private List<OpenTable> inKeyspace(String... pattern) {
        List<OpenTable> found = tables.values().stream()
                .filter(table -> pattern.length == 0
                        || table.keyspace()
                                .own()
                                .keyspace()
                                .filter(name -> pattern[0].strip().equalsIgnoreCase(name + ".*"))
                                .isPresent())
                .toList();
        if (found.isEmpty() && pattern.length > 0) {
            throw new InvalidRequestException(
                    "No table of '%s' is routed. These are: %s.".formatted(pattern[0], tables.keySet()));
        }
        return found;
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
