package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableGroup;
import io.dateline.TableSpec;
import io.dateline.internal.route.Routes;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whole journeys. */
class MigrateTest {
    private static final int ROWS = 300;

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    @Tag("slow")
    void oneClusterTakesTheLayoutsInBatchesAndThenRetiresLegacy() {
        Fleet.create(cassandra.legacy(), ROWS);
        CqlSession session = cassandra.legacy().session();
        session.execute("INSERT INTO position (account, at) VALUES (1, '2023-06-01')");
        Route route;
        try (Dateline dateline =
                Fleet.dateline(Fleet.QUICK).legacy(Store.of(session)).build()) {
            dateline.open(Fleet.spec().build());
            assertThatThrownBy(() -> dateline.sync("position").migrate(Scope.all()))
                    .hasMessageContaining("needs a cutover");
            assertThatThrownBy(() -> dateline.sync("position").backfill(Scope.all()))
                    .hasMessageContaining("are in LEGACY");

            // region migrate
            Sync sync = dateline.sync("position").with(SyncOptions.DEFAULT.withSplits(16));
            Scope scope = Scope.all().from(Instant.parse("2024-01-01T00:00:00Z"));

            PreflightReport preflight = sync.preflight(scope).await();
            MigrateReport report = sync.migrate(scope, 10, 100).await();
            // endregion

            assertThat(preflight.problems()).isEmpty();
            assertThat(report.stoppedBecause()).isNull();
            assertThat(report.passes())
                    .extracting(pass -> pass.kind() + " " + pass.scope().split(" ")[0])
                    .containsExactly("BACKFILL 10%", "VERIFY 10%", "BACKFILL all", "VERIFY all");
            assertThat(report.passes().get(0).report().counts().copied()).isBetween(1L, ROWS / 2L);
            assertThat(report.passes().stream()
                            .mapToLong(pass -> pass.report().counts().copied())
                            .sum())
                    .isEqualTo(ROWS);
            assertThat(sync.checkRetirement().await().problems())
                    .singleElement()
                    .asString()
                    .contains("READ_TARGET");

            dateline.migration("position").move(Move.to(Phase.TARGET, Scope.all()), Fleet.WAIT);
            RetirementReport early = sync.checkRetirement().await();
            assertThat(early.route()).isNull();
            assertThat(early.servedFromLegacy().examples())
                    .singleElement()
                    .asString()
                    .contains("account=1", "2023-0");
            session.execute("DELETE FROM position WHERE account = 1 AND at < '2023-12-01'");
            route = sync.checkRetirement().await().route();
            assertThat(sync.retire().await().retired()).isTrue();
        }
        Fleet.assertSameRows(session, session);

        session.execute("DROP TABLE position");
        try (Dateline dateline =
                Fleet.dateline(Fleet.QUICK).target(Store.of(session)).build()) {
            RoutedTable table =
                    dateline.open(Fleet.spec().route(route).legacyRetired(true).build());
            assertThat(table.list(Query.all())).hasSize(ROWS);
            assertThatThrownBy(() -> dateline.sync("position").verify(Scope.all()))
                    .hasMessageContaining("legacy is retired");
        }
    }

    @Test
    @Tag("slow")
    void allTablesAreMigratedAndRetiredAsOne() {
        Fleet.create(cassandra.legacy(), ROWS);
        cassandra.legacy().session().execute("CREATE TABLE driver (account int PRIMARY KEY, name text)");
        try (Dateline dateline = Fleet.dateline(Fleet.QUICK)
                .sync(Fleet.OPTIONS.withSplits(1))
                .legacy(Store.of(cassandra.legacy().session()))
                .target(Store.of(cassandra.target().session()))
                .build()) {
            RoutedTable positions = dateline.open(Fleet.spec().build());
            dateline.open(TableSpec.builder("driver").account("account").build());

            // region group
            TableGroup all = dateline.group(); // Or group("position", "driver").
            Scope scope = Scope.all().from(Instant.parse("2024-01-01T00:00:00Z"));

            Map<String, PreflightReport> preflights = all.preflight(scope).await();
            MigrateReport report = all.migrate(scope, 10, 100).await();
            all.move(Move.to(Phase.TARGET, scope), Duration.ofMinutes(1));
            Map<String, RetirementReport> retirements = all.retire().await();
            // endregion

            assertThat(preflights.get("position").rows()).isEqualTo(ROWS);
            assertThat(report.stoppedBecause()).isNull();
            assertThat(retirements.values()).hasSize(2).allMatch(RetirementReport::retired);
            cassandra.legacy().session().execute("DROP TABLE position");
            assertThat(positions.list(Query.all())).hasSize(ROWS);
        }
    }

