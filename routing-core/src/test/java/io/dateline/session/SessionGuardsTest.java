package io.dateline.session;

import static io.dateline.session.Application.ALL;
import static io.dateline.session.Application.AT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.migration.Scope;
import io.dateline.migration.UnroutableStatement;
import io.dateline.oracle.Stores;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.StrictStore;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Outages, values of the wrong type, and statements that would take effect in one store alone. */
class SessionGuardsTest {
    private static final Scope WHOLE = Scope.all().from(Route.BEGINNING);

    private static Stores stores;

    @BeforeAll
    static void createKeyspaces() {
        stores = new Stores();
    }

    @AfterAll
    static void dropKeyspaces() {
        stores.close();
    }

    @Test
    void anOutageFailsOnlyTheRowsThatNeedTheStoreAndSaysIfAWriteMayHaveBeenApplied() {
        try (FaultProxy toTarget = FaultProxy.to(stores.target.node());
                FaultProxy toLegacy = FaultProxy.to(stores.legacy.node());
                CqlSession target = toTarget.newSession();
                CqlSession legacy = toLegacy.sessionBuilder()
                        .withKeyspace(stores.legacy.name())
                        .build();
                Application app = new Application(stores, legacy, target)) {
            app.start(app.spec()).session();
            app.force(Phase.TARGET, Scope.accounts("5").from(AT))
                    .force(Phase.READ_TARGET, Scope.accounts("4").from(AT));
            app.execute("UPDATE %s SET n = 0 WHERE account = 5 AND at = ?", AT);

            toLegacy.cut();
            app.execute("INSERT INTO %s (account, at, n) VALUES (5, '2024-02-06', 1)");
            toLegacy.restore();
            await().ignoreExceptions()
                    .until(() -> legacy.execute("SELECT key FROM system.local").one() != null);

            toTarget.cut();
            assertThat(app.execute("INSERT INTO %s (account, at) VALUES (1, ?) IF NOT EXISTS", AT)
                            .wasApplied())
                    .isTrue();
            assertThat(app.session()
                            .execute(app.session()
                                    .prepare(app.statement("SELECT at FROM %s WHERE account = ?"))
                                    .bind(1)))
                    .hasSize(1);
            assertThatThrownBy(() ->
                            app.execute("UPDATE %s SET n = 1, items = items + [1] WHERE account = 4 AND at = ?", AT))
                    .isInstanceOf(DriverTimeoutException.class)
                    .hasMessageContaining("may have been applied");
            assertThat(app.onLegacy("SELECT items FROM %s WHERE account = 4")
                            .one()
                            .getList(0, Integer.class))
                    .containsExactly(1);
            toTarget.restore();
        }
    }

    @Test
    void whatAPlainTableRefusesOrTakesIsRefusedOrTakenInTheTarget() {
        try (Application app = new Application(stores)) {
            app.onLegacy("CREATE TABLE %s_other (k int PRIMARY KEY)");
            app.start(app.spec().compressed("doc")).force(Phase.TARGET, ALL);
            String row = " WHERE account = 1 AND at = " + AT.toEpochMilli();

            for (SimpleStatement invalid : List.of(
                    app.statement("UPDATE %s SET doc = ?" + row, -1),
                    app.statement("UPDATE %s SET items = ?" + row, "ab"),
                    app.statement("SELECT n FROM %s WHERE account = 1 AND at IN ?", "zzzzzzz"),
                    app.statement("BEGIN BATCH UPDATE %s SET n = 1" + row
                            + " INSERT INTO %s_other (k) VALUES (1) IF NOT EXISTS APPLY BATCH"))) {
                assertThatThrownBy(() -> app.session().execute(invalid))
                        .as(invalid.getQuery())
                        .isInstanceOf(InvalidQueryException.class);
            }
            assertThat(app.onTarget("SELECT n FROM %s")).isEmpty();
            assertThat(app.execute("SELECT count(*) FROM %s" + row + " GROUP BY account"))
                    .isEmpty();

            BatchStatementBuilder large = BatchStatement.builder(BatchType.LOGGED);
            List<Integer> items = IntStream.range(0, 200).boxed().toList();
            IntStream.range(0, 20)
                    .forEach(i -> large.addStatement(app.statement(
                            "INSERT INTO %s (account, at, items) VALUES (1, ?, ?)", AT.plusSeconds(i), items)));
            app.session().execute(large.build());
            assertThat(app.onTarget("SELECT items FROM %s")
                            .map(found -> found.getList(0, Integer.class))
                            .all())
                    .hasSize(20)
                    .containsOnly(items);
        }
    }

    @Test
    void aBlockingReadGoesOnPastEmptyPagesAndTablesInUseAreNotDropped() {
        try (Application app = new Application(
                stores,
                stores.legacy.session(),
                StrictStore.scylla(stores.target.node().session()))) {
            app.start(app.spec().target(Layout.PLAIN)).force(Phase.TARGET, WHOLE);
            IntStream.range(0, 5)
                    .forEach(i -> app.execute("INSERT INTO %s (account, at) VALUES (1, ?)", AT.plusSeconds(i)));

            for (String cql : List.of(
                    "DROP TABLE IF EXISTS %s",
                    "DROP TABLE dateline_routes", "TRUNCATE " + stores.inLegacy("dateline_control"))) {
                assertThatThrownBy(() -> app.execute(cql)).as(cql).isInstanceOf(InvalidQueryException.class);
            }

            assertThat(app.session()
                            .execute(app.statement("SELECT at FROM %s WHERE account = 1")
                                    .setPageSize(2))
                            .all())
                    .hasSize(5);
            assertThat(app.session()
                            .refreshSchema()
                            .getKeyspace(stores.legacy.name())
                            .orElseThrow()
                            .getTables()
                            .keySet())
                    .map(name -> name.asInternal())
                    .contains(app.table)
                    .noneMatch(name -> name.startsWith("dateline_"));
        }
    }

    @Test
    void whatOnlyLegacyCanRunIsRecordedAndRefusedAsSuch() {
        try (Application app = new Application(stores)) {

            app.onLegacy("ALTER TABLE %s ADD address inet");
            app.start(app.spec().target(Layout.PLAIN));

            app.execute("UPDATE %s SET address = '127.1' WHERE account = 1 AND at = 0");
            app.session().prepare(app.statement("TRUNCATE %s"));
            assertThatThrownBy(() -> app.session()
                            .execute(BatchStatement.newInstance(BatchType.LOGGED, app.statement("DROP TABLE %s_none"))))
                    .isInstanceOf(InvalidQueryException.class);

            await().untilAsserted(() ->
                    assertThat(app.migration().unroutable()).hasSize(2).noneMatch(UnroutableStatement::needsOneTable));
            await().until(() -> {
                app.migration().dismissUnroutable("ann");
                return app.migration().unroutable().isEmpty();
            });
            app.force(Phase.TARGET, WHOLE);
            assertThatThrownBy(() -> app.execute("TRUNCATE %s")).hasMessageContaining("TRUNCATE cannot be routed");
        }
    }
}
