package io.dateline.session;

import static io.dateline.session.Application.ALL;
import static io.dateline.session.Application.AT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.SyntaxError;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.migration.UnroutableStatement;
import io.dateline.oracle.Stores;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What cannot be routed runs as before in LEGACY, holds the move, and is refused afterwards. */
class UnroutableTest {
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
    void itRunsInLegacyAndHoldsTheMoveOnEveryInstanceUntilItIsDismissed() {
        app.start(app.spec());
        app.execute("INSERT INTO %s (account, at, n) VALUES (1, 0, 40 + 2)");
        assertThat(app.execute("SELECT n FROM %s WHERE token(account) >= token(1)")
                        .one()
                        .getInt(0))
                .isEqualTo(42);
        app.execute(
                "BEGIN BATCH UPDATE %s SET doc = 'secret' WHERE account = 1 AND at = 0 IF n = 42; DELETE FROM %s WHERE account = 1 AND at = 5; APPLY BATCH");
        app.execute("TRUNCATE %s");
        assertThatThrownBy(() -> app.execute("SELECT n FROM %s WERE account = 1"))
                .isInstanceOf(SyntaxError.class);
        assertThatThrownBy(() -> app.execute("SELECT n FROM %s WHERE n = 1")).isInstanceOf(InvalidQueryException.class);

        app.start(app.spec());
        await().untilAsserted(() -> assertThat(app.migration().unroutable())
                .extracting(statement -> statement.cql().replace(app.table, "t"))
                .containsExactlyInAnyOrder(
                        "INSERT INTO t (account, at, n) VALUES (?, ... + ?)",
                        "SELECT n FROM t WHERE token(account) >= token(?)",
                        "UPDATE t SET doc = ? WHERE account = ? AND at = ? IF n = ?",
                        "TRUNCATE t"));
        assertThat(app.dateline.sync(app.table).preflight(ALL).await().problems())
                .singleElement()
                .asString()
                .contains("TRUNCATE", "token")
                .doesNotContain("secret");
        assertHeld(Move.to(Phase.DUAL_WRITE, ALL).forced());

        assertThat(app.migration().dismissUnroutable("ann")).isEqualTo(4);
        app.force(Phase.DUAL_WRITE, ALL);
        app.legacy.clear();
        for (String cql : List.of(
                "TRUNCATE %s",
                "SELECT n FROM %s WHERE token(account) >= 0",
                "UPDATE %s SET n = 1 + 1 WHERE account = 1 AND at = 0",
                "BEGIN BATCH UPDATE %s SET n = 1 WHERE account = 1 AND at = '2024-02-01Z' IF n = null; DELETE FROM %s WHERE account = 1 AND at = '2024-02-02Z'; APPLY BATCH")) {
            assertThatThrownBy(() -> app.execute(cql))
                    .as(cql)
                    .isInstanceOf(InvalidQueryException.class)
                    .hasMessageContaining(app.table);
        }
        assertThat(app.sentTo(app.legacy)).isEmpty();
        assertThat(app.migration().unroutable()).isEmpty();
    }

    @Test
    void aStatementThatIsDeclaredOrOnlyPreparedHoldsTheMoveUntilItIsAcknowledged() {
        app.onLegacy("CREATE INDEX ON %s (doc)");
        TableSpec.Builder spec = app.spec()
                .statement("findByToken", "SELECT * FROM t WHERE token(account) > ?")
                .statement("findByDoc", "SELECT * FROM t WHERE doc = ?")
                .statement("findInAccount", "SELECT mine(n) FROM t WHERE account = ?")
                .statement("findByNumber", "SELECT * FROM t WHERE account = ? AND n = ? ALLOW FILTERING");
        app.start(spec);
        app.session().prepare(app.statement("TRUNCATE %s"));
        List<UnroutableStatement> found = app.migration().unroutable();
        assertThat(found).extracting(UnroutableStatement::name).hasSize(3).contains("findByToken", "findInAccount");
        app.close();

        assertThatThrownBy(() -> app.start(spec.route(Route.of(Phase.DUAL_WRITE, AT))))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("findByToken", "findInAccount");
        found.forEach(statement -> spec.acknowledge(" " + statement.name().toUpperCase(Locale.ROOT)));
        assertThat(app.start(spec).migration().unroutable()).isEmpty();
    }

