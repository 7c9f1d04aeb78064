package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.WAIT;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job belongs to all instances, whichever of them was asked to start it. */
@Tag("slow")
class SharedJobsTest extends FleetTest {
    private static final int ROWS = 400;
    private static final SyncOptions SLOW = SyncOptions.DEFAULT
            .withSplits(20)
            .withParallelism(1)
            .withYielding(false)
            .withRowsPerSecond(50);

    private Fleet.Instance a;
    private Fleet.Instance b;

    @BeforeEach
    void dualWrite() {
        fleet.fill(ROWS);
        fleet.settings = SHORT_GRACE;
        a = fleet.start();
        b = fleet.start();
        a.move(Move.to(Phase.DUAL_WRITE, ALL));
    }

    @Test
    void anyInstanceListsSteersAndReportsAJobAndAllOfThatIsAudited() {
        Job<SyncReport> started = a.sync().with(SLOW).by("ann").backfill(ALL);
        Job<?> seen = b.sync().by("bo").job(started.id()).orElseThrow();
        assertThat(b.sync().with(SLOW).backfill(ALL).id()).isEqualTo(started.id());
        soon().until(() -> seen.status().rows() > 0);
        assertThat(b.migration().status().next().advice()).contains(started.id());

        seen.pause();
        soon().until(() -> started.status().state() == JobStatus.State.PAUSED);
        seen.resume();
        seen.stop();

        assertThat(seen.await()).isEqualTo(started.await());
        assertThat(started.await().verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(seen.status().state()).isEqualTo(JobStatus.State.STOPPED);
        assertThat(b.migration().audit(5))
                .extracting(entry -> entry.action() + " " + entry.by())
                .containsExactly(
                        "JOB_ENDED ann", "JOB_STEERED bo", "JOB_STEERED bo", "JOB_STEERED bo", "JOB_STARTED ann");
        assertThat(fleet.restart(fleet.spec())
                        .sync()
                        .job(started.id())
                        .orElseThrow()
                        .await())
                .isEqualTo(started.await());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJobGoesOnFromItsLedgerWhenItsInstanceEnds(boolean killed) {
        String id = a.sync().with(SLOW).backfill(ALL).id();
        Job<?> job = b.sync().job(id).orElseThrow();
        soon().until(() -> job.status().unitsDone() >= 2);

        if (killed) {
            a.kill();
        } else {
            a.engine().close();
        }
        soon().until(() -> b.actions().contains(Action.JOB_TAKEN_OVER));
        job.limitRate(0);

        SyncReport report = (SyncReport) job.await();
        assertThat(report.verdict()).isEqualTo(Verdict.COPIED);
        assertThat(report.resumedUnits()).isPositive();
        assertThat(fleet.on(Role.TARGET, "SELECT account FROM %s").all()).hasSize(ROWS);
    }

    @Test
    void anInstanceThatWasCutOffHelpsWithTheJobThatItLost() {
        Job<SyncReport> first = a.sync().with(SLOW.withRowsPerSecond(20)).backfill(ALL);
        Job<?> job = b.sync().job(first.id()).orElseThrow();
        a.legacy().cut();
        soon().until(() -> first.result().isDone() && b.actions().contains(Action.JOB_TAKEN_OVER));

        a.legacy().restore();
        soon().until(() -> job.status().instances().size() == 2);
        job.limitRate(0);

        assertThat(((SyncReport) fleet.finish(job)).verdict()).isEqualTo(Verdict.COPIED);
        assertThat(fleet.finish(first)).isEqualTo(job.await());
    }

    @Test
    void aReportThatCouldNotBeReadIsReadAgain() {
        Job<SyncReport> started = a.sync().backfill(ALL);
        SyncReport report = started.await();
        Job<?> seen = b.sync().job(started.id()).orElseThrow();
        b.legacy().cutStatementsWith("report/");
        assertThatThrownBy(seen::await).isInstanceOf(StoreException.class);

        b.legacy().restore();

        assertThat(seen.await()).isEqualTo(report);
    }

    @Test
    void askingAgainNeitherLiftsAJobsLimitNorPassesItOffAsAnother() {
        Job<MigrateReport> started = a.sync().with(SLOW).migrate(ALL, 50, 100);
        started.pause();

        assertThat(b.sync().migrate(ALL, 50, 100).id()).isEqualTo(started.id());

        assertThat(b.migration().audit(100)).noneMatch(entry -> entry.detail().contains("rate limit"));
        assertThatThrownBy(() -> b.sync().migrate(ALL, 10, 100))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(started.id());
        started.stop();
        started.await();
    }

    @Test
    void aMigrationThatChangesHandsDoesNotUndoARollback() {
        String id = a.sync().with(SLOW).migrate(ALL).id();
        Job<?> job = b.sync().job(id).orElseThrow();
        soon().until(() -> job.status().rows() > 0);
        a.kill();

        b.migration().move(Move.rollback(Phase.LEGACY, Scope.all()));
        job.limitRate(0);

        MigrateReport report = (MigrateReport) fleet.finish(job);
        assertThat(report.stoppedBecause()).contains("since the job began");
        assertThat(report.gate()).isEqualTo(Gate.CONFLICT);
        soon().until(() -> b.phase(1, AFTER) == Phase.LEGACY);
    }

    @Test
    void aMigrationDoesNotUndoARollbackOfItsEarlierBatch() {
        b.move(Move.to(Phase.SHADOW_READ, ALL));
        b.sync().repair(ALL).await();
        assertThat(fleet.finish(b.sync().migrate(Scope.percent(10).from(ALL.from())))
                        .complete())
                .isTrue();
        Job<MigrateReport> job = a.sync().with(SLOW).migrate(ALL, 100);
        soon().until(() -> job.status().rows() > 0);

        b.migration().move(Move.rollback(Phase.SHADOW_READ, Scope.all()), WAIT);
        job.limitRate(0);

        assertThat(fleet.finish(job).stoppedBecause()).contains("since the job began");
        assertThat(b.phase(1, AFTER)).isEqualTo(Phase.SHADOW_READ);
    }

    @Test
    void aJobThatNoInstanceCanTakeOverCanBeStopped() {
        Fleet second = new Fleet(stores);
        a.serving(second, second.spec());
        String id = a.engine().group().with(SLOW).preflight(ALL).id();
        Job<?> job = b.sync().job(id).orElseThrow();
        a.kill();

        job.stop();

        soon().until(() -> job.status().state().hasEnded());
        assertThatThrownBy(job::await).isInstanceOf(DatelineException.class).hasMessageContaining(second.name);
    }

    @Test
    void theUnitsOfALongJobAreSharedUnderOneRate() {
        Fleet.Instance c = fleet.start();
        long begun = System.nanoTime();
        Job<SyncReport> job = a.sync().with(SLOW.withRowsPerSecond(100)).backfill(ALL);
        soon().until(() -> job.status().instances().size() == 3);
        assertThat(job.status().instances()).containsExactlyInAnyOrder(a.id(), b.id(), c.id());
        int before = b.target().requests.get();
        soon().until(() -> b.target().requests.get() > before + 20);

        // The units of a helper that dies come back.
        c.kill();

        assertThat(job.await().verdict()).isEqualTo(Verdict.COPIED);
        assertThat(job.await().counts().copied()).isEqualTo(ROWS);
        assertThat(ROWS)
                .as("a busy machine only makes it slower")
                .isLessThan((int) (100 * (System.nanoTime() - begun) / 1e9) + 50);
        assertThat(fleet.on(Role.TARGET, "SELECT account FROM %s").all()).hasSize(ROWS);
    }

    @Test
    void mirrorAndShadowFiguresAreSummedOverInstances() {
        fleet.shadowReads = ShadowSettings.DEFAULT.withSamplePercent(100).withRecheck(Duration.ofMillis(50));
        Fleet.Instance first = fleet.restart(fleet.spec());
        Fleet.Instance second = fleet.start();
        first.move(Move.to(Phase.SHADOW_READ, ALL));

        first.put(ROWS, AFTER, 1);
        second.put(ROWS + 1, AFTER, 1);
        first.get(1, AFTER);
        second.get(2, AFTER);

        soon().untilAsserted(() -> assertThat(List.of(first, second)).allSatisfy(instance -> {
            MigrationStatus status = instance.migration().status();
            assertThat(status.mirror().mirrored() + status.mirror().journaled()).isEqualTo(2);
            assertThat(status.shadow().count(ShadowReport.Outcome.MISMATCHED)).isEqualTo(2);
            assertThat(status.shadow().mismatches()).hasSize(2);
        }));
    }
}
