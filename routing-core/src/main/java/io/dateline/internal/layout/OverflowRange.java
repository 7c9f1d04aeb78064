package io.dateline.internal.layout;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A time for which the rows of some partitions are in the overflow table, even once their period has a table. It is
 * recorded before the first such row is written and never taken back, so a row has one home for life. Stored as JSON.
 *
 * @param shard the partitions with this {@linkplain #shardOf shard}, or {@link #EVERY_SHARD}
 */
public record OverflowRange(int shard, long from, long to) {
    public static final int EVERY_SHARD = -1;

    private static final int SHARDS = 1024;

    /** A hash of a key's partition, less any time in it. A stored format. */
    public static int shardOf(Table table, List<ByteBuffer> key) {
        List<ByteBuffer> partition = new ArrayList<>(key.subList(0, table.partitionSize()));
        TimeAxis time = table.time();
        if (time != null && time.column() < partition.size()) {
            partition.remove(time.column());
        }
        return CqlValues.hash(CqlValues.pack(partition), SHARDS);
    }

    public TimeRange times() {
        return new TimeRange(from, to);
    }

    public boolean holds(int rowShard, long time) {
        return (shard == EVERY_SHARD || shard == rowShard) && from <= time && time < to;
    }
}