    @Test
    void anyReadOfPlainTablesWorksWhileOneOfThemHasEveryRow() {
        String byToken =
                "SELECT token(account), n FROM %s WHERE token(account) >= token(1) AND token(account) <= token(1)";
        Scope whole = Scope.all().from(Route.BEGINNING);
        app.start(app.spec().target(Layout.PLAIN)).execute(byToken);

        assertHeld(Move.to(Phase.DUAL_WRITE, ALL));
        assertHeld(Move.to(Phase.DUAL_WRITE, Scope.accounts("1").from(Route.BEGINNING)));
        app.force(Phase.TARGET, whole).execute("INSERT INTO %s (account, at, n) VALUES (1, ?, 7)", AT);

        assertThat(app.execute(byToken).map(row -> row.getInt("n")).all()).containsExactly(7);
        app.migration().move(Move.rollback(Phase.LEGACY, Scope.accounts("2")).forced(), Duration.ofSeconds(30));
        assertThatThrownBy(() -> app.execute(byToken))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("token");
    }

    @Test
    void aTableOfCountersOpensAndStaysInLegacy() {
        app.onLegacy("CREATE TABLE %s_hits (k int PRIMARY KEY, hits counter)");
        app.start(app.spec())
                .dateline
                .open(TableSpec.builder(app.table + "_hits").build());

        app.execute("UPDATE %s_hits SET hits = hits + 2 WHERE k = 1");

        assertThat(app.execute("SELECT hits FROM %s_hits").one().getLong(0)).isEqualTo(2);
        assertThat(app.dateline
                        .migration(app.table + "_hits")
                        .plan(Move.to(Phase.DUAL_WRITE, Scope.all()))
                        .hold()
                        .reason())
                .contains("counters");
        assertThat(app.dateline
                        .sync(app.table + "_hits")
                        .preflight(Scope.all())
                        .await()
                        .problems())
                .singleElement()
                .asString()
                .contains("counters");
    }

    @Test
    void oneOfLegacysPeriodTablesIsNotReachedByItsOwnNamePastLegacy() {
        app.onLegacy("CREATE TABLE %s_p_2024_02 (account int, at timestamp, n int, PRIMARY KEY (account, at))");
        String name = app.table + "_p";
        app.start(app.spec())
                .dateline
                .open(TableSpec.builder(name)
                        .time("at")
                        .legacy(Layout.of(Split.MONTH))
                        .build());

        app.execute("INSERT INTO %s_p_2024_02 (account, at, n) VALUES (1, ?, 5)", AT);
        assertThat(app.execute("SELECT n FROM %s_p WHERE account = 1").one().getInt(0))
                .isEqualTo(5);
        await().until(() -> app.dateline.migration(name).dismissUnroutable("ann") == 1);
        app.dateline.migration(name).move(Move.to(Phase.DUAL_WRITE, ALL), Duration.ofSeconds(30));

        assertThatThrownBy(() -> app.execute("DELETE FROM %s_p_2024_02 WHERE account = 1"))
                .hasMessageContaining("Name the logical table");
        assertThatThrownBy(() -> app.execute("SELECT * FROM %s_p_2024_02"))
                .hasMessageContaining("Name the logical table");
    }

    @Test
    void aTableThatHasMovedIsRefusedUntilItIsOpened() {
        app.startIn(Phase.TARGET).close();

        try (Dateline later = stores.dateline(app.legacy, app.target, AT).build()) {
            assertThatThrownBy(() -> later.session().execute(app.statement("SELECT * FROM %s")))
                    .isInstanceOf(InvalidQueryException.class)
                    .hasMessageContaining("has not opened it");
            later.open(app.spec().build());
            assertThat(later.session().execute(app.statement("SELECT * FROM %s")))
                    .isEmpty();
        }
    }

    private void assertHeld(Move move) {
        assertThatThrownBy(() -> app.migration().move(move))
                .isInstanceOfSatisfying(
                        MoveHeldException.class,
                        held -> assertThat(held.hold().gate()).isEqualTo(Hold.Gate.UNROUTABLE));
    }
}
