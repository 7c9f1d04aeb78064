package io.dateline.schema;

import static io.dateline.schema.Deployment.COLUMNS;
import static io.dateline.schema.Deployment.CUTOVER;
import static io.dateline.schema.Deployment.FEBRUARY;
import static io.dateline.schema.Deployment.JANUARY;
import static io.dateline.schema.Deployment.monthly;
import static io.dateline.schema.Deployment.plain;
import static io.dateline.schema.Deployment.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.schema.Deployment.Instance;
import io.dateline.sync.Verdict;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.StrictStore;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where a store, or its operator, allows less than Cassandra does by default. */
@Tag("slow")
class StoreMismatchesTest {
    private static final Route IN_TARGET = Route.of(Phase.TARGET, CUTOVER);
    private static final List<Integer> TWELVE = IntStream.range(0, 12).boxed().toList();

    private final Deployment d = new Deployment();
    private final StrictStore keyspaces = StrictStore.keyspaces(d.target);

    @AfterEach
    void close() {
        d.close();
    }

    @Test
    void aStatementNamesNoMoreKeysThanTheSettingsAllow() {
        d.onLegacy("CREATE TABLE t (k int, c int, PRIMARY KEY (k, c))");
        TWELVE.forEach(i -> d.onLegacy("INSERT INTO t (k, c) VALUES (%d, 0)".formatted(i)));
        RecordingSession legacy = RecordingSession.of(d.stores.legacy.session());
        Instance a = d.start(
                d.stores
                        .dateline(FEBRUARY)
                        .legacy(Store.of(legacy).withMaxInPartitions(4).withMaxInProduct(6)),
                plain());

        assertThat(a.table().list(Query.where(Condition.in("k", TWELVE)))).hasSize(12);
        assertThat(a.table().list(Query.where(Condition.eq("k", 1), Condition.in("c", TWELVE))))
                .hasSize(1);

        assertThat(legacy.statements().stream()
                        .filter(statement -> statement instanceof BoundStatement)
                        .map(statement -> (BoundStatement) statement)
                        .filter(bound -> bound.getPreparedStatement().getQuery().contains(" IN ?"))
                        .map(bound ->
                                bound.getList(bound.size() - 1, Integer.class).size()))
                .containsExactly(4, 4, 4, 6, 6);
    }

    @Test
    void scyllasLimitIsLearntFromItsRefusal() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        StrictStore scylla = StrictStore.scylla(d.target).maxKeyRestrictions(5);
        d.target = scylla;
        Instance a = d.start(plain().route(Route.of(Phase.TARGET)));
        TWELVE.forEach(k -> a.put(k, JANUARY, "n", k));

