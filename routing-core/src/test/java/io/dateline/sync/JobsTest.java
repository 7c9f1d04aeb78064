package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How jobs are steered, and how they end. The tests share a table in DUAL_WRITE, whose legacy is behind a proxy. */
class JobsTest {
    private static final int ROWS = 2000;

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static FaultProxy proxy;
    private static CqlSession proxied;
    private static CqlSession legacy;
    private static CqlSession target;
    private static Dateline dateline;
    private static Migration migration;
    private static Sync sync;

    @BeforeAll
    static void open() {
        Fleet.create(cassandra.legacy(), ROWS);
        legacy = cassandra.legacy().session();
        target = cassandra.target().session();
        proxy = FaultProxy.to(SharedNodes.legacy());
        proxied = proxy.sessionBuilder().withKeyspace(cassandra.legacy().name()).build();
        dateline = Fleet.open(proxied, target, Fleet.QUICK);
        migration = dateline.migration("position");
        sync = dateline.sync("position").with(Fleet.OPTIONS);
    }

    @BeforeEach
    void dualWrite() {
        migration.move(Move.to(Phase.DUAL_WRITE, Fleet.EVERYTHING), Fleet.WAIT);
    }

    @AfterEach
    void stopJobs() {
        proxy.restore();
        sync.jobs().forEach(Job::stop);
        sync.jobs().forEach(Job::await);
    }

    @AfterAll
    static void close() {
        dateline.close();
        proxied.close();
        proxy.close();
    }

