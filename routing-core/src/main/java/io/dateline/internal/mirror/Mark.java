package io.dateline.internal.mirror;

import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A note that some rows of a partition may differ between the stores. It holds no values, since the rows are mended from
 * whatever their source has by then.
 *
 * @param issuedAt when the write that may have left them different was made, in microseconds since the epoch
 * @param dueAt the time by which that write has either landed or never will, so that a comparison is conclusive
 */
public record Mark(PartitionKey partition, KeyRange range, TimeRange times, long issuedAt, long dueAt)
        implements JournalRecord {
    /** Marks the rows of a change, which may yet land for this long after it was issued. */
    static Mark of(Change change, Duration inFlight) {

        long issuedAt = change.stamp().issuedAt();
        return new Mark(
                change.partition(),
                change.range(),
                change.times(),
                issuedAt,
                issuedAt + TimeUnit.MICROSECONDS.convert(inFlight));
    }

    /** Marks the rows of a change until every write that was issued beside it has landed. Marks of one row and time are equal. */
    static Mark afterGrace(Change change, Duration grace) {
        long period = TimeUnit.MICROSECONDS.convert(grace);
        long start = Math.floorDiv(Timestamps.now(), period) * period;
        return new Mark(change.partition(), change.range(), change.times(), start, start + 2 * period);
    }

    /** The key of its row, or the part that all its rows share. */
    @Override
    public RowKey key() {
        return partition.row(range.prefix());
    }
}
