package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Dialect;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Job;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.StrictStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens to the stores after a verification must neither pass a gate nor be carried to the other store. */
@Tag("slow")
class FreshEvidenceTest extends FleetTest {
    private static final int ROWS = 20;
    private static final Move TO_READ_TARGET = Move.to(Phase.READ_TARGET, ALL);
    private static final Move TO_TARGET = Move.to(Phase.TARGET, ALL);
    private static final Move BACK_TO_READ_TARGET = Move.rollback(Phase.READ_TARGET, ALL);
    private static final Move BACK_TO_SHADOW_READ = Move.rollback(Phase.SHADOW_READ, ALL);

    @BeforeEach
    void fillLegacy() {
        fleet.settings = SHORT_GRACE;
        fleet.fill(ROWS);
    }

    @Test
    void aTargetTruncatedInReadTargetHoldsTheMoveAndIsRestoredFromLegacy() {
        Fleet.Instance a = migrated();
        fleet.on(Role.TARGET, "TRUNCATE %s");

        assertThat(a.migration().plan(TO_TARGET).hold()).isNotNull();
        assertThat(a.actions()).as("after a dry run").doesNotContain(AuditEntry.Action.VOIDED);
        assertHeld(Gate.VERIFICATION, () -> a.move(TO_TARGET));
        assertThat(a.migration().audit(1).get(0).detail()).contains("target table " + fleet.name, "truncated");
        soon().until(() -> a.get(1, AFTER) != null);
        assertThatThrownBy(() -> a.sync().reverse(ALL)).isInstanceOf(InvalidRequestException.class);

        assertThat(a.sync().repair(ALL).await().counts().inserted()).isEqualTo(ROWS);
        assertThat(fleet.finish(a.sync().verify(ALL)).gateOpened()).isTrue();
        a.move(TO_TARGET);
        assertThat(List.of(count(Role.LEGACY), count(Role.TARGET))).containsOnly(ROWS);
    }

