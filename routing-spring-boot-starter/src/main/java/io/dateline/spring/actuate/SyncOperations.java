package io.dateline.spring.actuate;

import io.dateline.Phase;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.Sync;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The endpoint's operations that start a job on one table. */
record SyncOperations(ManagedTable table, Arguments arguments) {

    /** The gates that {@code migrate} cannot open by copying, verifying and waiting. */
    private static final Set<Hold.Gate> STOP_MIGRATE = Set.of(
            Hold.Gate.REPLICAS,
            Hold.Gate.FIXED,
            Hold.Gate.LAYOUT,
            Hold.Gate.CONFLICT,
            Hold.Gate.BYPASS,
            Hold.Gate.UNROUTABLE,
            Hold.Gate.UNSUPPORTED,
            Hold.Gate.UPGRADE,
            Hold.Gate.CLOCK,
            Hold.Gate.TARGET,
            Hold.Gate.PARKED);

    Map<String, ?> start(BiFunction<Sync, Scope, Job<?>> kind) {
        arguments.only(Arguments.SCOPE, Arguments.OPTIONS);
        return JobView.started(kind.apply(sync(), arguments.scope(Set.of(table.zone()), true)));
    }

    Map<String, ?> startOnAllRows(Function<Sync, Job<?>> kind) {
        arguments.only(Arguments.OPTIONS);
        return JobView.started(kind.apply(sync()));
    }

    Map<String, ?> migrate(boolean dryRun) {
        arguments.only(Arguments.SCOPE, "batches dryRun", Arguments.OPTIONS);
        Scope scope = arguments.scope(Set.of(table.zone()), false);
        int[] batches = arguments.percents("batches");
        Sync sync = sync();
        if (dryRun) {
            return Map.of(
                    "dryRun",
                    true,
                    "plan",
                    asMigration(table.migration().plan(Move.to(Phase.READ_TARGET, scope)), scope, batches));
        }
        List<String> warnings = namesAccounts(scope)
                ? table.migration().plan(Move.to(Phase.DUAL_WRITE, scope)).warnings()
                : List.of();
        return JobView.started(sync.migrate(scope, batches), warnings);
    }

    static boolean namesAccounts(Scope scope) {
        return !scope.accounts().isEmpty() || !scope.except().isEmpty();
    }

    /** Restates the dry run of a move to READ_TARGET as that of a migration. */
    static MovePlan asMigration(MovePlan move, Scope scope, int[] batches) {
        String summary = move.hold() == null && move.paths().isEmpty()
                ? "There is nothing to migrate, since the target already serves %s, or is about to.".formatted(scope)
                : "Copy and verify %s, and move them to READ_TARGET%s."
                        .formatted(
                                scope,
                                batches.length == 0 ? "" : ", in batches of " + Arrays.toString(batches) + " percent");
        Hold hold = move.hold() != null && STOP_MIGRATE.contains(move.hold().gate()) ? move.hold() : null;
        return new MovePlan(summary, move.paths(), hold, List.of(), move.warnings());
    }

    private Sync sync() {
        Sync usual = table.sync();
        return arguments
                .lifetime()
                .map(usual::stating)
                .orElse(usual)
                .by(arguments.operator())
                .with(arguments.options(usual.options()));
    }
}
