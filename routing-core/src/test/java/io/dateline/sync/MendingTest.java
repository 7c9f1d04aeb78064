package io.dateline.sync;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.gt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Condition;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.StoreException;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What sending a statement again cannot put right is mended from the row's source. */
@Tag("slow")
class MendingTest {
    private static final String TABLE =
            "CREATE TABLE t (k int, c int, n int, stops list<int>, s int STATIC, PRIMARY KEY (k, c))";
    private static final String OLD_ROWS = "UPDATE t USING TIMESTAMP 1000 SET n = 1 WHERE k = 1 AND c IN (1, 2)";
    private static final String COLUMNS = "k, c, n, stops, s";

    @Test
    void clearingARowsCellsLeavesItsKeyOnlyWhereLegacyKeepsIt() {
        try (Moving t = new Moving(
                CassandraVersion.V5_0,
                TABLE,
                "UPDATE t SET n = 1 WHERE k = 1 AND c IN (1, 3, 5)",
                "INSERT INTO t (k, c) VALUES (1, 2)",
                "INSERT INTO t (k, c) VALUES (1, 4)",
                "UPDATE t USING TTL 300 SET n = 1 WHERE k = 1 AND c IN (2, 4)",
                "UPDATE t SET stops = [1] WHERE k = 1 AND c IN (2, 4, 6)")) {
            t.migrateWithoutRepair(t.open());
            Map<String, Object> cleared = new HashMap<>(Map.of("stops", List.of()));
            cleared.put("n", null);

            t.table().write(Mutation.update(cleared, eq("k", 1), Condition.in("c", List.of(1, 2, 6))));

            assertThat(t.table().list(Query.where(eq("k", 1))))
                    .extracting(row -> row.getInt("c"))
                    .containsExactly(2, 3, 4, 5);

            t.table()
                    .write(Mutation.update(
                                    Map.of("n", 2, "stops", List.of(2)), eq("k", 1), Condition.in("c", List.of(3, 4)))
                            .withTtl(Duration.ofMinutes(10)));

            await().atMost(Fleet.WAIT).untilAsserted(() -> t.assertEqualIn(COLUMNS, 0, 400, 700));
            assertThat(t.rowsIn(t.target, "c", 700)).containsExactly("{\"c\": 2}", "{\"c\": 4}", "{\"c\": 5}");
            assertThat(t.migration().status().journal().entries()).isZero();
        }
    }

