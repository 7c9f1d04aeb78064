package io.dateline.internal.control;

import io.dateline.Phase;
import io.dateline.internal.model.Lists;
import java.util.List;

/**
 * Where some rows are in their migration. A move is nothing more than a goal that differs from the phase, so any
 * instance can carry it on. Stored as JSON.
 *
 * @param forced whether the way to the goal skips the gates that can be skipped
 * @param since the version that brought the rows to this phase, changed their source, or voided their verification
 * @param verified whether both stores are known to hold the same rows
 * @param wasTarget whether the target may have writes that legacy lacks, which ends when they are verified equal
 * @param unchecked whether the target may lack rows that legacy has, as after a forced move, until they are verified
 */
record Stage(
        Phase phase, Phase goal, boolean forced, long since, boolean verified, boolean wasTarget, boolean unchecked) {
    static final Stage LEGACY = new Stage(Phase.LEGACY, Phase.LEGACY, false, 0, false, false, false);

    boolean moves() {
        return phase != goal;
    }

    boolean advances() {
        return goal.compareTo(phase) > 0;
    }

    boolean routed() {
        return phase != Phase.LEGACY || goal != Phase.LEGACY;
    }

    /** Whether every acknowledged write reaches both stores, so that a comparison of them can last. */
    boolean verifiable() {
        return phase.isAtLeast(Phase.SHADOW_READ) && phase != Phase.TARGET;
    }

    /**
     * The phase whose primary is these rows' source: the store known to hold every write. In READ_TARGET that is still
     * legacy, as in HANDOVER, unless legacy has missed writes.
     */
    Phase syncPhase() {
        return phase == Phase.READ_TARGET && !wasTarget ? Phase.HANDOVER : phase;
    }

    /** Whether the way to the goal comes to rely on a store that may lack rows. */
    boolean crossesGate() {
        return advances()
                ? goal.isAtLeast(Phase.HANDOVER) && !wasTarget
                : wasTarget && !goal.isAtLeast(Phase.READ_TARGET);
    }

    @SuppressWarnings("EnumOrdinal") // phases are declared in the order of a migration
    Phase next() {
        return Phase.values()[phase.ordinal() + Integer.signum(goal.compareTo(phase))];
    }

    /** Whether the next step needs what {@link #crossesGate} does. */
    boolean atGate() {
        return headingFor(next(), forced).crossesGate();
    }

    Stage headingFor(Phase newGoal, boolean force) {
        return new Stage(phase, newGoal, force && newGoal != phase, since, verified, wasTarget, unchecked);
    }

    Stage stepped(long version) {
        Phase next = next();
        return new Stage(
                next,
                goal,
                forced && next != goal,
                version,
                verified && next.isAtLeast(Phase.SHADOW_READ) && next != Phase.TARGET,
                next == Phase.TARGET || (wasTarget && next == Phase.READ_TARGET),
                next.isAtLeast(Phase.HANDOVER) && (unchecked || (advances() && !verified && !wasTarget)));
    }

    /** Stores that are equal both hold every write, so legacy is the source again. */
    Stage proven(long version) {
        return verifiable() ? new Stage(phase, goal, forced, wasTarget ? version : since, true, false, false) : this;
    }

    Stage voided(long version) {
        return verifiable() ? new Stage(phase, goal, forced, version, false, wasTarget, unchecked) : this;
    }

    /** Every phase from this one to the goal. */
    List<Phase> path() {
        return moves() ? Lists.concat(List.of(phase), stepped(since).path()) : List.of(phase);
    }
}
