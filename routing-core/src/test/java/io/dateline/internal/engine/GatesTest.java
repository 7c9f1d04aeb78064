package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.row;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.TableSpec;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.sync.FollowReport;
import io.dateline.sync.Job;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What shuts a gate, or keeps it shut, although the rows were verified or forced. */
class GatesTest extends FleetTest {
    private static final Move TO_READ_TARGET = Move.to(Phase.READ_TARGET, ALL);

    @Test
    void aWriteJournaledAfterTheGateIsReplayedBeforeReadsMove() {
        Fleet.Instance a = fleet.startVerified(fleet.spec());
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        a.legacy().holdNextWrite(release);
        CompletableFuture<Void> write = a.table().writeAsync(List.of(row(1, AFTER, 1)));
        soon().until(a.legacy()::isHolding);
        a.migration().move(TO_READ_TARGET);
        soon().until(() -> a.phase(1, AFTER) == Phase.HANDOVER);

        a.target().cut();
        release.complete(true);
        write.join();
        soon().until(() -> a.migration().status().hold().gate() == Gate.JOURNAL);
        assertThat(a.phase(1, AFTER)).isEqualTo(Phase.HANDOVER);
        a.target().restore();
        soon().until(() -> a.phase(1, AFTER) == Phase.READ_TARGET);
        assertThat(a.get(1, AFTER)).isEqualTo(1);
    }

    @Test
    void aWriteInTheJournalIsNotTakenForAnotherProgramsBySample() {
        fleet.startVerified(fleet.spec());
        ManualTasks tasks = new ManualTasks();
        fleet.settings = SHORT_GRACE;
        fleet.tasks = executor -> tasks;
        Fleet.Instance a = fleet.restart(fleet.spec());
        a.target().cut();
        soon().ignoreExceptions().untilAsserted(() -> a.put(1, AFTER, 1));
        a.target().restore();

        assertHeld(Gate.JOURNAL, () -> a.migration().move(TO_READ_TARGET));

        soon().untilAsserted(() -> {
            tasks.replay();
            assertThat(a.migration().status().journal().entries()).isZero();
        });
        assertThat(a.migration().plan(TO_READ_TARGET).hold()).isNull();
    }

    @Test
    void aDeadCopyJobHoldsTheGateUntilItCanSendNoMore() {
        Fleet.Instance a = fleet.startVerified(fleet.spec());
        fleet.settings = SHORT_GRACE;
        fleet.tasks = executor -> new ManualTasks();
        Fleet.Instance stalled = fleet.start();
        SyncGates.CopyJob copy = stalled.gate().beginCopy(stalled.rows(ALL), "backfill-1");
        assertHeld(Gate.COPY_JOBS, () -> a.move(TO_READ_TARGET), "backfill-1");

        soon().until(() -> a.migration().plan(TO_READ_TARGET).hold() == null);
        assertThatThrownBy(copy::check).hasMessageContaining("could not renew");
    }

    @Test
    void theTombstonesOfEndedCopyJobsDoNotGatherForDays() {
        fleet.start();
        String cql = "SELECT gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?";
        int seconds = stores.onLegacy(cql, stores.legacy.name(), "dateline_control")
                .one()
                .getInt(0);
        assertThat(Duration.ofSeconds(seconds)).isLessThanOrEqualTo(Duration.ofHours(3));
    }

    @Test
    void codeThatBypassesDatelineMustBeAcknowledged() {
        Move move = Move.to(Phase.DUAL_WRITE, ALL);
        Fleet.Instance unaware = fleet.start(fleet.spec().bypassedBy("reports"));
        assertHeld(Gate.BYPASS, () -> unaware.move(move.forced()), "reports", "'acknowledge'");

        fleet.restart(fleet.spec().bypassedBy("reports").acknowledge("reports")).move(move);
        assertThatThrownBy(() -> fleet.restart(fleet.spec().bypassedBy("reports")))
                .hasMessageContaining("reports");
    }

    @Test
    void aRetriedWriteShutsTheGate() {
        TableSpec.Builder spec = fleet.spec().compressed("doc");
        fleet.limits = Limits.DEFAULT.withMaxDecompressedBytes(1000);
        Fleet.Instance a = fleet.startVerified(spec);
        a.table().write(Mutation.update(Map.of("doc", "x".repeat(2000)), Fleet.key(1, Fleet.AFTER)));
        soon().until(() -> a.migration().status().journal().equals(new JournalDepth(0, 1, null)));

        fleet.limits = Limits.DEFAULT;
        Fleet.Instance b = fleet.restart(spec);
        b.migration().retryParked("ann");
        soon().until(() -> b.migration().status().journal().equals(JournalDepth.EMPTY));

        assertUnverified(b);
    }

    @Test
    void aCopyThatLeavesARowBehindShutsTheGate() {
        fleet.limits = Limits.DEFAULT.withMaxDecompressedBytes(1000);
        Fleet.Instance a = fleet.startVerified(fleet.spec().compressed("doc"));
        fleet.on(Role.LEGACY, "INSERT INTO %s (account, at, doc) VALUES (1, ?, ?)", Fleet.AFTER, "x".repeat(2000));

        assertThat(a.sync().backfill(ALL).await().verdict()).isEqualTo(Verdict.DIFFERENT);
        assertUnverified(a);
    }

    @Test
    void aVerificationDoesNotOutlastWritersThatHadToBeFollowed() {
        Fleet.Instance a = fleet.startVerified(fleet.spec());
        Job<FollowReport> follow = a.sync().follow(ALL);
        soon().until(() -> follow.status().lag() != null);
        follow.stop();
        follow.await();

        assertUnverified(a);
    }

    @Test
    void aReverseSyncDoesNotDeleteHistoryThatWasNeverCopied() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start();
        a.put(1, AFTER, 1);
        a.move(TO_READ_TARGET.forced());

        assertThatThrownBy(() -> a.sync().reverse(ALL)).hasMessageContaining("legacy has every write");
        a.move(Move.to(Phase.TARGET, ALL).forced());
        a.put(2, AFTER, 2);
        a.move(Move.rollback(Phase.READ_TARGET, ALL));

        SyncReport report = a.sync().reverse(ALL).await();

        assertThat(report.verdict()).isEqualTo(Verdict.DIFFERENT);
        assertThat(report.problems()).singleElement().asString().contains("nothing was deleted");
        assertThat(fleet.value(Role.LEGACY, 2, AFTER)).isEqualTo(2);
        assertThat(fleet.value(Role.LEGACY, 1, AFTER)).isEqualTo(1);
    }

    private static void assertUnverified(Fleet.Instance instance) {
        assertThat(instance.actions()).contains(Action.VOIDED);
        assertThatThrownBy(() -> instance.move(TO_READ_TARGET)).isInstanceOf(MoveHeldException.class);
    }
}
