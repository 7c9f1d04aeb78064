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

import io.dateline.Condition;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.schema.Deployment.Instance;
import io.dateline.sync.Difference;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whole tables go, in either store, and legacy's period tables change one by one. */
@Tag("slow")
class DroppedTablesTest {
    private static final Scope ALL = Scope.all().from(CUTOVER);

    private final Deployment d = new Deployment();

    @AfterEach
    void close() {
        d.close();
    }

    @Test
    void aDroppedLegacyPeriodIsAnErrorUntilItIsAcknowledged() {
        Instance a = d.start(splitLegacy());
        a.put(1, JANUARY, "n", 1);
        a.put(1, FEBRUARY, "n", 2);
        d.stop();
        d.onLegacy("DROP TABLE t_2024_01");

        Instance b = d.start(byMonth());
        assertThatThrownBy(b::rows)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("t_2024_01", "acknowledge");
        assertThat(b.table().list(Query.where(Condition.eq("k", 1), Condition.ge("at", FEBRUARY))))
                .hasSize(1);

        assertThat(d.start(byMonth().acknowledge(" T_2024_01 ")).rows("n")).containsExactly("[n:2]");
        assertThat(b.rows("n")).containsExactly("[n:2]");
    }

    @Test
    void periodTablesThatDisagreeStopJobsAndNotSaves() {
        Instance a = d.start(splitLegacy().target(Layout.of(Split.MONTH)).route(Route.of(Phase.READ_TARGET, CUTOVER)));
        a.put(1, JANUARY, "n", 1, "card", "january");
        a.put(1, FEBRUARY, "n", 2, "card", "february");

        d.onLegacy("ALTER TABLE t_2024_01 ADD email text");
        assertThatThrownBy(() -> a.sync().verify(ALL).await()).hasMessageContainingAll("t_2024_01", "email");
        d.onLegacy("ALTER TABLE t_2024_02 ADD email text");
        d.onLegacy("ALTER TABLE t_2024_01 DROP card");
        a.put(2, JANUARY, "n", 3);
        d.onLegacy("ALTER TABLE t_2024_01 ADD card text");

        soon().untilAsserted(() -> assertThat(a.rows("n", "card"))
                .containsExactly("[n:1, card:NULL]", "[n:2, card:'february']", "[n:3, card:NULL]"));
    }

    @Test
    void aDroppedTargetTableIsMadeAgainOnceNoReadNeedsIt() {
        d.onBoth("CREATE TABLE %s " + COLUMNS);
        d.onBoth("INSERT INTO %s (k, at, n) VALUES (1, '2024-01-15Z', 1)");
        d.onBoth("INSERT INTO %s (k, at, n) VALUES (1, '2024-02-05Z', 2)");
        Instance a = d.start(monthly());
        a.migrate(ALL);

        d.onTarget("DROP TABLE t_2024_01");
        assertThatThrownBy(a::rows)
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("t_2024_01", "Roll its rows back");
        a.move(Move.rollback(Phase.LEGACY, ALL));
        a.migrate(ALL);

        assertThat(a.rows("k", "at", "n")).isEqualTo(d.twin("k, at, n"));
        assertThat(d.onTarget("SELECT n FROM t_2024_01").all()).hasSize(1);
    }

    @Test
    void aTableThatIsMadeAgainVoidsItsVerification() {
        d.onBoth("CREATE TABLE %s " + COLUMNS);
        d.onBoth("INSERT INTO %s (k, at, n) VALUES (1, '2024-01-15Z', 1)");
        Instance a = d.start(plain());
        a.migrate(Scope.all());
        a.move(Move.rollback(Phase.SHADOW_READ, Scope.all()));

        d.onTarget("DROP TABLE t");
        soon().until(() -> d.targetColumns("t").contains("n"));

        assertThatThrownBy(() -> a.move(Move.to(Phase.READ_TARGET, Scope.all())))
                .isInstanceOf(MoveHeldException.class);
        a.migrate(Scope.all());
        assertThat(a.rows("k", "at", "n")).isEqualTo(d.twin("k, at, n"));
    }

    @Test
    void anEmptyTableInThePlaceOfADroppedOneIsNotServed() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.start(plain().route(Route.of(Phase.TARGET))).put(1, JANUARY, "n", 1);
        d.stop();
        d.onTarget("DROP TABLE t");
        d.onTarget("CREATE TABLE t " + COLUMNS);

        assertThatThrownBy(d.start(plain())::rows).hasMessageContaining("was dropped and made again");

        d.onTarget("INSERT INTO t (k, at, n) VALUES (1, '2024-01-15Z', 1)");
        assertThat(d.start(plain().acknowledge("target.t")).rows("n")).containsExactly("[n:1]");
    }

    @Test
    void anOverflowTableThatNeverHadARowIsMadeAgainInAnyPhase() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(monthly().route(Route.of(Phase.TARGET, CUTOVER)));
        a.put(1, JANUARY, "n", 1);

        d.onTarget("DROP TABLE t_overflow");
        soon().ignoreExceptions().untilAsserted(() -> assertThat(a.rows("n")).containsExactly("[n:1]"));

        a.put(1, Instant.parse("2099-01-01T00:00:00Z"), "n", 2);
        d.onTarget("DROP TABLE t_overflow");
        assertThatThrownBy(a::rows).hasMessageContainingAll("t_overflow", "every date");
    }

    @Test
    void theAdviceForATableThatIsLostInTargetKeepsTheOtherPeriodsWrites() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.onLegacy("INSERT INTO t (k, at, n) VALUES (1, '2024-01-15Z', 1)");
        Instance a = d.start(monthly());
        a.migrate(ALL);
        a.move(Move.to(Phase.TARGET, ALL));
        a.put(1, FEBRUARY, "n", 2);
        d.onTarget("DROP TABLE t_2024_01");

        assertThatThrownBy(a::rows).hasMessageContaining("do not force").satisfies(d::follow);
        d.stop();
        Instance b = d.start(monthly().acknowledge("target.t_2024_01"));
        b.move(Move.rollback(Phase.READ_TARGET, ALL));
        b.sync().reverse(ALL).await();

        assertThat(Deployment.text(d.onLegacy("SELECT n FROM t").all())).containsExactly("[n:1]", "[n:2]");
    }

    @Test
    void aRowInAPeriodsTableIsMisplacedIfItsHomeIsTheOverflowTable() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.onLegacy("INSERT INTO t (k, at, n) VALUES (1, '2024-04-15Z', 1)");
        TableSpec.Builder spec = plain().time("at").target(Layout.of(Split.MONTH));
        d.start(spec).migrate(ALL);
        d.stop();
        Instance a = d.start(spec.ahead(Duration.ofDays(70)));
        d.onTarget("INSERT INTO t_2024_04 (k, at, n) VALUES (1, '2024-04-15Z', 7)");

        assertThat(a.sync().verify(ALL).await().differences())
                .extracting(Difference::kind)
                .containsExactly(Difference.Kind.MISPLACED_ROW);
        a.sync().repair(ALL).await();

        assertThat(a.rows("n")).containsExactly("[n:1]");
    }

    private TableSpec.Builder splitLegacy() {
        d.onLegacy("CREATE TABLE t_2024_01 " + COLUMNS);
        d.onLegacy("CREATE TABLE t_2024_02 " + COLUMNS);
        return byMonth();
    }

    private static TableSpec.Builder byMonth() {
        return plain().time("at").legacy(Layout.of(Split.MONTH));
    }
}