    @ParameterizedTest
    @EnumSource(names = {"CASSANDRA", "SCYLLADB"})
    void aTargetTruncatedInTargetCostsLegacyNoRow(Dialect dialect) {
        if (dialect == Dialect.SCYLLADB) {
            fleet.targetSession = StrictStore.scylla(fleet.targetSession);
        }
        Fleet.Instance a = migrated();
        a.move(TO_TARGET);
        fleet.on(Role.TARGET, "TRUNCATE %s");
        a.put(ROWS, AFTER, 2);
        a.move(BACK_TO_READ_TARGET);

        SyncReport reverse = fleet.finish(a.sync().reverse(ALL));

        assertThat(reverse.verdict()).isEqualTo(Verdict.DIFFERENT);
        assertThat(reverse.problems()).singleElement().asString().contains("nothing was deleted");
        assertThat(count(Role.LEGACY)).isEqualTo(ROWS + 1);
        assertThat(a.migration().plan(TO_TARGET).hold()).isNotNull();

        a.move(BACK_TO_SHADOW_READ.forced());
        assertThat(a.sync().repair(ALL).await().verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(List.of(count(Role.LEGACY), count(Role.TARGET))).containsOnly(ROWS + 1);
    }

    @Test
    void rowsThatTheFirstReleaseForcedIntoTargetCostLegacyNoRow() {
        fleet.start().move(TO_TARGET.forced());
        fleet.close();
        String where = stores.inLegacy("dateline_routes") + " %s WHERE name = '" + fleet.name + "'";
        String body =
                stores.onLegacy("SELECT body FROM " + where.formatted("")).one().getString(0);
        stores.onLegacy(
                "UPDATE " + where.formatted("SET body = ?") + " IF EXISTS",
                body.replace("\"unchecked\":true", "\"unchecked\":false"));
        stores.onLegacy(
                "DELETE FROM " + stores.inLegacy("dateline_control") + " WHERE name = ? AND list = 'tables'",
                fleet.name);
        Fleet.Instance a = fleet.start();
        a.move(BACK_TO_READ_TARGET);

        SyncReport reverse = fleet.finish(a.sync().reverse(ALL));

        assertThat(reverse.problems()).singleElement().asString().contains("nothing was deleted");
        assertThat(count(Role.LEGACY)).isEqualTo(ROWS);
    }

    @Test
    void afterACleanReverseLegacyIsTheSourceAgain() {
        Fleet.Instance a = migrated();
        a.move(TO_TARGET);
        a.table().write(Mutation.delete(Fleet.key(0, AFTER)));
        a.move(BACK_TO_READ_TARGET);
        assertThat(fleet.finish(a.sync().reverse(ALL)).gateOpened()).isTrue();
        fleet.on(Role.TARGET, "TRUNCATE %s");

        assertThatThrownBy(() -> a.sync().reverse(ALL)).hasMessageContaining("legacy has every write");
        assertThat(a.sync().backfill(ALL).await().verdict()).isEqualTo(Verdict.COPIED);
        assertThat(List.of(count(Role.LEGACY), count(Role.TARGET))).containsOnly(ROWS - 1);
    }

    @Test
    void aLegacyTruncatedInReadTargetCostsTheTargetNoRow() {
        Fleet.Instance a = migrated();
        fleet.on(Role.LEGACY, "TRUNCATE %s");

        assertThat(a.sync().repair(ALL).await().verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThatThrownBy(() -> a.move(BACK_TO_SHADOW_READ)).hasMessageContaining("refused");
        assertThat(fleet.finish(a.sync().reverse(ALL)).gateOpened()).isTrue();

        a.move(BACK_TO_SHADOW_READ);
        assertThat(List.of(count(Role.LEGACY), count(Role.TARGET))).containsOnly(ROWS);
    }

    @Test
    void aSampleAtTheMoveFindsWhatLeavesNoOtherTrace() {
        Fleet.Instance a = migrated();
        fleet.on(Role.TARGET, "DELETE FROM %s WHERE account = 7");

        assertHeld(Gate.VERIFICATION, () -> a.move(TO_TARGET), "MISSING_ROW", "account=7");
        assertThat(a.actions().get(0)).isEqualTo(AuditEntry.Action.VOIDED);
    }

    @Test
    void aMoveThatWaitedLooksAtTheStoresAgain() {
        Fleet.Instance a = migrated();
        a.move(BACK_TO_SHADOW_READ);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        a.legacy().holdNextWrite(release);
        a.table().writeAsync(List.of(Fleet.row(1, AFTER, 2)));
        a.migration().move(TO_TARGET);
        soon().until(() -> a.phase(1, AFTER) == Phase.HANDOVER);
        fleet.on(Role.TARGET, "TRUNCATE %s");
        release.complete(true);

        soon().until(() -> a.actions().contains(AuditEntry.Action.MOVE_ENDED));
        assertThat(a.phase(1, AFTER)).isEqualTo(Phase.READ_TARGET);
    }

    @Test
    void aVerificationIsForTheSchemaThatItSawAndForATime() {
        Fleet.Instance a = migrated();
        fleet.on(Role.LEGACY, "ALTER TABLE %s DROP doc");
        assertThatThrownBy(() -> a.move(TO_TARGET)).hasMessageContaining("refused");
        assertThat(a.migration().audit(100)).anyMatch(entry -> entry.detail().contains("schema has changed"));

        Fleet.Instance later = fleet.restart(fleet.spec());
        later.move(BACK_TO_SHADOW_READ);
        later.verify(ALL);
        fleet.skip(Duration.ofHours(23));
        assertThat(later.migration().plan(TO_READ_TARGET).hold()).isNull();
        fleet.skip(Duration.ofHours(2));
        assertHeld(Gate.VERIFICATION, () -> later.move(TO_READ_TARGET), "last verified at");
        assertThat(later.migration().routeOf("1")).noneMatch(stretch -> stretch.verified());
    }

    @Test
    void anInstanceOfTheFirstReleaseHoldsMovesForwardAndItsEvictionVoids() {
        Fleet.Instance a = migrated();
        String id = "pod-0a1b2c3d";
        fleet.onInstance(
                "UPDATE %s SET format = 1, body = ?",
                "{\"host\":\"pod\",\"fixed\":false,\"silence\":2000,\"at\":1}", id);

        assertHeld(Gate.UPGRADE, () -> a.move(TO_TARGET.forced()), id);
        assertThat(a.migration()
                        .plan(Move.rollback(Phase.SHADOW_READ, Scope.accounts("1")))
                        .hold())
                .isNull();

        a.migration().evict(id, "ann");
        assertThat(a.migration().audit(1).get(0).detail()).contains("may have left a write in one store");
        assertThat(a.migration().routeOf("2")).noneMatch(stretch -> stretch.verified());
    }

    @Test
    void aVerificationInARecordThatTheFirstReleaseWroteOpensNoGate() {
        Fleet.Instance a = migrated();
        String where = stores.inLegacy("dateline_routes") + " %s WHERE name = '" + fleet.name + "'";
        String body =
                stores.onLegacy("SELECT body FROM " + where.formatted("")).one().getString(0);
        stores.onLegacy(
                "UPDATE " + where.formatted("SET body = ?, version = 1000") + " IF EXISTS",
                body.replaceAll(",\"proof\":(null|\\{[^}]*}),\"mismatch\":null", ""));

        soon().untilAsserted(() -> assertHeld(Gate.VERIFICATION, () -> a.move(TO_TARGET), "earlier release"));
    }

    @Test
    void aWriterThatBeginsInReadTargetIsNoticed() {
        fleet.shadowReads = ShadowSettings.DEFAULT.withSamplePercent(100).withRecheck(Duration.ofMillis(100));
        Fleet.Instance a = migrated();
        SyncGates.Settled underWay = (SyncGates.Settled)
                soon().until(() -> a.gate().readyToVerify(a.rows(ALL)), SyncGates.Settled.class::isInstance);
        fleet.on(Role.LEGACY, "UPDATE %s SET n = 2 WHERE account = 3 AND at = ?", AFTER);

        soon().until(() -> a.get(3, AFTER) == 2);

        assertThat(a.migration().status().hold().reason()).contains("A sampled read");
        assertThat(a.migration().audit(1).get(0).detail()).contains("CHANGED_ROW", "account=3");
        assertThat(a.migration().shadowReads().mismatches()).isNotEmpty();
        assertHeld(Gate.VERIFICATION, () -> a.move(Move.to(Phase.TARGET, Scope.accounts("4"))), "A sampled read");
        assertThat(a.recordClean(underWay)).isFalse();

        a.sync().repair(ALL).await();
        assertThat(fleet.finish(a.sync().verify(ALL)).gateOpened()).isTrue();
        assertThat(a.get(3, AFTER)).isEqualTo(2);
    }

    @Test
    void migrateStopsForAWriteThatOnlyAnotherProgramCanHaveMade() {
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.SHADOW_READ, ALL));
        a.sync().backfill(ALL).await();
        Futures.pause(Duration.ofMillis(5));
        fleet.on(Role.LEGACY, "UPDATE %s SET n = 2 WHERE account = 3 AND at = ?", AFTER);

        MigrateReport report = a.sync().migrate(ALL).await();

        assertThat(report.gate()).isEqualTo(Gate.VERIFICATION);
        assertThat(report.stoppedBecause()).contains("Another writer exists", "account=3", "follow");
        assertThat(a.phase(3, AFTER)).isEqualTo(Phase.SHADOW_READ);
    }

