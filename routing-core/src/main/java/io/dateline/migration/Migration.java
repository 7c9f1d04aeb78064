package io.dateline.migration;

import io.dateline.InvalidRequestException;
import java.time.Duration;
import java.util.List;

/**
 * The routes of one table, as all its instances share them. Thread-safe. Methods block on the legacy store unless they
 * say otherwise. Wherever a method takes {@code by}, that is who the audit log names.
 */
public interface Migration {

    String table();

    /**
     * A dry run: what {@link #move} would do now, and the gate that would refuse it. Changes nothing.
     *
     * @throws InvalidRequestException if the move is malformed
     */
    MovePlan plan(Move move);

    /**
     * Records a move and returns. The instances walk its steps, whether or not this one lives.
     *
     * @throws InvalidRequestException if the move is malformed
     * @throws MoveHeldException if a gate refuses it, in which case no row has moved
     */
    MovePlan move(Move move);

    /**
     * Records a move, and waits until its last step has settled.
     *
     * @throws MoveHeldException if a gate refuses or ends the move, or if it is still under way after the wait
     */
    MovePlan move(Move move, Duration wait);

    MigrationStatus status();

    /** One account's route as this instance serves it. Does not block. */
    List<MigrationStatus.Stretch> routeOf(String account);

    /** This instance's own counts. Does not block, so metrics may ask often. */
    MirrorCounts mirrorCounts();

    /** What this instance's shadow reads have found. Does not block. */
    ShadowReport shadowReads();

    /** A dry run: says what {@link #evict} would do, or throws what it would. Changes nothing. */
    String planEviction(String instance);

    /**
     * Stops waiting for a silent instance, for every table. Instances go by themselves once their lease has run out, so this
     * is needed only while a replica is down, or for one of an earlier release. It asserts that the instance is dead: one
     * that still serves can lose writes. It voids verifications, since the instance may have left a write in one store.
     *
     * @throws InvalidRequestException if no instance has this id, or it is not silent
     */
    void evict(String instance, String by);

    /** The latest entries, newest first. */
    List<AuditEntry> audit(int limit);

    /** Journal entries that the target refused. */
    List<ParkedWrite> parked(int limit);

    /**
     * Puts the parked entries back in the journal, once their cause is put right, and gives their number. It voids the
     * table's verification, since a row may have been deleted meanwhile.
     */
    long retryParked(String by);

    /** Gives up on the parked entries, which voids the table's verification, and gives their number. */
    long discardParked(String by);

    /** The statements that hold moves because they cannot be routed: those that are declared, and those that have run in the last 30 days. */
    List<UnroutableStatement> unroutable();

    /**
     * Forgets the unroutable statements that have run, once the application no longer sends them. One that runs again is
     * recorded again.
     *
     * @return how many were forgotten
     */
    int dismissUnroutable(String by);

    /**
     * Records that a retired table is the application's own again, so that it may be used without Dateline.
     *
     * @throws InvalidRequestException unless it is one plain table of its own name, and no migration of it has begun
     */
    void handBack(String by);
}
