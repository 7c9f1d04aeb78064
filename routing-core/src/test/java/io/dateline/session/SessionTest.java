package io.dateline.session;

import static io.dateline.session.Application.ALL;
import static io.dateline.session.Application.AT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PagingState;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.ExtraTypeCodecs;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.oracle.Stores;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the differential test cannot draw: settings, moves in the middle of a read, and what each store is sent. */
class SessionTest {
    private static Stores stores;

    private Application app;

    @BeforeAll
    static void createKeyspaces() {
        stores = new Stores();
    }

    @AfterAll
    static void dropKeyspaces() {
        stores.close();
    }

    @BeforeEach
    void createTable() {
        app = new Application(stores);
    }

    @AfterEach
    void stop() {
        app.close();
    }

    @Test
    void statementsOnRowsInLegacyAndOnOtherTablesGoUntouched() {
        app.onLegacy("CREATE TABLE %s_other (k int PRIMARY KEY)");
        app.start(app.spec());
        List<Statement<?>> statements = new ArrayList<>(List.of(
                app.statement("UPDATE %s SET n = 1 WHERE account = 1 AND at = ?", AT),
                app.session()
                        .prepare(app.statement("INSERT INTO %s (account, at) VALUES (1, ?) IF NOT EXISTS"))
                        .bind(AT),
                BatchStatement.newInstance(BatchType.LOGGED, app.statement("DELETE FROM %s WHERE account = 1")),
                app.statement("SELECT JSON * FROM %s WHERE account = 1"),
                app.statement("TRUNCATE %s_other")));
        for (int round = 0; round < 2; round++) {
            app.legacy.clear();
            app.target.clear();
            statements.forEach(app.session()::execute);
            assertThat(app.legacy.statements())
                    .usingElementComparator((one, other) -> one == other ? 0 : 1)
                    .containsSubsequence(statements);
            assertThat(app.sentTo(app.target)).isEmpty();
            app.force(Phase.TARGET, Scope.accounts("2").from(AT));
        }
    }

    @Test
    void functionsAreWorkedOutOnceForBothStores() {
        app.startIn(Phase.READ_TARGET)
                .execute("INSERT INTO %s (account, at, id) VALUES (1, toTimestamp(now()), uuid())");
        app.execute("INSERT INTO %s (account, at, id) VALUES (2, currentTimestamp() + 1d, now()) IF NOT EXISTS");

        String all = "SELECT JSON account, at, id, writetime(id) FROM %s";
        assertThat(app.onTarget(all).map(row -> row.getString(0)).all())
                .hasSize(2)
                .containsExactlyInAnyOrderElementsOf(
                        app.onLegacy(all).map(row -> row.getString(0)).all());
    }

    @Test
    void aLoggedBatchIsOneLoggedBatchInEachStore() {
        app.onLegacy("CREATE TABLE %s_other (k int PRIMARY KEY)");
        app.start(app.spec());
        for (Phase phase : List.of(Phase.SHADOW_READ, Phase.READ_TARGET)) {
            app.force(phase, ALL).legacy.clear();
            app.target.clear();

            app.execute(
                    "BEGIN BATCH INSERT INTO %s (account, at) VALUES (1, ?) INSERT INTO %s (account, at) VALUES (2, ?) INSERT INTO %s_other (k) VALUES (1) APPLY BATCH",
                    AT, AT);

            Map.of(app.legacy, 3, app.target, 2)
                    .forEach((store, size) -> await().untilAsserted(() -> assertThat(app.sentTo(store))
                            .filteredOn(BatchStatement.class::isInstance)
                            .singleElement()
                            .isInstanceOfSatisfying(
                                    BatchStatement.class,
                                    batch -> assertThat(List.of(batch.getBatchType(), batch.size()))
                                            .containsExactly(BatchType.LOGGED, size))));
        }
    }

