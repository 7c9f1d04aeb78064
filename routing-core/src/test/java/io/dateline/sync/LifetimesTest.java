package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import io.dateline.migration.Hold;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraVersion;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keys and elements expire in the copy when they do in legacy, with no statement from the operator. */
@Tag("slow")
class LifetimesTest {
    private static final int YEARS = 300_000_000;

    CassandraVersion version() {
        return CassandraVersion.V5_0;
    }

    private Moving table(String... statements) {
        return new Moving(version(), statements);
    }

    @Test
    void bareKeysKeepTheirOwnLifetimesWhateverTheDefaultIsNow() {
        try (Moving t = table(
                "CREATE TABLE t (k int, id int, PRIMARY KEY (k, id))",
                "INSERT INTO t (k, id) VALUES (1, 1) USING TTL 300",
                "INSERT INTO t (k, id) VALUES (1, 2)",
                "INSERT INTO t (k, id) VALUES (1, 3) USING TTL 2000000",
                "INSERT INTO t (k, id) VALUES (2, 1) USING TTL 700",
                "ALTER TABLE t WITH default_time_to_live = 80")) {
            t.migrateWithoutRepair(t.open());

            t.assertEqualIn("k, id", 0, 150, 400, 600, 800, 1_999_900, 2_000_100, YEARS);
            assertThat(t.rowsIn(t.target, "k, id", YEARS)).containsExactly("{\"k\": 1, \"id\": 2}");
        }
    }

    @Test
    void anIndexTableWhoseKeysExpireEverySecondCompletes() {
        try (Moving t = table("CREATE TABLE t (k int, id int, PRIMARY KEY (k, id)) WITH default_time_to_live = 90")) {
            for (int id = 1; id <= 90; id++) {
                t.run(t.legacy, "INSERT INTO t (k, id) VALUES (?, ?) USING TTL ?", id % 3, id, id);
            }
            t.run(t.legacy, "INSERT INTO t (k, id) VALUES (0, 0) USING TTL 500");

            t.migrateWithoutRepair(t.open());

            t.assertEqualIn("k, id", 100, 600);
        }
    }

    @Test
    void aKeyOutlivesItsCellsExactlyWhereItDoesInLegacy() {
        try (Moving t = table(
                "CREATE TABLE t (k int PRIMARY KEY, holder text, note text)",
                "INSERT INTO t (k) VALUES (1)",
                "INSERT INTO t (k) VALUES (2) USING TTL 900",
                "INSERT INTO t (k, holder) VALUES (3, 'h') USING TTL 300",
                "UPDATE t USING TTL 300 SET holder = 'h' WHERE k IN (1, 2, 4)",
                "UPDATE t USING TTL 600 SET note = 'n' WHERE k = 4")) {
            t.migrateWithoutRepair(t.open());

            t.assertEqualIn("k, holder, note", 0, 200, 400, 700, 1000, YEARS);
            assertThat(t.rowsIn(t.target, "k", 700)).containsExactly("{\"k\": 1}", "{\"k\": 2}");
        }
    }

    @Test
    void eachElementKeepsItsOwnLifetime() {
        try (Moving t = table(
                "CREATE TYPE card (number text, code int, \"Pin\" int)",
                """
                CREATE TABLE t (k int, a int, b text, roles set<text>, stops list<int>, seen map<int, text>, card card,
                    n int, shared set<int> STATIC, PRIMARY KEY (k, a, b))""",
                "INSERT INTO t (k, a, b, roles, stops, seen, card) VALUES (1, 1, '', {'user'}, [1], {2: 'b'}, {code: 1})",
                "UPDATE t USING TTL 300 SET roles = roles + {'trial'}, stops = stops + [2, 1] WHERE k = 1 AND a = 1 AND b = ''",
                "UPDATE t SET stops = stops + [3, 1] WHERE k = 1 AND a = 1 AND b = ''",
                "UPDATE t USING TTL 700 SET seen[1] = '', card.\"Pin\" = 4, stops = [0] + stops WHERE k = 1 AND a = 1 AND b = ''",
                "UPDATE t SET roles = {'stays'} WHERE k = 1 AND a = 2 AND b = 'x'",
                "UPDATE t USING TTL 500 SET n = 1 WHERE k = 1 AND a = 2 AND b = 'x'",
                "UPDATE t USING TTL 500 SET roles = {'only'} WHERE k = 1 AND a = 3 AND b = 'x'",
                "INSERT INTO t (k, a, b, roles, n) VALUES (1, 4, 'x', {'whole'}, 1) USING TTL 500",
                "UPDATE t SET shared = {1} WHERE k IN (1, 2)",
                "UPDATE t USING TTL 300 SET shared = shared + {2} WHERE k IN (1, 2, 3)")) {
            Sync sync = t.open();
            assertThat(sync.preflight(Scope.all()).await().problems()).isEmpty();

            t.migrateWithoutRepair(sync);
            assertThat(sync.backfill(Scope.all()).await().verdict()).isEqualTo(Verdict.COPIED);

            t.assertEqualIn("k, a, b, roles, stops, seen, card, n, shared", 0, 200, 400, 600, 800, YEARS);
            assertThat(t.rowsIn(t.target, "stops", 400)).contains("{\"stops\": [0, 1, 3, 1]}");
        }
    }