    @Test
    void aJobKeepsToItsRateAndCanBePausedStoppedAndResumedFromItsLedger() {
        Scope scope = Scope.all().except(List.of("999"));
        long start = System.nanoTime();
        Job<SyncReport> job = sync.with(Fleet.OPTIONS.withRowsPerSecond(500).withParallelism(1))
                .backfill(scope);
        await().atMost(Fleet.WAIT).until(() -> job.status().unitsDone() >= 3);
        JobStatus running = job.status();
        assertThat((double) running.rows()).isLessThan(500 * (System.nanoTime() - start) / 1e9 + 100);
        assertThat(running.rowsPerSecond()).isPositive();
        assertThat(running.timeLeft()).isPositive();
        assertThat(running.step()).isEqualTo(new JobStatus.Step(1, 1, 1, 1, "Copy position"));
        assertThat(running.rateLimit()).isEqualTo(500);
        assertThat(sync.job(job.id())).contains(job);
        assertThat(migration.status().copyJobs()).singleElement().asString().startsWith("backfill");
        assertThatThrownBy(() -> sync.backfill(scope)).hasMessageContaining(job.id());

        job.pause();
        long rows = job.status().rows();
        Futures.pause(Duration.ofMillis(500));
        assertThat(job.status().state()).isEqualTo(JobStatus.State.PAUSED);
        assertThat(job.status().rows()).as("only the page under way").isLessThanOrEqualTo(rows + 50);
        job.resume();
        await().atMost(Fleet.WAIT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> job.status().rows() > rows + 50);
        job.stop();

        assertThat(job.await().verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(job.status().state()).isEqualTo(JobStatus.State.STOPPED);
        assertThat(migration.status().copyJobs()).isEmpty();
        Job<SyncReport> again = sync.with(Fleet.OPTIONS.withRowsPerSecond(1)).backfill(scope);
        again.limitRate(0);
        assertThat(again.await().resumedUnits()).isGreaterThanOrEqualTo(3);
        assertThat(again.await().counts().copied())
                .isEqualTo(Dump.of(legacy, "position", "at").size());
        assertThat(sync.backfill(scope).await().resumedUnits())
                .as("a finished run is not resumed")
                .isZero();
    }

    @Test
    void aMigrationThatARollbackEndsDoesNotAdviseUndoingIt() {
        Job<MigrateReport> job =
                sync.with(Fleet.OPTIONS.withRowsPerSecond(20)).migrate(Fleet.EVERYTHING.except(List.of("996")));
        await().atMost(Fleet.WAIT).until(() -> job.status().rows() > 0);
        migration.move(Move.rollback(Phase.LEGACY, Scope.accounts("5")).by("ann"), Fleet.WAIT);

        assertThat(job.await().stoppedBecause()).contains("rolled back since the job began, by ann");
    }

    @Test
    void aComparisonThatIsStartedAgainSeesWhatLegacyGotMeanwhile() {
        Scope scope = Scope.all().except(List.of("997"));
        sync.backfill(scope).await();
        Job<SyncReport> job = sync.with(Fleet.OPTIONS.withRowsPerSecond(1500).withParallelism(1))
                .verify(scope);
        await().atMost(Fleet.WAIT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> job.status().rows() > ROWS * 5 / 4);
        job.stop();
        assertThat(job.await().verdict()).isEqualTo(Verdict.INCOMPLETE);

        Row first = legacy.execute("SELECT account, at FROM position LIMIT 1").one();
        legacy.execute(
                "UPDATE position USING TIMESTAMP 2000 SET speed = -1 WHERE account = ? AND at = ?",
                first.getInt(0),
                first.getInstant(1));
        SyncReport again = sync.verify(scope).await();

        assertThat(again.resumedUnits()).isPositive();
        assertThat(again.counts().found()).isEqualTo(Map.of(Difference.Kind.CHANGED_CELL, 1L));
    }

    @Test
    void aRollbackEndsAJobAndItsLedger() {
        Scope scope = Scope.all().except(List.of("998"));
        Job<SyncReport> job = sync.with(Fleet.OPTIONS.withRowsPerSecond(500).withParallelism(1))
                .backfill(scope);
        await().atMost(Fleet.WAIT).until(() -> job.status().unitsDone() >= 1);
        job.pause();

        migration.move(Move.rollback(Phase.LEGACY, Scope.all()), Fleet.WAIT);
        job.resume();

        assertThat(job.await().verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(job.await().problems()).singleElement().asString().contains("routes of these rows changed");
        assertThatThrownBy(() -> sync.backfill(scope))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("are in LEGACY");
        dualWrite();
        assertThat(sync.backfill(scope).await().resumedUnits()).isZero();
    }

    @Test
    void aJobTouchesOnlyItsAccountsAndDates() {
        Instant february = Instant.parse("2024-02-01T00:00:00Z");
        List<Instant> dates = List.of(february.minusMillis(1), february, february.plusSeconds(60));
        for (int account : List.of(101, 102)) {
            dates.forEach(at -> legacy.execute("INSERT INTO position (account, at) VALUES (?, ?)", account, at));
        }

        sync.backfill(Scope.accounts("0101").from(february).until(dates.get(2))).await();

        assertThat(Dump.of(target, "position_2024_.*", "account, at"))
                .filteredOn(row -> row.matches("10[12]\\|.*"))
                .containsExactly("101|" + february);
    }

    @Test
    void followCarriesWhatABypassingWriterChangesAndNothingElse() {
        sync.repair(Scope.all()).await();
        Job<FollowReport> job = sync.with(Fleet.OPTIONS.withFollowInterval(Duration.ofMillis(100)))
                .follow(Scope.all());
        await().atMost(Fleet.WAIT).until(() -> job.status().lag() != null);

        legacy.execute("INSERT INTO position (account, at, speed) VALUES (1, '2024-03-03 03:03:03+0000', 1)");
        for (int row : List.of(7, 8)) {
            legacy.execute(
                    "UPDATE position SET speed = -1, note = null WHERE account = ? AND at = ?",
                    Fleet.account(row),
                    Fleet.at(row));
        }
        for (int row : List.of(9, 10, 11)) {
            legacy.execute("DELETE FROM position WHERE account = ? AND at = ?", Fleet.account(row), Fleet.at(row));
        }
        Instant written = Instant.now();
        await().atMost(Fleet.WAIT)
                .until(() -> Instant.now().minus(job.status().lag()).isAfter(written));

        Fleet.assertSameRows(legacy, target);
        assertThat(migration.status().copyJobs()).singleElement().asString().startsWith("follow");
        assertThat(Dump.of(legacy, "dateline_sync_ledger", "name"))
                .as("each pass looks at every row")
                .noneMatch(name -> name.matches(".*/(repair|follow)/.*"));
        job.stop();
        assertThat(job.await().counts())
                .extracting(Counts::inserted, Counts::updated, Counts::deleted)
                .containsExactly(1L, 2L, 3L);
        assertThat(job.await().carriedUpTo()).isAfter(written);
    }

    @Test
    void aComparisonBeforeShadowReadDoesNotOpenTheGate() {
        sync.repair(Scope.all()).await();

        SyncReport report = sync.verify(Scope.all()).await();

        assertThat(report.verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(report.gateOpened()).isFalse();
        assertThat(report.problems()).singleElement().asString().contains("Move them to SHADOW_READ");
    }

    @Test
    void aJobSlowsForTheApplicationsLatencyButNotForItsOwn() {
        RoutedTable table = dateline.tables().get(0);
        Runnable request = () -> table.list(Query.where(Traffic.key(1)));
        IntStream.range(0, 200).forEach(i -> request.run());
        Job<FollowReport> job = sync.with(Fleet.OPTIONS.withYielding(true).withFollowInterval(Duration.ZERO))
                .follow(Scope.all());
        await().atMost(Fleet.WAIT)
                .until(() -> job.status().rows() > 0 && !job.status().slowed());

        proxy.delay(Duration.ofMillis(60));
        await().atMost(Fleet.WAIT)
                .during(Duration.ofMillis(1500))
                .until(() -> !job.status().slowed());

        await().atMost(Fleet.WAIT).pollInterval(Duration.ofMillis(1)).until(() -> {
            request.run();
            return job.status().slowed();
        });
    }

    @Test
    void badInputIsRefusedBeforeAJobStarts() {
        int jobs = sync.jobs().size();

        assertThatThrownBy(() -> sync.backfill(Scope.accounts("x"))).hasMessageContaining("'x' is not an account");
        assertThatThrownBy(() -> sync.reverse(Scope.all()))
                .hasMessageContainingAll("have been in TARGET", "are in DUAL_WRITE");
        assertThatThrownBy(() -> sync.migrate(Fleet.EVERYTHING, 10, 10)).hasMessageContaining("rising percentages");
        assertThatThrownBy(() -> sync.migrate(Fleet.EVERYTHING, 1, 10))
                .hasMessageContaining("90% of the accounts unmoved");

        assertThatThrownBy(() -> Fleet.OPTIONS.withRowsPerSecond(-1)).hasMessageContaining("rows-per-second");
        assertThatThrownBy(() -> dateline.sync("nothing")).isInstanceOf(InvalidRequestException.class);
        assertThat(sync.jobs()).hasSize(jobs);
    }
}
