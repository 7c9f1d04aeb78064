package io.dateline.internal.control.record;

import io.dateline.Phase;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where some rows are in their migration. A move is nothing more than a goal that differs from the phase, so any
 * instance can carry it on. Stored as JSON. The first release drops the last four fields, so null must prove nothing.
 *
 * @param forced whether the way to the goal skips the gates that can be skipped
 * @param since the version that brought the rows to this phase, changed their source, or voided their verification
 * @param verified whether a verification found the stores equal. Only one with a {@code proof} opens a gate
 * @param wasTarget whether the target may have writes that legacy lacks, which ends when they are verified equal
 * @param unchecked whether the target may lack rows that legacy has, as after a forced move, until they are verified
 * @param mismatch the latest sampled read on which the stores disagreed, since the rows were last verified
 * @param group the move of several tables that these rows are part of, until they have reached their goal
 * @param switchedAt the version that last changed their {@link #decider}
 */
public record Stage(
        Phase phase,
        Phase goal,
        boolean forced,
        long since,
        boolean verified,
        boolean wasTarget,
        boolean unchecked,
        @Nullable Proof proof,
        @Nullable Mismatch mismatch,
        @Nullable String group,
        long switchedAt) {

    public static final Stage LEGACY = atRestIn(Phase.LEGACY);

    /** Stands for the version that the record is about to get. */
    private static final long NEXT_VERSION = -1;

    /** The millisecond at which a clean verification ended, and the fingerprint of the schema that it saw. */
    public record Proof(long at, String schema) {}

    /**
     * A verification that began before this version does not count.
     *
     * @param standing whether no verification has begun since, so that further mismatches need not be recorded
     * @param refutes whether the stores were relied on to be equal, as they are not after a forced move
     */
    public record Mismatch(long version, boolean standing, boolean refutes) {}

    /** Rows of which nothing is known but their phase. */
    public static Stage atRestIn(Phase phase) {
        return new Stage(phase, phase, false, 0, false, phase == Phase.TARGET, false, null, null, null, 0);
    }

    public boolean moves() {
        return phase != goal;
    }

    public boolean advances() {
        return goal.compareTo(phase) > 0;
    }

    public boolean routed() {
        return phase != Phase.LEGACY || goal != Phase.LEGACY;
    }

    /** Whether every acknowledged write reaches both stores, so that a comparison of them can last. */
    public boolean verifiable() {
        return isInBoth(phase);
    }

    /**
     * The phase whose primary is these rows' source: the store known to hold every write. In READ_TARGET that is still
     * legacy, as in HANDOVER, unless legacy has missed writes.
     */
    public Phase syncPhase() {
        return phase == Phase.READ_TARGET && !wasTarget ? Phase.HANDOVER : phase;
    }

    /**
     * The store that decides a write whose effect depends on what the rows hold. It is their source, except on the way to
     * TARGET: there the target takes over while every instance still writes to both stores.
     */
    public Role decider() {
        return phase == Phase.READ_TARGET && goal == Phase.TARGET ? Role.TARGET : Role.primaryIn(syncPhase());
    }

    /**
     * As {@link #syncPhase}, for mending single rows. A copy of the target's decision may hide, in legacy, a write that was on
     * its way to the target, and mending from legacy would then undo that write.
     */
    public Phase mendingPhase() {
        return decider() == Role.TARGET && verified && !unchecked ? phase : syncPhase();
    }

    /** Whether every instance has the same {@link #decider}, and copying from it can delete no row's only copy. */
    public boolean canDecide(long settledVersion) {
        return switchedAt <= settledVersion && !(unchecked && phase != Phase.TARGET && decider() == Role.TARGET);
    }

    /** The version that every instance must have before the rows take another step. */
    public long awaitedVersion() {
        return Math.max(since, switchedAt);
    }

    /** Whether the way to the goal comes to rely on a store that may lack rows. */
    public boolean crossesGate() {
        return advances() ? goal.isAtLeast(Phase.HANDOVER) && (!wasTarget || unchecked) : needsReverseFor(goal);
    }

    /** Whether a rollback to this phase would leave reads to a legacy that may lack writes. */
    public boolean needsReverseFor(Phase earlier) {
        return wasTarget && !earlier.isAtLeast(Phase.READ_TARGET);
    }

    @SuppressWarnings("EnumOrdinal") // Phases are declared in the order of a migration.
    public Phase next() {
        return Phase.values()[phase.ordinal() + Integer.signum(goal.compareTo(phase))];
    }

    /** Whether the next step needs what {@link #crossesGate} does. */
    public boolean atGate() {
        return headingFor(next(), forced).crossesGate();
    }

    /** Whether the next step takes reads or writes off legacy, which the tables of a group do together. */
    public boolean switches() {
        return advances() && next().isAtLeast(Phase.READ_TARGET);
    }

    /** Whether the next step waits until every instance has just read the target's catalog and reviewed the stores. */
    public boolean awaitsPreparation() {
        return advances() && (next() == Phase.HANDOVER || next() == Phase.TARGET);
    }

    public boolean disputed() {
        return mismatch != null && mismatch.standing();
    }

    public Stage headingFor(Phase newGoal, boolean force) {
        return headingFor(newGoal, force, null);
    }

    public Stage headingFor(Phase newGoal, boolean force, @Nullable String newGroup) {
        boolean willSwitch = newGoal.compareTo(phase) > 0 && newGoal.isAtLeast(Phase.READ_TARGET);
        return succeededBy(new Stage(
                phase,
                newGoal,
                force && newGoal != phase,
                since,
                verified,
                wasTarget,
                unchecked,
                proof,
                mismatch,
                willSwitch ? newGroup : null,
                switchedAt));
    }

    public Stage stepped(long version) {
        Phase next = next();
        boolean inBoth = isInBoth(next);
        return succeededBy(new Stage(
                next,
                goal,
                forced && next != goal,
                version,
                verified && inBoth,
                next == Phase.TARGET || (wasTarget && next == Phase.READ_TARGET),
                next.isAtLeast(Phase.HANDOVER) && (unchecked || (advances() && !verified && !wasTarget)),
                inBoth ? proof : null,
                inBoth ? mismatch : null,
                next == goal ? null : group,
                switchedAt));
    }

    /** Stores that are equal both hold every write, so legacy is the source again. */
    public Stage proven(long version, Proof found) {
        return verifiable()
                ? withEvidence(wasTarget ? version : since, found, null).withGaps(false, false)
                : this;
    }

    /** Without its verification. The jobs under way on these rows come to nothing too. */
    public Stage voided(long version) {
        return verifiable() ? withEvidence(version, null, mismatch) : this;
    }

    /** Without a proof that has gone stale. Jobs go on, since one of them may be bringing a fresh one. */
    public Stage lapsedIf(Predicate<Proof> stale) {
        return proof != null && stale.test(proof) ? withEvidence(since, null, mismatch) : this;
    }

    /** Whether the stores have been found to differ after the rows had passed the gate. */
    public boolean refuted() {
        return mismatch != null && mismatch.refutes();
    }

    public Stage disputedAt(long version) {
        return withEvidence(
                since, null, new Mismatch(version, true, refuted() || (!unchecked && phase.isAtLeast(Phase.HANDOVER))));
    }

    /** As a verification begins, so that the next mismatch is recorded again. */
    public Stage underVerification() {
        return mismatch == null || !mismatch.standing()
                ? this
                : withEvidence(since, null, new Mismatch(mismatch.version(), false, mismatch.refutes()));
    }

    /** After a store has lost these rows. The other may now have their only copy, and is no longer made equal to it. */
    public Stage emptiedIn(Role store, long version) {
        return withGaps(
                        wasTarget || (store == Role.LEGACY && phase == Phase.READ_TARGET),
                        unchecked || (store == Role.TARGET && phase.isAtLeast(Phase.HANDOVER)))
                .voided(version);
    }

    /** Without what an operator does not see. */
    Stage visible() {
        return atRestIn(phase)
                .headingFor(goal, false)
                .withEvidence(0, proof == null ? null : new Proof(0, ""), null)
                .switchedAt(0);
    }

    /** As it is stored in a version of the record. */
    Stage recordedIn(long version) {
        return switchedAt == NEXT_VERSION ? switchedAt(version) : this;
    }

    /** Every phase from this one to the goal. */
    public List<Phase> path() {
        return moves() ? Lists.concat(List.of(phase), stepped(since).path()) : List.of(phase);
    }

    private Stage withEvidence(long version, @Nullable Proof found, @Nullable Mismatch latest) {
        return new Stage(
                phase, goal, forced, version, found != null, wasTarget, unchecked, found, latest, group, switchedAt);
    }

    private Stage withGaps(boolean inLegacy, boolean inTarget) {
        return succeededBy(new Stage(
                phase, goal, forced, since, verified, inLegacy, inTarget, proof, mismatch, group, switchedAt));
    }

    private Stage succeededBy(Stage next) {
        return next.decider() == decider() ? next : next.switchedAt(NEXT_VERSION);
    }

    private Stage switchedAt(long version) {
        return new Stage(phase, goal, forced, since, verified, wasTarget, unchecked, proof, mismatch, group, version);
    }

    private static boolean isInBoth(Phase phase) {
        return phase.isAtLeast(Phase.SHADOW_READ) && phase != Phase.TARGET;
    }
}
