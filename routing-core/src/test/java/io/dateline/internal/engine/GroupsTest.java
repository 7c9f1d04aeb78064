package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.BEFORE;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.WAIT;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.TableGroup;
import io.dateline.TableSpec;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.NextStep;
import io.dateline.migration.Scope;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two tables of one account, of which the second has no time. */
class GroupsTest extends FleetTest {
    private static final Move TO_READ_TARGET = Move.to(Phase.READ_TARGET, ALL);

    private Fleet timeless;
    private Fleet.Instance dated;
    private Fleet.Instance undated;
    private TableGroup group;

    @BeforeEach
    void openBoth() {
        timeless = new Fleet(stores);
        fleet.fill(20);
        timeless.fill(20);
        fleet.settings = SHORT_GRACE;
        dated = fleet.start();
        undated = dated.serving(timeless, TableSpec.builder(timeless.name).account("account"));
        group = dated.engine().group().with(SyncOptions.DEFAULT.withSplits(2));
    }

    @Test
    void oneScopeTakesBothThroughTheirWholeLifeAndTheStatusLeadsTheWay() {
        assertThat(group.status().next().action()).isEqualTo(NextStep.Action.MIGRATE);
        assertThat(group.preflight(ALL).await())
                .containsOnlyKeys(fleet.name, timeless.name)
                .allSatisfy((table, report) -> assertThat(report.rows()).isEqualTo(20));

        MigrateReport report = fleet.finish(group.migrate(ALL, 50, 100));
        assertThat(report.stoppedBecause()).isNull();
        assertThat(report.passes()).extracting(MigrateReport.Pass::table).containsOnly(fleet.name, timeless.name);
        assertThat(List.of(dated.phase(1, BEFORE), dated.phase(1, AFTER), undated.phase(1, BEFORE)))
                .containsExactly(Phase.LEGACY, Phase.READ_TARGET, Phase.READ_TARGET);
        assertThat(group.status().next().action()).isEqualTo(NextStep.Action.MOVE_TO_TARGET);

        undated.move(Move.to(Phase.TARGET, Scope.all()));
        assertThat(group.retire().await().values()).as("none unless all").noneMatch(RetirementReport::retired);
        group.move(Move.to(Phase.TARGET, ALL), WAIT);
        assertThat(group.status().next().action()).isEqualTo(NextStep.Action.RETIRE);

        assertThat(fleet.finish(group.retire()).values()).allMatch(RetirementReport::retired);
        dated.legacy().cut();
        assertThat(List.of(dated.get(1, AFTER), undated.get(1, AFTER))).containsOnly(1);
        dated.legacy().restore();
    }

    @Test
    void aMoveThatOneTableRefusesMovesNeither() {
        group.move(Move.to(Phase.SHADOW_READ, ALL), WAIT);
        dated.sync().backfill(ALL).await();
        dated.verify(ALL);

        assertHeld(Gate.VERIFICATION, () -> group.move(TO_READ_TARGET), timeless.name, "no row of any table has moved");

        assertThat(group.status().tables()).noneMatch(MigrationStatus::moving);
        assertThat(dated.phase(1, AFTER)).isEqualTo(Phase.SHADOW_READ);
    }

    @ParameterizedTest
    @ValueSource(strings = {"no account", "one account", "every account"})
    void neitherSwitchesItsReadsUntilBothHavePassedTheirGates(String voided) {
        boolean passes = voided.equals("no account");
        group.move(Move.to(Phase.SHADOW_READ, ALL), WAIT);
        group.backfill(ALL).await();
        assertThat(fleet.finish(group.verify(ALL)).values()).allMatch(SyncReport::gateOpened);

        // An instance that stands still keeps the second table from settling, for however long the first takes.
        startOnTheSecondTable(new ManualTasks());

        group.move(TO_READ_TARGET);
        soon().until(this::firstWaitsForSecond);
        assertThat(dated.phase(1, AFTER)).isEqualTo(Phase.HANDOVER);
        if (!passes) {
            Scope scope = voided.equals("one account") ? Scope.accounts("1") : Scope.all();
            undated.gate().voidVerification(undated.rows(scope), "test", "a difference");
        }
        timeless.close();

        soon().until(this::bothAreAtRest);
        assertThat(List.of(dated.phase(1, AFTER), undated.phase(1, AFTER)))
                .containsOnly(passes ? Phase.READ_TARGET : Phase.SHADOW_READ);
    }

    @Test
    void neitherLeavesLegacyUntilBothCanEvenIfTheMoveBeganFurtherBack() {
        group.move(Move.to(Phase.SHADOW_READ, ALL), WAIT);
        ManualTasks tasks = new ManualTasks();
        Fleet.Instance slow = startOnTheSecondTable(tasks);

        group.move(Move.to(Phase.TARGET, ALL).forced());
        soon().until(() -> {
            tasks.keepUp();
            tasks.poll();
            return slow.phase(1, AFTER) == Phase.READ_TARGET;
        });

        soon().until(() -> dated.phase(1, AFTER).isAtLeast(Phase.READ_TARGET)
                && (firstWaitsForSecond() || dated.phase(1, AFTER) == Phase.TARGET));
        assertThat(dated.phase(1, AFTER)).isEqualTo(Phase.READ_TARGET);
        timeless.close();
        soon().until(this::bothAreAtRest);
        assertThat(List.of(dated.phase(1, AFTER), undated.phase(1, AFTER))).containsOnly(Phase.TARGET);
    }

    @Test
    void aMoveWhoseRecordingFailedAtTheLastEndsAndCanBeMadeAgain() {
        group.move(Move.to(Phase.SHADOW_READ, ALL), WAIT);
        dated.legacy().cutStatementsWith("\"RECORDED\"");
        assertThatThrownBy(() -> group.move(TO_READ_TARGET.forced())).isInstanceOf(StoreException.class);
        dated.legacy().restore();

        soon().until(this::bothAreAtRest);

        assertThat(List.of(dated.phase(1, AFTER), undated.phase(1, AFTER))).containsOnly(Phase.SHADOW_READ);
        group.move(TO_READ_TARGET.forced(), WAIT);
        assertThat(List.of(dated.phase(1, AFTER), undated.phase(1, AFTER))).containsOnly(Phase.READ_TARGET);
    }

    @Test
    void oneRollbackTakesBothBackWhileTheTargetIsDownAndLeavesAFixedRouteAlone() {
        Fleet fixed = new Fleet(stores);
        dated.serving(fixed, fixed.fixed(Phase.TARGET));
        group.move(TO_READ_TARGET.forced(), WAIT);
        dated.target().cut();

        group.by("ann").move(Move.rollback(Phase.LEGACY, Scope.all()), WAIT);

        assertThat(List.of(dated.get(1, AFTER), undated.get(1, AFTER))).containsOnly(1);
        assertThat(undated.migration().audit(100))
                .anyMatch(entry -> entry.action() == Action.MOVE && entry.by().equals("ann"));
    }

    private Fleet.Instance startOnTheSecondTable(ManualTasks tasks) {
        timeless.tasks = executor -> tasks;
        timeless.leases = settings -> new LeaseTerms(60_000, 60_000, 60_000);
        return timeless.start(TableSpec.builder(timeless.name).account("account"));
    }

    private boolean firstWaitsForSecond() {
        return Optional.ofNullable(dated.migration().status().hold())
                .filter(hold -> hold.gate() == Gate.GROUP)
                .isPresent();
    }

    private boolean bothAreAtRest() {
        return group.status().tables().stream().noneMatch(status -> status.moving() || !status.settled());
    }
}
