package io.dateline.internal.control.moves;

import io.dateline.Phase;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.migration.Hold;
import io.dateline.migration.NextStep;
import io.dateline.migration.NextStep.Action;
import java.util.List;
import java.util.Optional;

/** Works out what an operator should do next with a table. */
final class NextSteps {
    private static final String RETIRED =
            "Legacy is retired, and can be switched off once every instance connects to the target in its place. ";

    private NextSteps() {}

    /**
     * Takes what a move waits for, and the ids of the table's running jobs.
     *
     * @param fixed why no move can be made at run time
     */
    static NextStep of(
            SharedState shared, RouteRecord record, Optional<Hold> progress, Optional<Hold> fixed, List<String> jobs) {
        RouteMap map = record.map().withStages(shared::aged);
        if (progress.isPresent() || map.any(Stage::moves)) {
            return new NextStep(Action.WAIT, progress.map(Hold::reason).orElse("A move is under way."));
        } else if (!jobs.isEmpty()) {
            return new NextStep(Action.WAIT, "These jobs are under way: %s.".formatted(String.join(", ", jobs)));
        } else if (shared.stays()
                || record.head().retired() != null
                || (isHandedBack(shared) && !map.any(Stage::routed))) {
            return afterRetirement(shared);
        }
        boolean allRouted =
                map.tracks().stream().allMatch(track -> track.firstRouted().isPresent());
        if (allRouted && !map.any(stage -> stage.routed() && stage.phase() != Phase.TARGET)) {
            return new NextStep(
                    Action.RETIRE,
                    map.any(stage -> !stage.routed())
                            ? "Every account is in TARGET from the cutover on. Migrate any earlier rows that legacy has, and retire it once you will not roll back."
                            : "Every account is in TARGET. Retire legacy once you will not roll back.");
        } else if (fixed.isPresent()) {
            return new NextStep(Action.NONE, fixed.get().reason());
        } else if (map.any(stage -> stage.phase() == Phase.READ_TARGET && stage.wasTarget())) {
            return new NextStep(
                    Action.REVERSE,
                    "Legacy lacks writes that the target has. Run reverse before you roll back further, or move the rows to TARGET again.");
        } else if (!allRouted
                || map.any(stage -> stage.routed() && !stage.phase().isAtLeast(Phase.READ_TARGET))) {
            return new NextStep(
                    Action.MIGRATE,
                    map.any(Stage::routed)
                            ? "Some rows are still read from legacy. Run migrate, which carries on from where they are."
                            : "Every row is in LEGACY. Run preflight, and then migrate.");
        } else if (map.any(stage -> stage.phase() == Phase.READ_TARGET && stage.proof() == null)) {
            return new NextStep(
                    Action.VERIFY, "The move to TARGET needs a recent verification. Verify, and repair what differs.");
        }
        return new NextStep(
                Action.MOVE_TO_TARGET,
                "The target serves the reads, and is verified. Move to TARGET once you trust it.");
    }

    /** Takes whether the application's own session already names the store that has the rows. */
    static String toMigrateAgain(boolean namesLegacy) {
        return namesLegacy
                ? "To migrate the table again, give it another target, split or bucket count."
                : "To migrate the table again, make the store that has it the application's own, remove 'route' and "
                        + "'legacy-retired', and give it another target, split or bucket count.";
    }

    private static NextStep afterRetirement(SharedState shared) {
        String again = toMigrateAgain(shared.table().legacyKind().hasRows());
        if (isHandedBack(shared)) {
            return new NextStep(Action.NONE, "The table has been handed back, and can be used without Dateline.");
        }
        return Retirement.whyNotPlain(shared).isEmpty()
                ? new NextStep(
                        Action.HAND_BACK,
                        RETIRED + "The table is plain, so once it is handed back it can be used without Dateline.")
                : new NextStep(Action.NONE, RETIRED + again);
    }

    private static boolean isHandedBack(SharedState shared) {
        return shared.catalogs().lastGeneration().isPresent()
                && Generation.read(shared.tables().store(), shared.table().name())
                        .filter(Generation::handedBack)
                        .isPresent();
    }
}