        for (int i = 0; i < 2; i++) {
            assertThat(a.table().list(Query.where(Condition.in("k", TWELVE)))).hasSize(12);
            assertThat(scylla.refusals()).isOne();
        }
    }

    @Test
    void aScyllaKeyspaceWithoutTransactionsIsNamed() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.target = StrictStore.scylla(d.target).tabletsWithoutTransactions();

        assertThatThrownBy(() -> d.start(plain()).move(Move.to(Phase.DUAL_WRITE, Scope.all())))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(d.stores.target.name(), "tablets = {'enabled': false}");
    }

    @Test
    void keyspacesIsSentNoSliceWithAnIn() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.target = keyspaces;
        Instance a = d.start(monthly().route(IN_TARGET));
        TWELVE.forEach(k -> a.put(k, JANUARY, "n", k));
        Query recent = Query.where(Condition.gt("at", JANUARY.minusSeconds(1)));

        assertThat(a.table().list(recent.and(Condition.in("k", TWELVE)))).hasSize(12);
        assertThat(a.table()
                        .list(recent.and(Condition.eq("k", 1), Condition.lt("at", FEBRUARY.plusSeconds(3_000_000)))))
                .hasSize(1);
        assertThat(keyspaces.refusals()).isZero();
    }

    @Test
    void keyspacesCountsBytesForEachKeyColumn() {
        d.onLegacy("CREATE TABLE t (k text, a text, b text, PRIMARY KEY (k, a, b))");
        d.target = keyspaces;
        Instance a = d.start(plain().route(Route.of(Phase.TARGET)));

        a.table().write(Mutation.insert(Map.of("k", "k".repeat(2045), "a", "a".repeat(841), "b", "b")));
        for (Map<String, String> row : List.of(
                Map.of("k", "k".repeat(2046), "a", "a", "b", "b"), Map.of("k", "k", "a", "a".repeat(842), "b", "b"))) {
            assertThatThrownBy(() -> a.table().write(Mutation.insert(row))).isInstanceOf(InvalidRequestException.class);
        }
        assertThat(keyspaces.refusals()).isZero();
    }

    @Test
    void keyspacesIsWaitedForAndNeverAskedToAlterAType() {
        d.onLegacy("CREATE TYPE point (x int)");
        d.onLegacy("CREATE TYPE line (a frozen<point>)");
        d.onLegacy("CREATE TABLE t (k int, at timestamp, l frozen<line>, PRIMARY KEY (k, at))");
        d.target = keyspaces.tablesActiveOnPoll(3);
        d.start(plain().route(Route.of(Phase.READ_TARGET)));
        d.stop();

        d.onLegacy("ALTER TABLE t ADD (n int, m int)");
        Instance a = d.start(plain());
        a.put(1, JANUARY, "n", 1, "m", 2);

        d.onLegacy("ALTER TYPE point ADD y int");
        d.onLegacy("ALTER TABLE t ADD o int");
        soon().untilAsserted(() ->
                assertThatThrownBy(() -> a.rows("l")).hasMessageContaining("Amazon Keyspaces cannot alter a type"));
        soon().ignoreExceptions()
                .untilAsserted(() -> assertThat(a.rows("n", "m", "o")).containsExactly("[n:1, m:2, o:NULL]"));
        assertThat(keyspaces.refusals()).isZero();

        a.move(Move.rollback(Phase.LEGACY, Scope.all()));
        List.of("DROP TABLE t", "DROP TYPE line", "DROP TYPE point").forEach(d::onTarget);
        a.migrate(Scope.all());
        assertThat(a.rows("l", "n")).containsExactly("[l:NULL, n:1]");
    }

    @Test
    void aTypeThatKeyspacesLacksIsNamedByPreflightAndHoldsTheMove() {
        d.onLegacy("CREATE TABLE t (k int PRIMARY KEY, waits list<duration>, embedding vector<float, 2>)");
        d.target = keyspaces;
        Instance a = d.start(plain());

        assertThat(a.sync().preflight(Scope.all()).await().problems())
                .anyMatch(problem -> problem.contains("the column embedding"));
        long ofTheTrial = keyspaces.refusals();
        d.onLegacy("ALTER TABLE t DROP embedding");
        soon().untilAsserted(() -> assertThatThrownBy(() -> a.move(Move.to(Phase.DUAL_WRITE, Scope.all())))
                .hasMessageContaining("the column waits"));
        assertThat(keyspaces.refusals()).isEqualTo(ofTheTrial);
    }

    @Test
    void aTypeThatOnlyAVectorUsesIsTriedAndCreated() {
        d.onLegacy("CREATE TYPE point (x int)");
        d.onLegacy("CREATE TABLE t (k int PRIMARY KEY, ends vector<frozen<point>, 2>)");
        d.onLegacy("INSERT INTO t (k, ends) VALUES (1, [{x: 1}, {x: 2}])");
        Instance a = d.start(plain());

        assertThat(a.sync().preflight(Scope.all()).await().problems()).isEmpty();
        a.migrate(Scope.all());

        assertThat(d.onTarget("SELECT toJson(ends) FROM t").map(row -> row.getString(0)))
                .containsExactly("[{\"x\": 1}, {\"x\": 2}]");
    }

    @Test
    void anOrdinaryKeyspacesTableServesAsLegacyAndIsAlteredOnlyToMove() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        StrictStore legacy = StrictStore.keyspaces(d.stores.legacy.node().session());
        Instance a = d.start(d.stores.dateline(legacy, d.target, FEBRUARY), plain());
        a.table()
                .write(List.of(
                        Mutation.insert(Map.of("k", 1, "at", FEBRUARY)),
                        Mutation.delete(Condition.eq("k", 1)),
                        Mutation.insert(Map.of("k", 1, "at", JANUARY, "n", 1))));
        assertThat(a.rows("k", "n")).containsExactly("[k:1, n:1]");

        for (String property : List.of("ttl", "client_side_timestamps")) {
            String advice = catchThrowable(() -> a.move(Move.to(Phase.DUAL_WRITE, Scope.all())))
                    .getMessage();
            assertThat(advice).contains("needs " + property);
            legacy.execute(advice.substring(advice.indexOf("ALTER TABLE")));
        }
        a.migrate(Scope.all());
        assertThat(d.onTarget("SELECT n FROM t").map(row -> row.getInt(0))).containsExactly(1);
        assertThat(legacy.refusals()).isZero();
    }

    @Test
    void throttledControlStatementsAreRepeated() {
        SharedDocuments<String> documents = documents(keyspaces);
        keyspaces.throttleNext(3);
        assertThat(documents.read("a")).isEmpty();

        StrictStore scylla = StrictStore.scylla(d.target);
        SharedDocuments<String> throttled = documents(scylla);
        scylla.throttleNext(3);
        assertThat(throttled.compareAndSet("a", 0, "first")).isTrue();
        assertThat(List.of(keyspaces.throttles(), scylla.throttles())).containsOnly(3L);
    }

    @Test
    void onlyOneRegionOfKeyspacesChangesWhatInstancesShare() {
        StrictStore elsewhere = StrictStore.keyspaces(d.target).region("eu-west-1");
        documents(keyspaces.region("us-east-1")).update("a", none -> "first");

        assertThat(documents(elsewhere).read("a").orElseThrow().value()).isEqualTo("first");
        assertThatThrownBy(() -> documents(elsewhere).update("a", first -> "second"))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("changed only from us-east-1", "DELETE FROM");
        assertThat(elsewhere.refusals()).isZero();
    }

    @Test
    void withCreationOffAWholeMigrationCreatesNoTable() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        RecordingSession legacy = RecordingSession.of(d.stores.legacy.node().session());
        RecordingSession target = RecordingSession.of(d.target);
        Supplier<Instance> start = () ->
                d.start(d.stores.dateline(legacy, target, FEBRUARY), monthly().createTables(false));
        Scope routed = Scope.all().from(CUTOVER);

        catchThrowable(start::get).getMessage().lines().skip(1).forEach(d::onLegacy);
        Instance a = start.get();
        a.put(1, JANUARY, "n", 1);
        d.follow(catchThrowable(() -> a.move(Move.to(Phase.DUAL_WRITE, routed))));
        a.migrate(routed);

        d.onLegacy("DROP TABLE dateline_sync_ledger");
        Throwable noLedger = catchThrowable(() -> a.sync().verify(routed).await());
        assertThat(noLedger).hasMessageContainingAll("create-tables is off", "dateline_sync_ledger");
        d.onLegacy(noLedger.getMessage().lines().skip(1).findFirst().orElseThrow());
        assertThat(a.sync().verify(routed).await().verdict()).isEqualTo(Verdict.CLEAN);

        a.move(Move.to(Phase.TARGET, routed));
        d.follow(catchThrowable(() -> a.sync().retire().await()));
        assertThat(a.sync().retire().await().problems()).isEmpty();
        assertThat(Stream.concat(legacy.statements().stream(), target.statements().stream()))
                .noneMatch(statement -> statement instanceof SimpleStatement simple
                        && simple.getQuery().startsWith("CREATE"));
    }

    private SharedDocuments<String> documents(CqlSession session) {
        SharedDocuments<String> documents = new SharedDocuments<>(
                new Connector(Role.TARGET, Store.of(session).withKeyspace(d.stores.target.name()), null).connect(),
                "shared",
                String.class,
                1);
        documents.ensureTable();
        return documents;
    }
}
