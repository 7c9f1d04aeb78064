package io.dateline.internal.sync.unit;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.PassTotals;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncReport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** A table in two stores with no serving instance: sessions, a definition and routes, as another process would have. */
final class Bench {
    static final Timing TIMING = new Timing(Duration.ofSeconds(20), Duration.ofMillis(300));

    final Table table;
    UnitRunner.Stores stores;
    Timing timing = TIMING;
    Lifetime stated = Lifetime.UNKNOWN;
    Runnable onCheck = () -> {};
    Runnable onConfirm = () -> {};

    Bench(CqlSession legacySession, CqlSession targetSession, TableSpec spec, Instant cutover, Clock calendar) {
        Workers workers = new Workers(Clock.systemUTC());
        Connector connector = new Connector(Role.LEGACY, Store.of(legacySession), null);
        StoreClient legacy = connector.connect();
        Catalogs catalogs = Catalogs.ofOwnTables(
                TableConfig.of(spec),
                legacy,
                null,
                new Connector(Role.TARGET, Store.of(targetSession), connector),
                new Catalogs.Environment(calendar, Limits.DEFAULT, workers));
        catalogs.target().provide(cutover.toEpochMilli());
        table = catalogs.table();
        stores = new CqlStores(catalogs);
    }

    Bench(CqlSession legacy, CqlSession target, TableSpec spec) {
        this(legacy, target, spec, Route.BEGINNING, Clock.systemUTC());
    }

    SyncReport run(Task task) {
        return run(task, Phase.SHADOW_READ);
    }

    SyncReport run(Task task, Phase phase) {
        Routes routes = Routes.of(Timeline.LEGACY.with(TimeRange.ALL, any -> phase), Map.of());
        UnitRunner runner = new UnitRunner(table, stores, routes, timing, () -> stated, 100);
        RouteGuard watch = new RouteGuard() {
            @Override
            public void check() {
                onCheck.run();
            }

            @Override
            public void confirm() {
                onConfirm.run();
            }
        };
        Set<Role> sources = Set.of(Role.primaryIn(phase));
        Set<Integer> proven = task != Task.VERIFY
                ? Set.of()
                : runner.plan(Task.DIGEST, sources, 1, Set.of()).stream()
                        .map(unit -> shipped(runner.run(unit, Pace.UNHINDERED, watch))
                                .digests())
                        .map(digests -> digests == null ? Digests.UNKNOWN : digests)
                        .reduce(Digests.NONE, Digests::plus)
                        .equalGroups();
        List<Unit> units = runner.plan(task, sources, 1, proven);
        PassTotals outcome = new PassTotals(task, 100);
        outcome.resume(units, Map.of())
                .forEach(unit -> outcome.add(shipped(runner.run(shipped(unit), Pace.UNHINDERED, watch))));
        return outcome.report();
    }

    /** Runs something once, between the reading of a unit's first page and its writing. */
    void afterFirstRead(Runnable action) {
        AtomicInteger checks = new AtomicInteger();
        onCheck = () -> {
            if (checks.incrementAndGet() == 2) {
                action.run();
            }
        };
    }

    /** Units and results must survive the trip to another JVM. */
    @SuppressWarnings("unchecked")
    private static <T> T shipped(T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new java.io.ObjectOutputStream(bytes).writeObject(value);
            return (T) new java.io.ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
