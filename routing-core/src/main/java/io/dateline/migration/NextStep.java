package io.dateline.migration;

/**
 * What an operator should do next with a table, or with several.
 *
 * @param advice a sentence or two that say how, and why
 */
public record NextStep(Action action, String advice) {

    /** In the order of a migration, so that the least of several tables' is the group's. */
    public enum Action {
        /** A move or a job is under way. The advice says what it waits for. */
        WAIT,
        /** Rows are back from TARGET, and legacy lacks their latest writes. */
        REVERSE,
        MIGRATE,
        VERIFY,
        MOVE_TO_TARGET,
        RETIRE,
        HAND_BACK,
        NONE
    }
}
