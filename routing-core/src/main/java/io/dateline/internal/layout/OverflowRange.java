package io.dateline.internal.layout;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import java.nio.ByteBuffer;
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

    /** A hash of a partition key without its time column, if it has one. This is a stored format. */
    public static int shardOf(Table table, PartitionKey key) {
        TimeAxis time = table.time();
        List<ByteBuffer> hashed =
                time != null && time.column() < key.size() ? Lists.without(key.values(), time.column()) : key.values();
        return CqlValues.hash(CqlValues.pack(hashed), SHARDS);
    }

    public TimeRange times() {
        return new TimeRange(from, to);
    }

    public boolean holds(int rowShard, long time) {
        return (shard == EVERY_SHARD || shard == rowShard) && from <= time && time < to;
    }
}