    @Test
    void aTenthOfTheAccountsMoveStepByStep() {
        Fleet.create(cassandra.legacy(), ROWS);
        try (Dateline dateline =
                Fleet.open(cassandra.legacy().session(), cassandra.target().session(), Fleet.PATIENT)) {
            // region moves
            Migration positions = dateline.migration("position");
            Scope tenth = Scope.percent(10).from(Instant.parse("2024-01-01T00:00:00Z"));
            Duration wait = Duration.ofMinutes(1);

            positions.move(Move.to(Phase.SHADOW_READ, tenth).by("ann"), wait);
            dateline.sync("position").backfill(tenth).await();
            dateline.sync("position").verify(tenth).await();
            MovePlan dryRun = positions.plan(Move.to(Phase.READ_TARGET, tenth));
            positions.move(Move.to(Phase.READ_TARGET, tenth), wait);
            positions.move(Move.rollback(Phase.LEGACY, Scope.accounts("42, 43")), wait);
            // endregion

            assertThat(dryRun.hold()).isNull();
            for (int account = 0; account < 100; account++) {
                boolean moved = Routes.cohortOf(String.valueOf(account)) < 10 && account != 42 && account != 43;
                assertThat(Fleet.phases(positions, account)).containsExactly(moved ? Phase.READ_TARGET : Phase.LEGACY);
            }
            assertThat(dateline.tables().get(0).list(Query.all())).hasSize(ROWS);
        }
    }

    @Test
    void rowsThatHaveBeenInTargetGoBackOnlyThroughAReverseSync() {
        Fleet.create(cassandra.legacy(), ROWS);
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        try (Dateline dateline = Fleet.open(legacy, target, Fleet.QUICK)) {
            Migration migration = dateline.migration("position");
            Sync sync = dateline.sync("position").with(Fleet.OPTIONS);
            RoutedTable table = dateline.tables().get(0);
            Scope pilot = Scope.accounts("1").from(Fleet.JANUARY);
            assertThat(sync.migrate(pilot).await().stoppedBecause()).isNull();
            migration.move(Move.to(Phase.TARGET, pilot), Fleet.WAIT);
            table.write(List.of(
                    Mutation.delete(Traffic.key(1)),
                    Mutation.update(Map.of("doc", Fleet.doc(29)), Traffic.key(21)),
                    Mutation.update(Map.of("speed", 1), Traffic.key(ROWS + 1))));
            List<String> served = Dump.of(target, "position_2024_.*", Fleet.COLUMNS);

            assertThat(sync.migrate(Fleet.EVERYTHING).await().stoppedBecause())
                    .as("the others, beside the pilot")
                    .isNull();

            migration.move(Move.rollback(Phase.READ_TARGET, pilot), Fleet.WAIT);
            assertThatThrownBy(() -> migration.move(Move.rollback(Phase.LEGACY, pilot)))
                    .isInstanceOf(MoveHeldException.class);
            assertThatThrownBy(() -> sync.repair(pilot))
                    .as("repair never writes to legacy")
                    .isInstanceOf(InvalidRequestException.class);

            SyncReport reverse = sync.reverse(pilot).await();

            assertThat(reverse.gateOpened()).isTrue();
            assertThat(reverse.counts())
                    .extracting(Counts::inserted, Counts::updated, Counts::deleted)
                    .containsExactly(1L, 1L, 1L);
            migration.move(Move.rollback(Phase.LEGACY, pilot), Fleet.WAIT);
            assertThat(Dump.of(legacy, "position", Fleet.COLUMNS))
                    .filteredOn(row -> row.startsWith("1|"))
                    .isEqualTo(served);
        }
    }

