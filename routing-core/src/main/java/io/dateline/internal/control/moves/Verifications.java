package io.dateline.internal.control.moves;

import io.dateline.Phase;
import io.dateline.internal.control.agent.SyncRoutes;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.StatedLifetime;
import io.dateline.internal.control.gates.StoreReview;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.MigrationSettings;
import io.dateline.sync.Lifetime;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;

/** The gate's side of copying and verifying. */
public record Verifications(SharedState shared, TableAgent agent) implements SyncGates {
    @Override
    public SyncRoutes routes() {
        return agent.syncRoutes();
    }

    @Override
    public Routes readRoutes() {
        return routes().of(shared.records().read().map());
    }

    @Override
    public Routes readRoutesForMending() {
        return shared.records().read().map().routes(Stage::mendingPhase);
    }

    @Override
    public Routes readServedRoutes() {
        return shared.records().read().map().routes(Stage::phase);
    }

    @Override
    public Clock clock() {
        return shared.clock();
    }

    @Override
    public MigrationSettings settings() {
        return shared.settings();
    }

    @Override
    public Duration untilListsCanBeRewritten() {
        if (shared.table().unfrozenLists().isEmpty()) {
            return Duration.ZERO;
        }
        RouteRecord state = shared.records().read();
        long switched = state.map().latest(Stage::switchedAt);
        if (switched == 0) {
            return Duration.ZERO;
        }
        Duration allowedSkew = settings().grace().minus(settings().writeDeadline());
        long now = shared.now();
        long ends = state.head().settledAt(switched).orElse(now)
                + settings().grace().plus(allowedSkew).toMillis();
        return Duration.ofMillis(Math.max(0, ends - now));
    }

    @Override
    public Duration timeToPassAnInstance() {
        return shared.membership().terms().timeToPass();
    }

    @Override
    public Routes readUnverifiedInTarget() {
        return shared.records()
                .read()
                .map()
                .routes(stage -> stage.unchecked() && stage.phase() == Phase.TARGET ? Phase.TARGET : Phase.LEGACY);
    }

    @Override
    public Readiness settled(ResolvedScope rows) {
        Gates gates = Gates.of(shared, shared.records().read());
        return readiness(gates, rows, underWay(gates, rows));
    }

