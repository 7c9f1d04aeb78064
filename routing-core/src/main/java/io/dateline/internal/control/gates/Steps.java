package io.dateline.internal.control.gates;

import io.dateline.Phase;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The changes that an instance makes to the record by itself. */
public final class Steps {
    private Steps() {}

    /** Records what has settled, and moves by one phase all rows that may now take a step. */
    public static RouteRecord advance(Gates gates, String by) {
        RouteRecord state = gates.state();
        Map<Stage, Stage> next = new HashMap<>();
        Set<String> steps = new TreeSet<>();
        Set<String> endings = new TreeSet<>();
        for (Stage stage : state.map().stages(Stage::moves)) {
            Hold hold = gates.beforeStep(stage).orElse(null);
            if (hold == null) {
                next.put(stage, stage.stepped(state.version() + 1));
                steps.add(stage.phase() + " to " + stage.next());
            } else if (Gates.yieldsToForce(hold)
                    || hold.gate() == Hold.Gate.CONFLICT
                    || hold.gate() == Hold.Gate.UNROUTABLE
                    || hold.gate() == Hold.Gate.UNSUPPORTED) {
                // Waiting will not open this gate, and HANDOVER is no place to stay: it needs both stores.
                Phase rest = stage.phase() == Phase.HANDOVER ? Phase.SHADOW_READ : stage.phase();
                gates.leaveGroup(stage);
                next.put(stage, stage.headingFor(rest, false));
                endings.add("The move to %s ends in %s. %s".formatted(stage.goal(), rest, hold.reason()));
            }
        }
        if (next.isEmpty()) {
            boolean backInLegacy = !state.map().any(stage -> stage.routed() || !state.isSettled(stage));
            return backInLegacy ? state.with(head -> head.withTarget(null)) : state;
        }
        RouteRecord stepped = state.withMap(state.map().withStages(stage -> next.getOrDefault(stage, stage)));
        if (!steps.isEmpty()) {
            stepped = stepped.noting(by, AuditEntry.Action.STEP, String.join(", ", steps));
        }
        return endings.isEmpty()
                ? stepped
                : stepped.noting(by, AuditEntry.Action.MOVE_ENDED, String.join(" ", endings));
    }

    /** Whether rows depend on the journal, and are not leaving it behind. */
    public static boolean reliesOnJournal(Stage stage) {
        return (stage.phase() == Phase.SHADOW_READ || stage.phase() == Phase.HANDOVER)
                && stage.goal().isAtLeast(Phase.SHADOW_READ);
    }

    /** Sends the rows that depend on the journal back to DUAL_WRITE, which voids their verification. */
    public static RouteRecord fall(RouteRecord state, String by, String reason) {
        if (!state.map().any(Steps::reliesOnJournal)) {
            return state;
        }
        return state.withMap(state.map()
                        .withStages(
                                stage -> reliesOnJournal(stage) ? stage.headingFor(Phase.DUAL_WRITE, false) : stage))
                .noting(by, AuditEntry.Action.FALL, "Rows in SHADOW_READ fall to DUAL_WRITE: " + reason);
    }
}
