package io.dateline.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Observer;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowSettings;
import io.dateline.oracle.Stores;
import io.dateline.sync.Job;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A table {@code (account, at, n, doc)} of its own in a pair of keyspaces, and the instances that serve it. */
final class Fleet implements AutoCloseable {
    static final Instant CUTOVER = Instant.parse("2024-02-01T00:00:00Z");
    static final Instant BEFORE = Instant.parse("2024-01-20T00:00:00Z");
    static final Instant AFTER = Instant.parse("2024-02-05T00:00:00Z");
    static final Scope ALL = Scope.all().from(CUTOVER);
    static final Duration WAIT = Duration.ofSeconds(30);
    static final MigrationSettings QUICK = MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(100));
    /** For tests that wait out a grace period. */
    static final MigrationSettings SHORT_GRACE =
            QUICK.withDeadlineAndGrace(Duration.ofMillis(1500), Duration.ofMillis(1600));

    private static final AtomicInteger TABLES = new AtomicInteger();

    final Stores stores;
    final String name = "t" + TABLES.incrementAndGet();
    MigrationSettings settings = QUICK;
    Function<MigrationSettings, LeaseTerms> leases = LeaseTerms::of;
    Limits limits = Limits.DEFAULT;
    ShadowSettings shadowReads = ShadowSettings.DEFAULT.withSamplePercent(0);
    Clock calendar = Clock.fixed(Instant.parse("2024-02-10T00:00:00Z"), ZoneOffset.UTC);
    Function<Executor, PeriodicTasks> tasks = PeriodicTasks::on;
    CqlSession legacySession;
    CqlSession targetSession;
    /** What an instance is given as its target; null for none. */
    UnaryOperator<Store> target = store -> store;

    private final AtomicLong skippedMillis = new AtomicLong();
    private final Clock clock =
            ((InstantSource) () -> Instant.now().plusMillis(skippedMillis.get())).withZone(ZoneOffset.UTC);
    private final List<Engine> engines = new ArrayList<>();

    record Instance(Fleet fleet, Engine engine, RoutedTable table, Link legacy, Link target) {
        Migration migration() {
            return engine.migration(table.spec().name());
        }

        Sync sync() {
            return engine.sync(table.spec().name()).with(SyncOptions.DEFAULT.withSplits(2));
        }

        /** The same instance, which opens another table too. */
        Instance serving(Fleet other, TableSpec.Builder spec) {
            return new Instance(other, engine, engine.open(spec.build()), legacy, target);
        }

        SyncGates gate() {
            return served().control().syncGates();
        }

        ResolvedScope rows(Scope scope) {
            return ResolvedScope.of(served().catalogs().table(), scope);
        }

        String id() {
            return migration().status().instances().stream()
                    .filter(MigrationStatus.Instance::self)
                    .findFirst()
                    .orElseThrow()
                    .id();
        }

        void put(long account, Instant at, int n) {
            table.write(row(account, at, n));
        }

        Integer get(long account, Instant at) {
            return table.list(Query.where(key(account, at))).stream()
                    .map(row -> row.getInt("n"))
                    .findFirst()
                    .orElse(null);
        }

        Phase phase(long account, Instant at) {
            return served().control()
                    .routes()
                    .current()
                    .of(String.valueOf(account))
                    .phaseAt(at.toEpochMilli());
        }

        void move(Move move) {
            migration().move(move, WAIT);
        }

        /** Records a clean verification as soon as one may begin. */
        void verify(Scope scope) {
            SyncGates.Readiness ready = soon().until(
                            () -> {
                                SyncGates.Readiness readiness = gate().readyToVerify(rows(scope));
                                if (readiness instanceof SyncGates.Held held
                                        && held.hold().gate() == Hold.Gate.GRACE) {
                                    fleet.skip(gate().settings().grace());
                                }
                                return readiness;
                            },
                            SyncGates.Settled.class::isInstance);
            assertThat(recordClean((SyncGates.Settled) ready)).isTrue();
        }

        boolean recordClean(SyncGates.Settled ready) {
            return gate().recordClean(ready, served().catalogs().schemaFingerprint(), "test");
        }

        List<AuditEntry.Action> actions() {
            return migration().audit(100).stream().map(AuditEntry::action).toList();
        }

        /** As kill -9 looks to the stores. */
        void kill() {
            legacy.cut();
            target.cut();
            engine.close();
        }

        private ServedTable served() {
            return engine.served(table.spec().name());
        }
    }

    Fleet(Stores stores) {
        this.stores = stores;
        this.legacySession = stores.legacy.node().session();
        this.targetSession = stores.target.node().session();
        stores.onLegacy("CREATE TABLE " + stores.inLegacy(name)
                + " (account bigint, at timestamp, n int, doc text, PRIMARY KEY (account, at))");
    }

    static ConditionFactory soon() {
        return await().atMost(WAIT).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    static Mutation.Insert row(long account, Instant at, int n) {
        return Mutation.insert(Map.of("account", account, "at", at, "n", n));
    }

    static Condition[] key(long account, Instant at) {
        return new Condition[] {Condition.eq("account", account), Condition.eq("at", at)};
    }

    static void assertHeld(Hold.Gate gate, Runnable move, String... words) {
        assertThatThrownBy(move::run).isInstanceOfSatisfying(MoveHeldException.class, held -> {
            assertThat(held.hold().gate()).as(held.getMessage()).isEqualTo(gate);
            Stream.of(words).forEach(word -> assertThat(held).hasMessageContaining(word));
        });
    }

    /** Puts every instance's clock forward, which gates go by. Leases and silence go by real time. */
    void skip(Duration time) {
        skippedMillis.addAndGet(time.toMillis());
    }

    /** Waits for a job, and spares it the grace periods that it waits for. Nothing may be writing. */
    <R> R finish(Job<R> job) {
        Set<String> skipped = new HashSet<>();
        soon().untilAsserted(() -> {
            String activity = job.status().activity();
            if (activity.contains("may land until") && skipped.add(activity)) {
                skip(settings.grace());
            }
            assertThat(job.result()).as("%s", job.status()).isDone();
        });
        return job.await();
    }

    TableSpec.Builder spec() {
        return TableSpec.builder(name).time("at").account("account");
    }

    TableSpec.Builder fixed(Phase phase) {
        return spec().route(Route.of(phase, CUTOVER));
    }

    Instance start() {
        return start(spec());
    }

    Instance start(TableSpec.Builder spec) {
        Link toLegacy = new Link(legacySession);
        Link toTarget = new Link(targetSession);
        Engine engine = new Engine(
                TableConfig.of(spec.build()).legacyRetired()
                        ? null
                        : Store.of(toLegacy.session).withKeyspace(stores.legacy.name()),
                target.apply(Store.of(toTarget.session).withKeyspace(stores.target.name())),
                new Engine.Options(
                        clock,
                        calendar,
                        limits,
                        settings,
                        leases.apply(settings),
                        shadowReads,
                        SyncOptions.DEFAULT,
                        Observer.NONE,
                        Map.of()),
                tasks);
        engines.add(engine);
        return new Instance(this, engine, engine.open(spec.build()), toLegacy, toTarget);
    }

    /** Every row in SHADOW_READ and verified, on an instance with deadlines that a busy machine can meet. */
    Instance startVerified(TableSpec.Builder spec) {
        settings = SHORT_GRACE;
        Instance first = start(spec);
        first.move(Move.to(Phase.SHADOW_READ, ALL));
        first.verify(ALL);
        settings = QUICK;
        return restart(spec);
    }

    Instance restart(TableSpec.Builder spec) {
        close();
        return start(spec);
    }

    /** A row's n, its write time and its TTL, straight from a store; null if the row is not there. */
    Row stored(Role role, long account, Instant at) {
        String cql = "SELECT n, writetime(n), ttl(n) FROM %s WHERE account = ? AND at = ?";
        return on(role, cql, account, at).one();
    }

    Integer value(Role role, long account, Instant at) {
        Row row = stored(role, account, at);
        return row == null ? null : row.getInt(0);
    }

    /** Gives legacy one row, written long ago, for each of so many accounts. */
    void fill(int accounts) {
        Futures.await(Futures.forEach(
                LongStream.range(0, accounts).boxed().toList(),
                32,
                account -> stores.legacy
                        .node()
                        .session()
                        .executeAsync(
                                "INSERT INTO " + stores.inLegacy(name)
                                        + " (account, at, n) VALUES (?, ?, 1) USING TIMESTAMP 1000",
                                account,
                                AFTER)
                        .toCompletableFuture()));
    }

    /** Runs CQL in which %s is the table. */
    ResultSet on(Role role, String cql, Object... values) {
        return role == Role.LEGACY
                ? stores.onLegacy(cql.formatted(stores.inLegacy(name)), values)
                : stores.onTarget(cql.formatted(stores.inTarget(name)), values);
    }

    /** Runs CQL in which %s is the control table, and the last value to bind is an instance's id. */
    ResultSet onInstance(String cql, Object... values) {
        return stores.onLegacy(
                cql.formatted(stores.inLegacy("dateline_control")) + " WHERE name = '" + name
                        + "' AND list = 'instances' AND id = ?",
                values);
    }

    @Override
    public void close() {
        engines.forEach(Engine::close);
        engines.clear();
    }
}