    @Test
    void verifyFindsWrongLifetimesAndRepairMendsThem() {
        try (Moving t = table("CREATE TABLE t (k int PRIMARY KEY, n int, roles set<text>)")) {
            Sync sync = t.open();
            t.move(Phase.SHADOW_READ);
            List<String> statements = List.of(
                    "INSERT INTO t (k) VALUES (1) USING TIMESTAMP 1000 AND TTL %1$d",
                    "INSERT INTO t (k) VALUES (2) USING TIMESTAMP 1000 AND TTL %2$d",
                    "INSERT INTO t (k) VALUES (3) USING TIMESTAMP 1000 AND TTL %1$d",
                    "UPDATE t USING TIMESTAMP 2000 AND TTL 300 SET n = 1 WHERE k = 3",
                    "INSERT INTO t (k, roles) VALUES (4, {'user'}) USING TIMESTAMP 1000",
                    "UPDATE t USING TIMESTAMP 2000 AND TTL %1$d SET roles = roles + {'trial'} WHERE k = 4");
            statements.forEach(cql -> t.run(t.legacy, cql.formatted(300, 0)));
            statements.forEach(cql -> t.run(t.target, cql.formatted(0, 300)));

            assertThat(sync.verify(Scope.all()).await().counts().found())
                    .isEqualTo(Map.of(Difference.Kind.WRONG_TTL, 4L));
            assertThat(sync.repair(Scope.all()).await().verdict()).isEqualTo(Verdict.CLEAN);

            t.assertEqualIn("k, n, roles", 0, 400, YEARS);
        }
    }

    @Test
    void repairMendsTheKeyThatAReplacedCellHid() {
        try (Moving t = table("CREATE TABLE t (k int PRIMARY KEY, n int)")) {
            Sync sync = t.open();
            t.move(Phase.DUAL_WRITE);
            t.run(t.target, "INSERT INTO t (k, n) VALUES (1, 1) USING TIMESTAMP 1000");
            t.run(t.legacy, "UPDATE t USING TTL 300 SET n = 2 WHERE k = 1");
            t.run(t.target, "UPDATE t USING TIMESTAMP 1000 SET n = 1 WHERE k = 2");
            t.run(t.legacy, "INSERT INTO t (k, n) VALUES (2, null)");

            assertThat(sync.repair(Scope.all()).await().verdict()).isEqualTo(Verdict.CLEAN);

            t.assertEqualIn("k, n", 0, 400);
        }
    }

    @Test
    void aFrozenTargetRefusesElementsThatExpireApart() {
        try (Moving t = table(
                "CREATE TABLE t (k int PRIMARY KEY, roles set<text>)",
                "UPDATE t SET roles = {'user'} WHERE k IN (1, 2)",
                "UPDATE t SET roles = roles + {'admin'} WHERE k = 1",
                "UPDATE t USING TTL 300 SET roles = roles + {'trial'} WHERE k = 2")) {
            t.run(t.target, "CREATE TABLE t (k int PRIMARY KEY, roles frozen<set<text>>)");
            Sync sync = t.open();

            assertThat(sync.preflight(Scope.all()).await().blocked().examples()).containsExactly("(k=2)");
            MigrateReport report = sync.migrate(Scope.all()).await();

            assertThat(report.complete()).isFalse();
            assertThat(report.passes().get(0).report().differences())
                    .singleElement()
                    .satisfies(row -> assertThat(row.key()).isEqualTo("(k=2)"))
                    .satisfies(row -> assertThat(row.detail()).contains("roles expire at different times"));
            assertThat(t.rowsIn(t.target, "roles", 0)).containsExactly("{\"roles\": [\"admin\", \"user\"]}");
        }
    }

    @Test
    void aRowStampedInTheFutureIsRefusedWhereItMayHideDeletes() {
        long nanoseconds = System.currentTimeMillis() * 1_000_000;
        try (Moving t = table(
                "CREATE TABLE t (k int PRIMARY KEY, n int, stops list<int>)",
                "INSERT INTO t (k, n, stops) VALUES (1, 1, [1]) USING TIMESTAMP " + nanoseconds,
                "INSERT INTO t (k, n, stops) VALUES (2, 1, [1]) USING TIMESTAMP -5")) {
            Sync sync = t.open();

            PreflightReport preflight = sync.preflight(Scope.all()).await();

            assertThat(preflight.blocked().examples()).containsExactly("(k=1)");
            assertThat(preflight.problems()).singleElement().asString().contains("write time in the future");
            assertThat(sync.migrate(Scope.all()).await().gate()).isEqualTo(Hold.Gate.VERIFICATION);
        }
    }

    @Test
    void aCompactRowWithoutItsWholeKeyIsRefusedByKey() {
        try (Moving t = table(
                "CREATE TABLE t (key int, c1 int, c2 int, v text, PRIMARY KEY (key, c1, c2)) WITH COMPACT STORAGE",
                "INSERT INTO t (key, c1, v) VALUES (1, 7, 'short')",
                "INSERT INTO t (key, c1, c2, v) VALUES (1, 7, 8, 'whole')")) {
            Sync sync = t.open();

            assertThat(sync.preflight(Scope.all()).await().problems())
                    .singleElement()
                    .asString()
                    .contains("(key=1, c1=7)", "has no c2", "UPDATE that sets its value to null");
            assertThat(sync.migrate(Scope.all()).await().gate()).isEqualTo(Hold.Gate.VERIFICATION);

            t.run(t.legacy, "INSERT INTO t (key, c1, c2, v) VALUES (1, 7, 0, 'short')");
            t.run(t.legacy, "UPDATE t SET v = null WHERE key = 1 AND c1 = 7");
            assertThat(sync.migrate(Scope.all()).await().complete()).isTrue();
            t.assertEqualIn("key, c1, c2, v", 0);
            assertThat(t.rowsIn(t.target, "v", 0)).hasSize(2);
        }
    }
}
