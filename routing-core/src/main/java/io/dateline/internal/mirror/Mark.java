package io.dateline.internal.mirror;

import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Says that some rows of a partition may differ between the stores. It holds no values: the rows are mended from
 * whatever their source has by then.
 *
 * @param issuedAt when the write that left them so was made, in microseconds since the epoch
 * @param dueAt from when that write has landed or never will, so that a comparison settles the matter
 */
public record Mark(List<ByteBuffer> partition, KeyRange range, TimeRange times, long issuedAt, long dueAt)
        implements JournalRecord {
    /** Marks the rows of a change, which may yet land for this long after it was issued. */
    static Mark of(Table table, Change change, Duration inFlight) {
        List<ByteBuffer> key = change.key();
        int split = table.partitionSize();
        long issuedAt = change.stamp().issuedAt();
        return new Mark(
                key.subList(0, split),
                change instanceof Change.Delete delete ? delete.range() : KeyRange.of(key.subList(split, key.size())),
                change.times(),
                issuedAt,
                issuedAt + TimeUnit.MICROSECONDS.convert(inFlight));
    }

    /** The key of its row, or the part that all its rows share. */
    @Override
    public List<ByteBuffer> key() {
        return Lists.concat(partition, range.prefix());
    }
}
