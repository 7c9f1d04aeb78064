package io.dateline.migration;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the journal holds, over all instances.
 *
 * @param entries writes to replay; while a long replay runs, some that are done may still be counted
 * @param parked writes that the target refused
 * @param oldest about when the oldest write to replay was made; null if there is none
 */
public record JournalDepth(
        long entries, long parked, @Nullable Instant oldest) {
    public static final JournalDepth EMPTY = new JournalDepth(0, 0, null);
}