    @Override
    public Readiness readyToVerify(ResolvedScope rows) {
        Gates gates = Gates.of(shared, shared.records().read());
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
    public boolean targetHasEveryRow(ResolvedScope rows) {
        return shared.records().read().map().stages(rows).stream()
                .noneMatch(stage -> stage.syncPhase() == Phase.READ_TARGET && stage.unchecked());
    }

    @Override
    public void review() {
        StoreReview.ofEverything(shared, shared.records().read()).record(agent.id());
    }

    @Override
    public boolean isUnchanged(Settled since) {
        return isUnchanged(StoreReview.ofTables(shared).record(agent.id()), since);
    }

    @Override
    public boolean isUndisputed(Settled since) {
        return isUndisputed(StoreReview.ofTables(shared).record(agent.id()), since);
    }

    @Override
    public boolean isProven(ResolvedScope rows) {
        return shared.records().read().map().stages(rows).stream()
                .filter(Verifications::isCompared)
                .allMatch(stage -> shared.aged(stage).proof() != null);
    }

    @Override
    public void beginVerification(Settled ready) {
        shared.records()
                .update(current -> current.withMap(current.map().withStages(ready.rows(), Stage::underVerification)));
    }

    @Override
    public boolean recordClean(Settled ready, String schema, String by) {
        StoreReview.ofTables(shared).record(agent.id());
        Stage.Proof proof = new Stage.Proof(shared.now(), schema);
        AtomicBoolean recorded = new AtomicBoolean();
        shared.records().update(current -> {
            // An update that is repeated on its own result finds the proof there.
            recorded.set(isUndisputed(current, ready) || current.map().any(stage -> proof.equals(stage.proof())));
            return !recorded.get()
                    ? current
                    : current.changing(
                            current.map().withStages(ready.rows(), stage -> stage.proven(current.version() + 1, proof)),
                            by,
                            AuditEntry.Action.VERIFIED,
                            ready.rows().toString());
        });
        return recorded.get();
    }

    @Override
    public void recordMismatch(ResolvedScope rows, String description) {
        // A supplied legacy is ahead of the target between any two loads. And before a backfill nearly every read
        // differs, of which only the first is worth a request.
        if (!shared.table().legacyKind().hasOwnWriters()
                && !undisputed(agent.state(), rows).isEmpty()) {
            shared.records().update(current -> {
                List<Stage> atFault = undisputed(current, rows);
                boolean refutes = !atFault.isEmpty()
                        && current.map().stages(rows).stream()
                                .filter(Verifications::isCompared)
                                .allMatch(stage -> stage.proof() != null);
                return current.changing(
                        current.map()
                                .withStages(stage -> (stage.proof() == null ? atFault.contains(stage) : refutes)
                                        ? stage.disputedAt(current.version() + 1)
                                        : stage),
                        agent.id(),
                        AuditEntry.Action.VOIDED,
                        "A sampled read found that the stores differ: " + description);
            });
        }
    }

    @Override
    public boolean accountsForEveryWrite() {
        return Gates.of(shared, shared.records().read()).accountsForEveryWrite();
    }

    @Override
    public OptionalLong mirroredSince(ResolvedScope rows) {
        RouteRecord state = Gates.of(shared, shared.records().read()).state();
        OptionalLong since = state.map().stages(rows).stream()
                .filter(Verifications::isCompared)
                .mapToLong(Stage::since)
                .max();
        return since.isPresent() ? state.head().settledAt(since.getAsLong()) : OptionalLong.empty();
    }

    @Override
    public void voidVerification(ResolvedScope rows, String by, String reason) {
        if (shared.tables().exist()) {
            shared.records().update(current -> current.voiding(rows, by, reason));
        }
    }

    @Override
    public Lifetime statedLifetime() {
        return StatedLifetime.read(shared);
    }

    @Override
    public void stateLifetime(Lifetime lifetime, String by) {
        StatedLifetime.record(shared, lifetime, by);
    }

    @Override
    public CopyJob beginCopy(ResolvedScope rows, String name) {
        shared.createTables();
        return shared.copyJobs().begin(rows, name);
    }

    private static boolean isUnchanged(RouteRecord state, Settled since) {
        return state.version() == since.version()
                || state.map().stages(since.rows()).stream().allMatch(stage -> stage.since() <= since.version());
    }

    private static boolean isUndisputed(RouteRecord state, Settled since) {
        return isUnchanged(state, since)
                && state.map().stages(since.rows()).stream()
                        .allMatch(stage ->
                                stage.mismatch() == null || stage.mismatch().version() <= since.version());
    }

    private static List<Stage> undisputed(RouteRecord state, ResolvedScope rows) {
        return state.map().stages(rows).stream()
                .filter(stage -> isCompared(stage) && !stage.disputed())
                .toList();
    }

    /** Whether the target should have all that legacy has, and no more. */
    private static boolean isCompared(Stage stage) {
        return stage.verifiable() && !stage.wasTarget();
    }

    private static Optional<Hold> underWay(Gates gates, ResolvedScope rows) {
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

    private Readiness readiness(Gates gates, ResolvedScope rows, Optional<Hold> hold) {
        RouteRecord state = gates.state();
        if (hold.isPresent()) {
            return new Held(hold.get());
        }
        if (shared.table().legacyKind().hasOwnWriters()
                && state.map().stages(rows).stream().anyMatch(stage -> stage.syncPhase() == Phase.READ_TARGET)) {
            return new Held(new Hold(
                    Gate.PHASE,
                    "Some of these rows have been in TARGET, and a sync from the supplied legacy would undo their writes. "
                            + "Only the target has those writes, so move the rows to TARGET again."));
        }
        return new Settled(rows, routes().of(state.map()), state.version());
    }
}