    @Test
    void migrateStopsWithTheReasonAndCarriesOnOnceItIsPutRight() {
        Fleet.create(cassandra.legacy(), ROWS);
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        legacy.execute("INSERT INTO position (account, at, doc) VALUES (1, '2024-02-15', ?)", "x".repeat(2000));
        try (Dateline dateline = Fleet.dateline(Fleet.QUICK)
                .limits(Limits.DEFAULT.withMaxDecompressedBytes(1000))
                .legacy(Store.of(legacy))
                .target(Store.of(target))
                .build()) {
            dateline.open(Fleet.spec().build());
            Sync sync = dateline.sync("position").with(Fleet.OPTIONS);

            MigrateReport held = sync.migrate(Fleet.EVERYTHING).await();

            assertThat(held.complete()).isFalse();
            assertThat(held.gate()).isEqualTo(Hold.Gate.VERIFICATION);
            assertThat(held.stoppedBecause()).contains("1 rows cannot be copied");
            assertThat(held.passes().get(0).report().differences().get(0).detail())
                    .contains("position_2024_02");
            assertThat(Fleet.phases(dateline.migration("position"), 1)).containsExactly(Phase.DUAL_WRITE);

            legacy.execute("DELETE FROM position WHERE account = 1");
            MigrateReport report = sync.migrate(Fleet.EVERYTHING).await();

            assertThat(report.complete()).isTrue();
            assertThat(report.passes())
                    .extracting(pass -> pass.report().verdict())
                    .containsExactly(Verdict.COPIED, Verdict.DIFFERENT, Verdict.CLEAN, Verdict.CLEAN);
            Fleet.assertSameRows(legacy, target);
        }
    }

    @Test
    void aTableThatCannotBeReadLeavesTheVerdictIncompleteUntilItCan() {
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        String columns = " (k int, at timestamp, v int, PRIMARY KEY (k, at))";
        IntConsumer fill = month -> {
            legacy.execute("CREATE TABLE t_20240" + month + columns);
            for (int k = 0; k < 2; k++) {
                legacy.execute(
                        "INSERT INTO t_20240%d (k, at, v) VALUES (%d, '2024-0%d-15', 1)".formatted(month, k, month));
            }
        };
        IntStream.rangeClosed(1, 3).forEach(fill);
        try (Dateline dateline = Fleet.dateline(Fleet.QUICK)
                .legacy(Store.of(legacy))
                .target(Store.of(target))
                .build()) {
            dateline.open(TableSpec.builder("t")
                    .time("at")
                    .legacy(Layout.of(Split.MONTH).withPattern("t_{yyyyMM}"))
                    .build());
            dateline.migration("t").move(Move.to(Phase.SHADOW_READ, Fleet.EVERYTHING), Fleet.WAIT);
            Sync sync = dateline.sync("t").with(Fleet.OPTIONS.withSplits(3));
            legacy.execute("DROP TABLE t_202402");

            for (Function<Scope, Job<SyncReport>> job :
                    List.<Function<Scope, Job<SyncReport>>>of(sync::backfill, sync::verify)) {
                SyncReport report = job.apply(Scope.all()).await();
                assertThat(report.verdict()).isEqualTo(Verdict.INCOMPLETE);
                assertThat(report.gateOpened()).isFalse();
                assertThat(report.problems()).singleElement().asString().contains("t_202402");
            }
            assertThat(Dump.of(target, "t", "k")).hasSize(4);

            fill.accept(2);
            SyncReport resumed = sync.backfill(Scope.all()).await();

            assertThat(resumed.verdict()).isEqualTo(Verdict.COPIED);
            // A table that was made again is a change of schema, after which no unit is taken as done.
            assertThat(resumed.resumedUnits()).isZero();
            assertThat(Dump.of(target, "t", "k")).hasSize(6);
        }
    }
}
