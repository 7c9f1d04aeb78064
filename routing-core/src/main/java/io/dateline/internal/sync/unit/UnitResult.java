package io.dateline.internal.sync.unit;

import io.dateline.spi.SyncWorker;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a unit ended.
 *
 * @param differences examples of the rows that still differ
 * @param echo a difference that a scan of the copy found in a row that both stores have. A scan of the source has most
 *     likely counted it, so it counts only if nothing else differs
 * @param latestMissed the latest write among the rows that still differ
 * @param digests what a unit of {@link Task#DIGEST} has summed up
 * @param failure why it did not reach its end, naming store and table
 */
public record UnitResult(
        Unit unit,
        Counts counts,
        List<Difference> differences,
        @Nullable Difference echo,
        @Nullable MissedWrite latestMissed,
        @Nullable Digests digests,
        @Nullable String failure)
        implements SyncWorker.Outcome {

    /** Whether a resumed job may skip the unit. */
    public boolean isFinal() {
        return failure == null && counts.unresolved() == 0 && echo == null;
    }
}
