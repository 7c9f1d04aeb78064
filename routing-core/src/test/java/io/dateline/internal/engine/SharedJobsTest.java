package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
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
@Tag("side-by-side")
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
