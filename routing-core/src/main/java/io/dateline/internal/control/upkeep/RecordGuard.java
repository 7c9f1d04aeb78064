package io.dateline.internal.control.upkeep;

import io.dateline.Phase;
import io.dateline.internal.catalog.TargetGuard;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.migration.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Agrees only by the record as it is now, since this instance's routes may be a poll behind. They are enough to refuse
 * by, so rows in TARGET do not need legacy for that.
 */
public record RecordGuard(SharedState shared, TableAgent agent) implements TargetGuard {

    @Override
    public Optional<String> outdatedInstance() {
        return shared.members().list().stream()
                .filter(Member::isOutdated)
                .map(Member::id)
                .findFirst();
    }

    @Override
    public boolean legacyHasEveryWrite(TimeRange times) {
        Predicate<RouteRecord> holds = state -> state.map().stages(rowsOf(times)).stream()
                .noneMatch(stage -> stage.wasTarget() || stage.phase() == Phase.TARGET);
        return holds.test(agent.state()) && holds.test(shared.records().read());
    }

    @Override
    public boolean startAfresh(TimeRange times, boolean evenInLegacy, String reason) {
        ResolvedScope rows = rowsOf(times);
        Predicate<RouteRecord> allows = state -> {
            List<Stage> stages = state.map().stages(rows);
            return (evenInLegacy || stages.stream().anyMatch(Stage::routed))
                    && stages.stream().noneMatch(RecordGuard::reliesOnTarget);
        };
        if (agent.state().map().stages(rows).stream().anyMatch(stage -> stage.phase() == Phase.TARGET)) {
            return false;
        }
        RouteRecord state = shared.records().read();
        if (allows.test(state) && state.map().any(Stage::routed)) {
            state = shared.records()
                    .update(current -> allows.test(current) ? current.voiding(rows, "upkeep", reason) : current);
        }
        return allows.test(state);
    }

    private static boolean reliesOnTarget(Stage stage) {
        return stage.phase().isAtLeast(Phase.HANDOVER)
                || (stage.forced() && stage.goal().isAtLeast(Phase.HANDOVER));
    }

    private static ResolvedScope rowsOf(TimeRange times) {
        Scope scope = times.from() == Long.MIN_VALUE
                ? Scope.all()
                : new Scope(
                        100,
                        List.of(),
                        List.of(),
                        Instant.ofEpochMilli(times.from()),
                        Instant.ofEpochMilli(times.to()));
        return new ResolvedScope(scope, Routes.COHORTS, Set.of(), Set.of(), times, false);
    }
}
