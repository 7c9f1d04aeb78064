package io.dateline.sync;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@code follow} had done when it ended.
 *
 * @param passes that ran to their end
 * @param counts over all passes: its inserts, updates and deletes
 * @param carriedUpTo when the last clean pass began, so that every earlier write is in the target; null if none was
 * @param lastPass the last that ran to its end; null if none did
 * @param endedBecause it was stopped, or its rows left the phases in which legacy is their source
 */
public record FollowReport(
        long passes,
        Counts counts,
        @Nullable Instant carriedUpTo,
        @Nullable SyncReport lastPass,
        String endedBecause) {}
