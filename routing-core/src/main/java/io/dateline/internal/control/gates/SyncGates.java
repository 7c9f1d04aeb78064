package io.dateline.internal.control.gates;

import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.migration.Hold;
import io.dateline.migration.MigrationSettings;
import io.dateline.sync.Lifetime;
import java.time.Clock;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * What copying and verifying need from a table's routes. Methods block on the legacy store, and throw
 * {@link StoreException} if it fails.
 *
 * <p>To copy: {@link #beginCopy}, {@link #settled}, and for each page a {@link RouteSource#beginWrite lease}, a
 * {@linkplain MigrationSettings#writeDeadline deadline} taken before the page is read, and {@link CopyJob#check}. To
 * verify: {@link #readyToVerify}, compare and repair, then {@link #recordClean}. A repair that is part of a
 * verification is a copy job too, begun after the rows were found ready and closed before the next move.
 */
public interface SyncGates {

    /**
     * This instance's routes, such that each row's primary is its source: the store known to hold every write. So rows
     * that are served in READ_TARGET show as in HANDOVER, unless they have been in TARGET and not verified since.
     */
    RouteSource routes();

    /** As {@link #routes}, from a fresh reading of the record. */
    Routes readRoutes();

    /** As {@link #readRoutes}, where the primary of each phase is the store that single rows are mended from. */
    Routes readRoutesForMending();

    /** The routes with the phases that an operator knows, from a fresh reading of the record. For messages. */
    Routes readServedRoutes();

    MigrationSettings settings();

    /**
     * How long to wait before a list is written with the safe time. The store that last decided edits may still have an element
     * that is newer than that time. Such a write would not replace the element, and the list would have it twice.
     */
    Duration untilListsCanBeRewritten();

    /** From an instance's death until steps forward pass it. */
    Duration timeToPassAnInstance();

    /** The routes with TARGET for the rows that were forced there unverified, and LEGACY for all others. */
    Routes readUnverifiedInTarget();

    /** By which the routes and their gates are timed. */
    Clock clock();

    /** The routes, once every instance has taken the last step of these rows and no move of them is under way. */
    Readiness settled(ResolvedScope rows);

    /**
     * The routes, once a comparison of these rows would prove something. They must be settled, in SHADOW_READ, HANDOVER
     * or READ_TARGET, for one grace period, with no copy job running on them and the journal drained. Each row is
     * compared with its source.
     */
    Readiness readyToVerify(ResolvedScope rows);

    /**
     * Whether, among those of the rows whose source is the target, a row that only legacy has must have been deleted.
     * If not, it may be one that the target lost or never had.
     */
    boolean targetHasEveryRow(ResolvedScope rows);

    /**
     * Looks for tables that were truncated, dropped or made again, and for changes of schema. What it finds voids
     * verifications, and may change the rows' source. Call it before asking whether rows are ready.
     */
    void review();

    /**
     * Whether the rows have neither taken a step, nor had their verification voided, nor lost a table since they were
     * found so. It asks both stores.
     */
    boolean isUnchanged(Settled since);

    /** As {@link #isUnchanged}, and no sampled read has found the stores to differ either. */
    boolean isUndisputed(Settled since);

    /** Whether a verification stands for all of the rows that are in SHADOW_READ or later with legacy as their source. */
    boolean isProven(ResolvedScope rows);

    /** Call as a verification begins, so that a sampled read which differs meanwhile keeps it from counting. */
    void beginVerification(Settled ready);

    /**
     * Records that the stores were found equal, which opens the gate, unless the rows are no longer {@linkplain
     * #isUndisputed undisputed}.
     *
     * @param ready from {@link #readyToVerify}, before the comparison began
     * @param schema its fingerprint, from before the comparison began
     * @return whether it was recorded
     */
    boolean recordClean(Settled ready, String schema, String by);

    /**
     * Records that a sampled read of some of these rows has found a lasting difference. If they were verified, that
     * voids every verification of the table. Jobs go on, but no verification that is under way counts.
     */
    void recordMismatch(ResolvedScope rows, String description);

    /** Whether each write that Dateline began is in both stores or on its way: none is journaled, and no instance silent. */
    boolean accountsForEveryWrite();

    /** The millisecond since which Dateline has written these rows to both stores; empty if they are not settled so. */
    OptionalLong mirroredSince(ResolvedScope rows);

    /** Shuts the gate again, as when a later comparison finds a difference. Comparisons under way come to nothing. */
    void voidVerification(ResolvedScope rows, String by, String reason);

    /** What an operator has last stated of the lifetimes that the stores cannot tell. */
    Lifetime statedLifetime();

    /** Records and audits a statement, unless it is the one that stands. */
    void stateLifetime(Lifetime lifetime, String by);

    /** Makes a job known to every process. It holds the gate for these rows until it is closed, or its process dies. */
    CopyJob beginCopy(ResolvedScope rows, String name);

    sealed interface Readiness {}

    /** Rows, and the {@linkplain #routes routes} under which they were found settled. */
    record Settled(ResolvedScope rows, Routes routes, long version) implements Readiness {}

    /** Not yet. Only {@link Hold.Gate#PHASE} and {@link Hold.Gate#PARKED} never pass by waiting. */
    record Held(Hold hold) implements Readiness {}

    interface CopyJob extends AutoCloseable {
        /**
         * Call before sending each page. Does not block.
         *
         * @throws DatelineException if the job could not be kept known, so that the gate may have opened
         */
        void check();

        @Override
        void close();
    }
}
