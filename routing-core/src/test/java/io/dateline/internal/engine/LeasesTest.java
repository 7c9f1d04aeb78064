package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.BEFORE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Instances that die, stall or lose a store, with nobody to evict them. */
class LeasesTest extends FleetTest {
    private static final LeaseTerms SHORT = new LeaseTerms(2000, 300, 600);

    @Test
    void aDeadInstanceIsPassedInEveryTableOnceItsLeaseHasRunOut() {
        fleet.leases = settings -> SHORT;
        Fleet second = new Fleet(stores);
        Fleet.Instance a = fleet.start();
        Fleet.Instance other = a.serving(second, second.spec());
        Fleet.Instance dead = fleet.start();
        dead.serving(second, second.spec());
        String id = dead.id();
        dead.kill();

        a.move(Move.to(Phase.SHADOW_READ, ALL));

        assertThat(a.migration().audit(100))
                .anyMatch(entry -> entry.action() == Action.EVICTION
                        && entry.detail().contains(id)
                        && entry.detail().contains("lease has run out"));
        soon().until(() -> other.migration().status().instances().size() == 1);
    }

    @Test
    void aRollbackWaitsNeitherForTheTargetNorForTheLongLeaseOfADeadInstance() {
        fleet.leases = settings -> new LeaseTerms(2000, 300, Duration.ofDays(1).toMillis());
        Fleet.Instance a = fleet.start();
        Fleet.Instance dead = fleet.start();
        a.move(Move.to(Phase.READ_TARGET, ALL).forced());
        dead.put(1, AFTER, 1);
        dead.kill();
        a.target().cut();
        assertThatThrownBy(() -> a.put(2, AFTER, 2)).isInstanceOf(StoreException.class);

        a.move(Move.rollback(Phase.LEGACY, Scope.all()));

        a.put(2, AFTER, 3);
        assertThat(List.of(a.get(1, AFTER), a.get(2, AFTER))).containsExactly(1, 3);
        assertThat(a.migration().status().instances())
                .as("a step forward still waits for it")
                .hasSize(2);
    }

    @Test
    void anInstanceThatWasPausedPastARollbackReadsNothingStale() {
        fleet.leases = settings -> SHORT;
        Fleet.Instance a = fleet.start();
        a.move(Move.to(Phase.READ_TARGET, ALL).forced());
        fleet.tasks = executor -> new ManualTasks();
        Fleet.Instance paused = fleet.start();
        paused.put(1, AFTER, 1);
        String id = paused.id();

        a.move(Move.rollback(Phase.LEGACY, Scope.all()));
        a.put(1, AFTER, 2);

        assertThat(paused.get(1, AFTER)).isEqualTo(2);
        assertThat(paused.id()).isNotEqualTo(id);
    }

    @Test
    void pastItsLeaseAnInstanceRefusesOnlyWhatStaleRoutesCouldGetWrong() {
        fleet.leases = settings -> new LeaseTerms(2000, 300, Duration.ofDays(1).toMillis());
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.READ_TARGET));
        a.put(1, AFTER, 1);
        a.legacy().cutControl();

        soon().untilAsserted(() ->
                assertThatThrownBy(() -> a.get(1, AFTER)).hasMessageContaining("routes may be out of date"));
        a.put(1, AFTER, 2);
        a.put(1, BEFORE, 3);
        assertThat(a.get(1, BEFORE)).isEqualTo(3);

        a.legacy().restore();
        assertThat(a.get(1, AFTER)).isEqualTo(2);
    }

    @Test
    void rowsInTargetRenewTheirLeaseThereWhileLegacyIsDown() {
        fleet.leases = settings -> SHORT;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.TARGET));
        a.legacy().cutControl();
        soon().untilAsserted(() ->
                assertThatThrownBy(() -> a.put(1, BEFORE, 1)).hasMessageContaining("routes may be out of date"));
        a.legacy().cut();

        a.put(1, AFTER, 1);

        assertThat(a.get(1, AFTER)).isEqualTo(1);
        a.legacy().restore();
    }

    @Test
    void anInstanceThatHasBeenPassedCannotRenewInTheTarget() {
        fleet.leases = settings -> SHORT;
        Fleet.Instance a = fleet.start();
        Fleet.Instance cutOff = fleet.start();
        a.move(Move.to(Phase.TARGET, ALL).forced());
        cutOff.legacy().cut();

        soon().until(() -> a.actions().contains(Action.EVICTION));

        assertThatThrownBy(() -> cutOff.put(1, AFTER, 1)).hasMessageContaining("routes may be out of date");
        assertThat(fleet.value(Role.TARGET, 1, AFTER)).isNull();
        cutOff.legacy().restore();
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void aWrongClockIsMeasuredAndHoldsMovesButIsNotSilence(int minutes) {
        Fleet.Instance a = fleet.start();
        Fleet.Instance b = fleet.start();
        b.legacy().skewStoreClock(Duration.ofMinutes(minutes));

        MigrationStatus.Instance seen = soon().until(
                        () -> a.migration().status().instances().stream()
                                .filter(instance -> !instance.self())
                                .findFirst()
                                .orElseThrow(),
                        instance -> instance.clockSkew().abs().toMinutes() > 0);

        assertThat(seen.clockSkew()).isCloseTo(Duration.ofMinutes(-minutes), Duration.ofSeconds(10));
        assertThat(seen.silent()).isFalse();
        assertHeld(Gate.CLOCK, () -> a.move(Move.to(Phase.DUAL_WRITE, ALL).forced()), b.id());
        b.legacy().skewStoreClock(Duration.ZERO);
        soon().until(() -> a.migration().plan(Move.to(Phase.DUAL_WRITE, ALL)).hold() == null);
    }
}