    @Test
    void settingsAndCodecsApplyInTheTarget() {
        try (FaultProxy proxy = FaultProxy.to(stores.target.node());
                CqlSession target = proxy.newSession();
                CqlSession legacy = stores.legacy
                        .node()
                        .sessionBuilder()
                        .withKeyspace(stores.legacy.name())
                        .addTypeCodecs(ExtraTypeCodecs.enumNamesOf(Phase.class))
                        .withConfigLoader(Endpoint.driverConfig()
                                .startProfile("strict")
                                .withString(DefaultDriverOption.REQUEST_CONSISTENCY, "ALL")
                                .withInt(DefaultDriverOption.REQUEST_PAGE_SIZE, 2)
                                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(3))
                                .endProfile()
                                .build())
                        .build();
                Application own = new Application(stores, legacy, target)) {
            own.start(own.spec().compressed("doc")).force(Phase.TARGET, ALL);
            IntStream.range(0, 5)
                    .forEach(i -> own.execute(
                            "INSERT INTO %s (account, at, doc) VALUES (1, ?, ?)", AT.plusSeconds(i), Phase.HANDOVER));
            SimpleStatement partition = own.statement("SELECT doc FROM %s WHERE account = 1 AND at >= ?", AT);
            List<SimpleStatement> statements = List.of(
                    partition,
                    own.statement("SELECT doc FROM %s WHERE account = 1 AND at = ?", AT),
                    own.statement("UPDATE %s SET n = 1 WHERE account = 1 AND at = ?", AT));
            own.target.clear();

            statements.forEach(statement -> own.session().execute(statement.setExecutionProfileName("strict")));

            assertThat(own.sentTo(own.target))
                    .isNotEmpty()
                    .allMatch(sent -> ConsistencyLevel.ALL.equals(sent.getConsistencyLevel()));
            ResultSet page = own.session().execute(partition.setExecutionProfileName("strict"));
            assertThat(page.getAvailableWithoutFetching()).isEqualTo(2);
            assertThat(page.map(row -> row.get(0, Phase.class)).all())
                    .hasSize(5)
                    .containsOnly(Phase.HANDOVER);

            proxy.stall();
            statements.forEach(statement -> assertThatThrownBy(
                            () -> own.session().execute(statement.setTimeout(Duration.ofMillis(150))))
                    .isInstanceOf(DriverTimeoutException.class)
                    .hasMessageContaining("PT0.15S"));
            proxy.restore();
        }
    }

    @Test
    void aPagedReadAndItsPreparedStatementGoOnAfterAMoveAndARollback() {
        app.startIn(Phase.HANDOVER);
        IntStream.range(0, 9)
                .forEach(i -> app.execute("INSERT INTO %s (account, at, n) VALUES (1, ?, ?)", AT.plusSeconds(i), i));
        String cql = "SELECT n FROM %s WHERE account = ? AND at >= ? ORDER BY at DESC LIMIT 8";
        BoundStatement read =
                app.session().prepare(app.statement(cql)).bind(1, AT).setPageSize(3);
        List<Integer> seen = new ArrayList<>();

        PagingState state = nextPage(read, seen);
        app.force(Phase.TARGET, ALL);
        state = nextPage(read.setPagingState(state), seen);
        PreparedStatement write =
                app.session().prepare(app.statement("UPDATE %s SET n = ? WHERE account = 2 AND at = ?"));
        app.migration().move(Move.rollback(Phase.LEGACY, ALL).forced(), Duration.ofSeconds(30));
        state = nextPage(read.setPagingState(state), seen);
        app.session().execute(write.bind(4, AT));

        assertThat(state).isNull();
        assertThat(seen).containsExactly(8, 7, 6, 5, 4, 3, 2, 1);
        assertThat(app.onLegacy("SELECT n FROM %s WHERE account = 2").one().getInt(0))
                .isEqualTo(4);
    }

    @Test
    void preparedStatementsOutliveLegacysTable() {
        app.settings = Application.QUICK.withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100));
        app.start(app.spec());
        PreparedStatement insert =
                app.session().prepare(app.statement("INSERT INTO %s (account, at, n) VALUES (?, ?, 1) IF NOT EXISTS"));
        PreparedStatement select = app.session().prepare(app.statement("SELECT count(*) FROM %s WHERE account = ?"));
        app.force(Phase.TARGET, Scope.all().from(Route.BEGINNING));
        assertThat(app.dateline.sync(app.table).retire().await().retired()).isTrue();
        app.execute("DROP TABLE %s");

        assertThat(app.session().execute(insert.bind(1, AT)).wasApplied()).isTrue();
        assertThat(app.session()
                        .execute(app.session().prepare(insert.getQuery()).bind(1, AT))
                        .wasApplied())
                .isFalse();
        assertThat(app.session().execute(select.bind(1)).one().getLong(0)).isEqualTo(1);
    }

    @Test
    void aColumnThatIsAddedThroughTheSessionCanBeUsedAtOnce() {
        app.startIn(Phase.READ_TARGET).execute("SELECT * FROM %s WHERE account = 1");

        app.execute("ALTER TABLE %s ADD email text");
        app.execute("INSERT INTO %s (account, at, email) VALUES (1, ?, 'a')", AT);

        assertThat(app.execute("SELECT * FROM %s WHERE account = 1").one().getString("email"))
                .isEqualTo("a");
        assertThat(app.onTarget("SELECT email FROM %s").one().getString(0)).isEqualTo("a");
    }

    @Test
    void anOldTimestampLosesToATombstoneThatOnlyLegacyHas() {
        app.onLegacy("DELETE FROM %s USING TIMESTAMP 2000 WHERE account = 1 AND at = ?", AT);
        app.startIn(Phase.READ_TARGET);

        app.execute("INSERT INTO %s (account, at, n) VALUES (1, ?, 1) USING TIMESTAMP 1000", AT);
        app.session()
                .execute(app.statement("INSERT INTO %s (account, at, n) VALUES (2, ?, 2)", AT)
                        .setQueryTimestamp(1000));

        assertThat(app.execute("SELECT n, writetime(n) FROM %s")
                        .map(row -> row.getInt(0) + "@" + row.getLong(1))
                        .all())
                .containsExactly("2@1000");
    }

    @Test
    void appendsThatRaceEndInOneOrderInBothStores() {
        app.startIn(Phase.READ_TARGET);

        Futures.await(Futures.forEach(
                IntStream.range(0, 40).boxed().toList(),
                8,
                i -> app.session()
                        .executeAsync(app.statement(
                                "UPDATE %s SET items = items + ? WHERE account = 1 AND at = ?", List.of(i), AT))
                        .toCompletableFuture()));

        assertThat(app.onTarget("SELECT items FROM %s").one().getList(0, Integer.class))
                .hasSize(40)
                .isEqualTo(app.onLegacy("SELECT items FROM %s").one().getList(0, Integer.class));
    }

    @Test
    void aLockWithATtlIsTakenReleasedAndRunsOutInTheTargetToo() {
        app.startIn(Phase.READ_TARGET);
        String claim = "INSERT INTO %s (account, at) VALUES (1, ?) IF NOT EXISTS USING TTL 3";
        Supplier<Integer> held = () -> app.onTarget("SELECT at FROM %s").all().size();

        assertThat(app.execute(claim, AT).wasApplied()).isTrue();
        assertThat(app.execute("DELETE FROM %s WHERE account = 1 AND at = ? IF EXISTS", AT)
                        .wasApplied())
                .isTrue();
        assertThat(held.get()).isZero();
        assertThat(app.execute(claim, AT).wasApplied()).isTrue();
        assertThat(held.get()).isOne();
        await().until(() -> held.get() == 0);
    }

    @Test
    void tablesOfOneNameInTwoKeyspacesMoveApart() {
        try (Stores second = new Stores();
                Dateline dateline = stores.dateline(app.legacy, app.target, AT)
                        .migration(Application.QUICK)
                        .targetKeyspace(second.legacy.name(), second.target.name())
                        .build()) {
            String qualified = second.inLegacy(app.table);
            second.onLegacy("CREATE TABLE " + qualified + " (k int PRIMARY KEY)");
            dateline.open(app.spec().build());
            dateline.open(
                    TableSpec.builder(app.table).keyspace(second.legacy.name()).build());
            dateline.group(second.legacy.name() + ".*")
                    .move(Move.to(Phase.TARGET, Scope.all()).forced(), Duration.ofSeconds(30));

            dateline.session()
                    .execute(app.statement("BEGIN BATCH INSERT INTO %s (account, at) VALUES (1, 0) INSERT INTO "
                            + qualified + " (k) VALUES (7) APPLY BATCH"));

            assertThat(app.onLegacy("SELECT account FROM %s")).hasSize(1);
            assertThat(second.onLegacy("SELECT k FROM " + qualified)).isEmpty();
            assertThat(second.onTarget("SELECT k FROM " + second.inTarget(app.table)))
                    .hasSize(1);
            assertThat(dateline.session()
                            .execute(app.statement("SELECT k FROM %s").setKeyspace(second.legacy.name())))
                    .hasSize(1);
            assertThat(dateline.tables())
                    .extracting(table -> table.spec().qualifiedName())
                    .containsExactly(app.table, qualified);
            assertThat(dateline.migration(qualified)
                            .move(Move.rollback(Phase.READ_TARGET, Scope.all()).forced()))
                    .isNotNull();
            assertThatThrownBy(dateline::group).hasMessageContaining("keyspace.*");
        }
    }

    private PagingState nextPage(BoundStatement read, List<Integer> seen) {
        AsyncResultSet page = Futures.await(app.session().executeAsync(read));
        page.currentPage().forEach(row -> seen.add(row.getInt(0)));
        return page.getExecutionInfo().getSafePagingState();
    }
}