    @Test
    void migrateStopsWhenDeletesReturnAfterARepair() {
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.SHADOW_READ, ALL));
        Job<MigrateReport> job = a.sync().migrate(ALL);
        // The first verification finds the target empty. The grace period that follows leaves time for the delete.
        soon().until(() ->
                count(Role.TARGET) == ROWS && a.migration().status().copyJobs().isEmpty());
        fleet.on(Role.LEGACY, "DELETE FROM %s WHERE account = 3");

        assertThat(job.await().stoppedBecause()).contains("Another writer exists", "EXTRA_ROW", "account=3");
    }

    @Test
    void aMirrorLostInDualWriteIsNotAnotherWriter() {
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.DUAL_WRITE, ALL));
        a.sync().backfill(ALL).await();
        a.target().cut();
        a.put(3, AFTER, 2);
        soon().until(() -> a.migration().mirrorCounts().lost() == 1);
        a.target().restore();
        a.move(Move.to(Phase.SHADOW_READ, ALL));

        assertThat(a.sync().migrate(ALL).await().stoppedBecause()).isNull();
        assertThat(a.get(3, AFTER)).isEqualTo(2);
    }

    private Fleet.Instance migrated() {
        Fleet.Instance instance = fleet.start();
        assertThat(fleet.finish(instance.sync().migrate(ALL)).stoppedBecause()).isNull();
        return instance;
    }

    private int count(Role store) {
        return fleet.on(store, "SELECT account FROM %s").all().size();
    }
}