    @Test
    void droppingARowsLastColumnLeavesItsKeyOnlyWhereLegacyKeepsIt() {
        try (Moving t = new Moving(
                CassandraVersion.V5_0,
                TABLE,
                "INSERT INTO t (k, c) VALUES (1, 2) USING TTL 300",
                "INSERT INTO t (k, c) VALUES (1, 3)",
                "UPDATE t SET n = 1 WHERE k = 1 AND c IN (1, 2, 3)")) {
            t.migrateWithoutRepair(t.open());

            t.run(t.legacy, "ALTER TABLE t DROP n");

            await().atMost(Fleet.WAIT).ignoreExceptions().untilAsserted(() -> t.assertEqualIn("k, c", 0, 400));
            assertThat(t.table().list(Query.where(eq("k", 1))))
                    .extracting(row -> row.getInt("c"))
                    .containsExactly(2, 3);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DUAL_WRITE", "SHADOW_READ"})
    void aListThatTheTargetTookWithoutAnsweringIsNotSentAgain(Phase phase) {
        try (Moving t = new Moving(CassandraVersion.V5_0, TABLE);
                FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession toTarget = through(proxy, t.target)) {
            t.open(t.legacy, toTarget);
            t.move(phase);
            t.table().write(Mutation.insert(Map.of("k", 1, "c", 0, "stops", List.of(0))));
            await().until(() -> t.migration().mirrorCounts().mirrored() == 1);

            proxy.stallResponses();
            t.table().write(Mutation.insert(Map.of("k", 1, "c", 1, "stops", List.of(1, 2))));
            await().until(() -> t.rowsIn(t.target, "c", 0).size() == 2);
            proxy.cut();
            if (phase == Phase.SHADOW_READ) {
                t.table().write(Mutation.insert(Map.of("k", 1, "c", 2, "stops", List.of(3, 3))));
            }
            proxy.restore();

            await().atMost(Fleet.WAIT).until(() -> t.migration().mirrorCounts().pending() == 0);
            awaitMended(t);
            assertThat(t.rowsIn(t.target, "stops", 0)).contains("{\"stops\": [1, 2]}");
        }
    }

    @Test
    void aRepairDoesNotDoubleWhatTheTargetAppendedJustBeforeLegacyTookOver() {
        try (Moving t = new Moving(
                CassandraVersion.V5_0, TABLE, "INSERT INTO t (k, c, stops) VALUES (1, 1, [1]) USING TIMESTAMP 1000")) {
            Sync sync = t.open();
            t.migrateWithoutRepair(sync);
            t.move(Phase.TARGET);
            t.migration().move(Move.rollback(Phase.READ_TARGET, Scope.all()), Fleet.WAIT);
            assertThat(sync.reverse(Scope.all()).await().verdict()).isEqualTo(Verdict.CLEAN);
            long switched = t.migration().audit(10).stream()
                    .filter(entry -> entry.action() == AuditEntry.Action.VERIFIED)
                    .findFirst()
                    .orElseThrow()
                    .at()
                    .toEpochMilli();
            String update = "UPDATE t USING TIMESTAMP " + switched * 1000 + " SET stops = %s WHERE k = 1 AND c = 1";
            t.run(t.target, update.formatted("stops + [2]"));
            t.run(t.legacy, update.formatted("[1, 2, 3]"));

            Job<SyncReport> repair = sync.repair(Scope.all());
            Set<String> seen = new HashSet<>();
            await().atMost(Fleet.WAIT).pollInterval(Duration.ofMillis(10)).until(() -> {
                boolean ended = repair.result().isDone();
                seen.addAll(t.rowsIn(t.target, "stops", 0));
                return ended;
            });

            assertThat(seen)
                    .contains("{\"stops\": [1, 2, 3]}")
                    .isSubsetOf("{\"stops\": [1, 2]}", "{\"stops\": [1, 2, 3]}");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HANDOVER", "READ_TARGET"})
    void writesThatReachedOnlyLegacyAreMended(Phase phase) {
        try (Moving t = new Moving(
                        CassandraVersion.V5_0,
                        TABLE,
                        "UPDATE t SET n = 1, s = 1 WHERE k IN (1, 2, 3) AND c IN (1, 2, 3)");
                FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession toTarget = through(proxy, t.target)) {
            t.migrateWithoutRepair(t.open(t.legacy, toTarget));
            t.migration().move(Move.rollback(phase, Scope.all()), Fleet.WAIT);

            proxy.cut();
            for (Mutation write : List.of(
                    Mutation.insert(Map.of("k", 1, "c", 9, "stops", List.of(1, 2), "s", 2)),
                    Mutation.delete(eq("k", 2), gt("c", 1)),
                    Mutation.delete(eq("k", 3)))) {
                assertThatThrownBy(() -> t.table().write(write)).isInstanceOf(StoreException.class);
            }
            assertThat(t.migration().status().journal().entries()).isEqualTo(3);
            proxy.restore();

            awaitMended(t);
            assertThat(t.rowsIn(t.target, "k, c", 0)).hasSize(5);
        }
    }

    @Test
    void aWriteThatLegacyTookWithoutAnsweringIsMendedOnceLegacyIsBack() {
        try (Moving t = new Moving(CassandraVersion.V5_0, TABLE);
                FaultProxy proxy = FaultProxy.to(SharedNodes.legacy());
                CqlSession toLegacy = through(proxy, t.legacy)) {
            t.migrateWithoutRepair(t.open(toLegacy, t.target));
            t.table().write(Mutation.insert(Map.of("k", 1, "c", 1, "n", 1)));

            proxy.stallResponses();
            CompletableFuture<Void> write =
                    t.table().writeAsync(List.of(Mutation.insert(Map.of("k", 1, "c", 1, "n", 2))));
            await().until(() -> t.rowsIn(t.legacy, "n", 0).equals(List.of("{\"n\": 2}")));
            proxy.cut();
            assertThat(write).failsWithin(Fleet.WAIT);
            proxy.restore();

            awaitMended(t);
        }
    }

    @Test
    void aFailedInsertWithATtlEndsTheKeyThatItReplaced() {
        try (Moving t = new Moving(CassandraVersion.V5_0, TABLE);
                FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession toTarget = through(proxy, t.target)) {
            t.migrateWithoutRepair(t.open(t.legacy, toTarget));
            Mutation.Insert insert = Mutation.insert(Map.of("k", 1, "c", 1, "n", 1));
            t.table().write(insert);

            proxy.cut();
            assertThatThrownBy(() -> t.table().write(insert.withTtl(Duration.ofMinutes(5))))
                    .isInstanceOf(StoreException.class);
            proxy.restore();

            awaitMended(t);
            assertThat(t.rowsIn(t.target, COLUMNS, 400)).isEmpty();
        }
    }

    @Test
    void aTargetThatNeverHadTheRowsErasesNothingFromLegacy() {
        try (Moving t = new Moving(CassandraVersion.V5_0, TABLE, OLD_ROWS);
                FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession toTarget = through(proxy, t.target)) {
            t.open(t.legacy, toTarget);
            t.migration().move(Move.to(Phase.TARGET, Scope.all()).forced(), Fleet.WAIT);
            t.migration().move(Move.rollback(Phase.READ_TARGET, Scope.all()), Fleet.WAIT);

            t.table().write(Mutation.update(Map.of("stops", List.of()), eq("k", 1), eq("c", 1)));
            proxy.cut();
            assertThatThrownBy(() -> t.table().write(Mutation.update(Map.of("n", 1), eq("k", 1), eq("c", 2))))
                    .isInstanceOf(StoreException.class);
            proxy.restore();

            await().atMost(Fleet.WAIT)
                    .until(() -> t.migration().status().journal().entries() == 0);
            assertThat(t.rowsIn(t.legacy, "n", 0)).containsExactly("{\"n\": 1}", "{\"n\": 1}");
        }
    }

    @Test
    void aLegacyThatWasJustTruncatedErasesNothingFromTheTarget() {
        try (Moving t = new Moving(CassandraVersion.V5_0, TABLE, OLD_ROWS)) {
            t.migrateWithoutRepair(t.open());
            t.run(t.legacy, "TRUNCATE t");

            t.table().write(Mutation.update(Map.of("stops", List.of()), eq("k", 1), eq("c", 1)));

            await().atMost(Fleet.WAIT)
                    .until(() -> t.migration().status().journal().entries() == 0);
            assertThat(t.rowsIn(t.target, "n", 0)).containsExactly("{\"n\": 1}", "{\"n\": 1}");
        }
    }

    private static void awaitMended(Moving t) {
        await().atMost(Fleet.WAIT).ignoreExceptions().untilAsserted(() -> {
            assertThat(t.migration().status().journal()).isEqualTo(JournalDepth.EMPTY);
            t.assertEqualIn(COLUMNS, 0);
        });
    }

    private static CqlSession through(FaultProxy proxy, CqlSession direct) {
        return proxy.sessionBuilder()
                .withKeyspace(direct.getKeyspace().orElseThrow())
                .build();
    }
}
