package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.BEFORE;
import static io.dateline.internal.engine.Fleet.CUTOVER;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.row;
import static io.dateline.internal.engine.Fleet.soon;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.route.Routes;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MovesTest extends FleetTest {
    private static final Move TO_READ_TARGET = Move.to(Phase.READ_TARGET, ALL);

    @Test
    void theGateOpensInOrderAndARefusalChangesNothing() {
        Fleet.Instance first = fleet.start();
        assertHeld(Gate.VERIFICATION, () -> first.move(TO_READ_TARGET), "Move them to SHADOW_READ");
        assertThat(first.actions()).isEmpty();
        assertThat(first.gate().readyToVerify(first.rows(ALL)))
                .isInstanceOfSatisfying(
                        SyncGates.Held.class,
                        held -> assertThat(held.hold().gate()).isEqualTo(Gate.PHASE));

        first.move(Move.to(Phase.SHADOW_READ, ALL));
        assertHeld(Gate.GRACE, () -> first.move(TO_READ_TARGET));
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.restart(fleet.spec());
        fleet.tasks = executor -> new ManualTasks();
        Fleet.Instance b = fleet.start();
        SyncGates.CopyJob copy = a.gate().beginCopy(a.rows(Scope.accounts("1")), "backfill-1");
        a.target().cut();
        a.put(1, AFTER, 1);
        soon().until(() -> b.migration().plan(TO_READ_TARGET).hold().gate() == Gate.COPY_JOBS);
        assertThat(b.migration().status().copyJobs()).containsExactly("backfill-1");
        copy.check();
        copy.close();
        assertHeld(Gate.JOURNAL, () -> b.move(TO_READ_TARGET));
        b.engine().close();
        a.target().restore();
        soon().until(() -> a.migration().status().hold().gate() == Gate.VERIFICATION);

        a.verify(ALL);
        assertThat(a.migration().plan(TO_READ_TARGET).paths())
                .containsExactly(List.of(Phase.SHADOW_READ, Phase.HANDOVER, Phase.READ_TARGET));
        assertThat(a.phase(1, AFTER)).isEqualTo(Phase.SHADOW_READ);
        a.move(Move.to(Phase.TARGET, Scope.all()).by("ann"));
        assertThat(a.get(1, AFTER)).isEqualTo(1);
        assertThat(a.phase(1, BEFORE)).isEqualTo(Phase.LEGACY);
        assertThat(a.actions())
                .containsExactly(
                        Action.STEP,
                        Action.STEP,
                        Action.STEP,
                        Action.MOVE,
                        Action.VERIFIED,
                        Action.STEP,
                        Action.STEP,
                        Action.MOVE);
        assertThat(a.migration().audit(4).get(3).by()).isEqualTo("ann");
    }

    @Test
    void aVerificationHoldsForItsRowsAloneAndNotAcrossDualWrite() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start();
        Scope one = Scope.accounts("1").from(CUTOVER);
        Scope two = Scope.accounts("2").from(CUTOVER);
        a.move(Move.to(Phase.SHADOW_READ, ALL));
        a.verify(one);
        assertHeld(Gate.VERIFICATION, () -> a.move(TO_READ_TARGET));
        assertThat(a.migration().plan(Move.to(Phase.READ_TARGET, one)).hold()).isNull();

        SyncGates.Settled comparingOne = (SyncGates.Settled) a.gate().readyToVerify(a.rows(one));
        SyncGates.Settled comparingTwo = (SyncGates.Settled) a.gate().readyToVerify(a.rows(two));
        a.move(Move.rollback(Phase.DUAL_WRITE, one));
        a.move(Move.to(Phase.SHADOW_READ, one));
        assertThat(a.recordClean(comparingOne)).isFalse();
        assertThat(a.migration().plan(Move.to(Phase.READ_TARGET, one)).hold()).isNotNull();
        assertThat(a.recordClean(comparingTwo)).isTrue();
    }

    @Test
    void rowsThatHaveBeenInTargetGoBackOnlyAfterAReverseVerification() {
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.TARGET, ALL).forced());
        assertThat(a.migration().audit(100))
                .filteredOn(entry -> entry.action() == Action.FORCED_MOVE)
                .singleElement()
                .satisfies(entry -> assertThat(entry.detail()).contains("VERIFICATION"));
        Move home = Move.rollback(Phase.LEGACY, Scope.all());
        assertHeld(Gate.VERIFICATION, () -> a.move(home), "sync them back");
        assertHeld(Gate.VERIFICATION, () -> a.move(Move.cutover(AFTER, Scope.all())));
        a.move(Move.rollback(Phase.READ_TARGET, Scope.all()));
        assertHeld(Gate.GRACE, () -> a.move(home));
        fleet.settings = SHORT_GRACE;
        Fleet.Instance later = fleet.restart(fleet.spec());
        later.verify(Scope.all());
        later.move(home);
        assertThat(later.phase(1, AFTER)).isEqualTo(Phase.LEGACY);
    }

    @Test
    void theCutoverMovesAsTheRowsBetweenTwoDates() {
        Fleet.Instance a = fleet.start();
        a.move(TO_READ_TARGET.forced());
        assertHeld(Gate.VERIFICATION, () -> a.move(Move.cutover(BEFORE, Scope.all())));
        a.move(Move.cutover(BEFORE, Scope.accounts("1")).forced());
        a.move(Move.cutover(AFTER, Scope.accounts("2")));
        Map.of("1", BEFORE, "2", AFTER, "3", CUTOVER)
                .forEach((account, cutover) -> assertThat(a.migration().routeOf(account))
                        .containsExactly(
                                new MigrationStatus.Stretch(null, cutover, Phase.LEGACY, null, false),
                                new MigrationStatus.Stretch(cutover, null, Phase.READ_TARGET, null, false)));
    }

    @Test
    void aStepWaitsForWritesBegunBeforeItAndAnyInstanceCarriesTheMoveOn() {
        Fleet.Instance mover = fleet.start();
        Fleet.Instance writer = fleet.start();
        String moverId = mover.id();
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        writer.legacy().holdNextWrite(release);
        CompletableFuture<Void> write = writer.table().writeAsync(List.of(row(1, AFTER, 1)));
        mover.migration().move(TO_READ_TARGET.forced());
        soon().until(() -> writer.phase(1, AFTER) == Phase.DUAL_WRITE);
        assertHeld(
                Gate.SETTLING,
                () -> mover.migration().move(TO_READ_TARGET.forced(), Duration.ofMillis(500)),
                writer.id());
        assertThat(writer.phase(1, AFTER)).isEqualTo(Phase.DUAL_WRITE);
        assertHeld(
                Gate.CONFLICT,
                () -> writer.move(Move.to(Phase.TARGET, Scope.accounts("1")).forced()));
        assertThatThrownBy(() -> writer.migration().evict(moverId, "ann")).hasMessageContaining("is alive");

        mover.kill();
        release.complete(true);
        write.join();
        soon().until(() -> Objects.toString(writer.migration().status().hold()).contains(moverId + " (silent"));
        assertThat(writer.phase(1, AFTER).isAtLeast(Phase.HANDOVER)).isFalse();
        writer.migration().evict(moverId, "ann");
        soon().until(() -> writer.phase(1, AFTER) == Phase.READ_TARGET);
        assertThat(writer.actions()).contains(Action.EVICTION);
    }

    @Test
    void anInstanceServesWithoutTheControlTablesAndVoidsVerificationIfItWasEvicted() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start();
        Fleet.Instance b = fleet.start();
        String evicted = b.id();
        a.move(Move.to(Phase.SHADOW_READ, ALL));
        b.put(1, AFTER, 1);
        b.legacy().cutControl();
        a.verify(ALL);
        soon().ignoreException(InvalidRequestException.class)
                .untilAsserted(() -> a.migration().evict(evicted, "ann"));
        b.put(1, AFTER, 2);
        assertThat(b.get(1, AFTER)).isEqualTo(2);

        b.legacy().restore();
        soon().until(() -> a.migration().audit(1).get(0).detail().contains("while it still served"));
        assertThat(a.migration().plan(TO_READ_TARGET).hold()).isNotNull();
        assertThat(a.migration().status().instances())
                .hasSize(2)
                .noneMatch(instance -> instance.id().equals(evicted));
    }

    @Test
    void aMoveWhoseVerificationIsVoidedDoesNotStayInHandover() {
        Fleet.Instance a = fleet.startVerified(fleet.spec());
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        a.legacy().holdNextWrite(release);
        a.table().writeAsync(List.of(row(1, AFTER, 1)));
        a.migration().move(TO_READ_TARGET);
        soon().until(() -> a.phase(1, AFTER) == Phase.HANDOVER);
        a.gate().voidVerification(a.rows(ALL), "test", "a difference");
        release.complete(true);
        soon().until(() -> a.phase(1, AFTER) == Phase.SHADOW_READ);
        assertThat(a.actions()).contains(Action.MOVE_ENDED);
    }

    @Test
    void percentagesGrowAndLeaveOutWhatTheyAreToldTo() {
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.SHADOW_READ, Scope.percent(10).from(CUTOVER)));
        a.move(Move.to(
                Phase.DUAL_WRITE, Scope.percent(100).except(List.of("0500")).from(CUTOVER)));
        for (long account = 0; account < 500; account++) {
            assertThat(a.phase(account, AFTER))
                    .isEqualTo(Routes.cohortOf(String.valueOf(account)) < 10 ? Phase.SHADOW_READ : Phase.DUAL_WRITE);
        }
        assertThat(a.phase(500, AFTER).isAtLeast(Phase.DUAL_WRITE)).isEqualTo(Routes.cohortOf("500") < 10);
    }

    @Test
    void badInputChangesNothingAndSaysWhy() {
        Fleet.Instance a = fleet.start();
        Map<String, Runnable> refusals = Map.of(
                "No table 'nope'", () -> a.engine().migration("nope"),
                "'x1' is not an account",
                        () -> a.move(Move.to(
                                Phase.DUAL_WRITE, Scope.accounts("1, x1").from(CUTOVER))),
                "needs a cutover", () -> a.move(Move.to(Phase.DUAL_WRITE, Scope.all())),
                "no cutover to move", () -> a.move(Move.cutover(AFTER, Scope.all())),
                "The scope is empty", () -> Scope.accounts(" ,\n"),
                "not 101", () -> Scope.percent(101),
                "not before its end", () -> ALL.until(BEFORE),
                "roll back", () -> Move.to(Phase.LEGACY, ALL),
                "no instance 'nobody'", () -> a.migration().evict("nobody", "ann"));
        refusals.forEach((words, request) -> assertThatThrownBy(request::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(words));
        assertThat(a.actions()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aHundredThousandOverridesReachEveryInstanceAndAddNoLookup() throws IOException {
        fleet.settings = Fleet.QUICK.withMirrorWait(Fleet.WAIT);
        Fleet.Instance a = fleet.start();
        List<Long> accounts =
                new Random(1).longs(100_000, 0, Long.MAX_VALUE).boxed().toList();
        String pasted = accounts.stream().map(String::valueOf).collect(joining(",\n"));
        a.move(Move.to(Phase.SHADOW_READ, Scope.accounts(pasted).from(CUTOVER)));

        fleet.tasks = executor -> new ManualTasks();
        Fleet.Instance b = fleet.start();
        assertThat(b.gate().routes().current().overrides()).hasSize(100_000);
        b.legacy().requests.set(0);
        b.target().requests.set(0);
        b.put(accounts.get(99_999), AFTER, 1);
        b.put(1, AFTER, 1);
        assertThat(b.get(accounts.get(99_999), AFTER)).isEqualTo(1);
        assertThat(b.target().requests).hasValue(1);
        assertThat(b.legacy().requests).hasValue(3);

        String status = JsonMapper.builder()
                .findAndAddModules()
                .build()
                .writeValueAsString(b.migration().status());
        assertThat(status).contains("\"accountCount\":100000").hasSizeLessThan(10_000);
        assertThat(stores.onLegacy("SELECT DISTINCT name, list FROM " + stores.inLegacy("dateline_control"))
                        .all())
                .filteredOn(row ->
                        row.getString(0).equals(fleet.name) && row.getString(1).startsWith("routes-"))
                .hasSize(1);
    }
}
