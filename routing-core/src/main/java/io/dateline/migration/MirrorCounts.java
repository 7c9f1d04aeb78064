package io.dateline.migration;

/**
 * What an instance's mirror has done since it started, or those of several together, in rows written or deletes.
 *
 * @param mirrored taken by the target at once, or after retries
 * @param journaled put in the journal
 * @param replayed taken by the target from the journal
 * @param lost given up on, in DUAL_WRITE or as too old to replay; backfill and repair make these good
 * @param pending on their way to the target now
 * @param breakerOpen whether the target is being left alone after failing
 * @param journal as this instance last saw it
 */
public record MirrorCounts(
        long mirrored,
        long journaled,
        long replayed,
        long lost,
        long pending,
        boolean breakerOpen,
        JournalDepth journal) {}
