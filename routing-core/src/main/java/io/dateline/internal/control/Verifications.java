package io.dateline.internal.control;

import io.dateline.Phase;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Rows;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationSettings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** The gate's side of copying and verifying. */
record Verifications(Shared shared, SyncRoutes routes) implements Gatekeeper {
    @Override
    public Routes readRoutes() {
        return routes.of(shared.records().read().map());
    }

    @Override
    public Routes readServedRoutes() {
        return shared.records().read().map().routes(Stage::phase);
    }

    @Override
    public MigrationSettings settings() {
        return shared.settings();
    }

    @Override
    public Readiness settled(Rows rows) {
        Gates gates = new Gates(shared, shared.records().read());
        return readiness(gates, rows, underWay(gates, rows));
    }

    @Override
    public Readiness readyToVerify(Rows rows) {
        Gates gates = new Gates(shared, shared.records().read());
        List<Stage> all = gates.state().map().stages(rows).stream()
                .filter(stage -> stage.routed() || !rows.routedOnly())
                .toList();
        // Rows in TARGET are neither compared nor recorded as verified, so they need not hold up those beside them.
        List<Stage> stages = all.stream().anyMatch(Stage::verifiable)
                ? all.stream().filter(stage -> stage.phase() != Phase.TARGET).toList()
                : all;
        return readiness(
                gates,
                rows,
                underWay(gates, rows)
                        .or(() -> wrongPhase(stages))
                        .or(() -> gates.beforeVerifying(rows, stages).stream().findFirst()));
    }

    @Override
    public boolean targetHasEveryRow(Rows rows) {
        return shared.records().read().map().stages(rows).stream()
                .noneMatch(stage -> stage.syncPhase() == Phase.READ_TARGET && stage.unchecked());
    }

    @Override
    public boolean isUnchanged(Settled since) {
        return isUnchanged(shared.records().read(), since);
    }

    @Override
    public boolean recordClean(Settled ready, String by) {
        AtomicBoolean recorded = new AtomicBoolean();
        shared.records().update(current -> {
            recorded.set(isUnchanged(current, ready));
            State proven = recorded.get()
                    ? current.withMap(
                            current.map().withStages(ready.rows(), stage -> stage.proven(current.version() + 1)))
                    : current;
            return proven.version() == current.version()
                    ? current
                    : proven.noting(by, AuditEntry.Action.VERIFIED, ready.rows().toString());
        });
        return recorded.get();
    }

    @Override
    public void voidVerification(Rows rows, String by, String reason) {
        if (shared.tables().exist()) {
            shared.records().update(current -> current.voiding(rows, by, reason));
        }
    }

    @Override
    public CopyJob beginCopy(Rows rows, String name) {
        shared.tables().create();
        return shared.copyJobs().begin(rows, name);
    }

    private static boolean isUnchanged(State state, Settled since) {
        return state.version() == since.version()
                || state.map().stages(since.rows()).stream().allMatch(stage -> stage.since() <= since.version());
    }

    private static Optional<Hold> underWay(Gates gates, Rows rows) {
        List<Stage> stages = gates.state().map().stages(rows);
        return gates.settling(stages)
                .or(() -> stages.stream()
                        .filter(Stage::moves)
                        .findFirst()
                        .map(stage -> new Hold(
                                Gate.SETTLING,
                                "Some of these rows are on their way from %s to %s."
                                        .formatted(stage.phase(), stage.goal()))));
    }

    private static Optional<Hold> wrongPhase(List<Stage> stages) {
        Optional<Phase> wrong = stages.isEmpty()
                ? Optional.of(Phase.LEGACY)
                : stages.stream()
                        .filter(stage -> !stage.verifiable())
                        .map(Stage::phase)
                        .findFirst();
        return wrong.map(phase -> new Hold(
                Gate.PHASE,
                "Some of these rows are in %s, where a write may reach only one store. %s."
                        .formatted(
                                phase,
                                phase == Phase.TARGET ? "Roll them back to READ_TARGET" : "Move them to SHADOW_READ")));
    }

    private Readiness readiness(Gates gates, Rows rows, Optional<Hold> hold) {
        State state = gates.state();
        if (hold.isPresent()) {
            return new Held(hold.get());
        }
        if (shared.table().spec().supplied() != null
                && state.map().stages(rows).stream().anyMatch(stage -> stage.syncPhase() == Phase.READ_TARGET)) {
            return new Held(
                    new Hold(
                            Gate.PHASE,
                            "Some of these rows have been in TARGET, and a sync from the supplied legacy would undo their writes. "
                                    + "Move them to TARGET again, or give those writes up by a forced rollback to SHADOW_READ."));
        }
        return new Settled(rows, routes.of(state.map()), state.version());
    }
}
