package io.dateline.internal.write;

import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PutCql;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns changes into the statements of one store, refusing what that store cannot take. */
final class Statements {
    private final Table table;
    private final Side side;
    private final Capabilities capabilities;
    private @Nullable PhysicalTable lastTable;

    /** A physical partition. */
    record Partition(PhysicalTable table, List<ByteBuffer> key) {}

    /** A statement on one partition, and about how many bytes its values have. */
    record Write(Partition partition, String cql, List<@Nullable ByteBuffer> values, long bytes, boolean idempotent) {}

    Statements(Table table, Side side) {
        this.table = table;
        this.side = side;
        this.capabilities = side.store().capabilities();
    }

    /** Lays the values out as {@link PutCql} says. */
    Write put(Change.Put put) {
        PhysicalTable physical = tableFor(put.times().from());
        List<ByteBuffer> partition = physical.partitionOf(put.key());
        boolean staticsOnly = put.key().size() < table.keySize();
        boolean insert = put.insert() && !staticsOnly;
        List<@Nullable ByteBuffer> values = new ArrayList<>(table.size() + 4);
        if (!insert) {
            addTimestampAndTtl(put, values);
        }
        long cellBytes = 0;
        int written = put.key().size();
        boolean idempotent = true;
        for (int column = table.keySize(); column < table.size(); column++) {
            ByteBuffer cell = put.cells().get(column - table.keySize());
            if (!physical.holds(column) && StoreClient.isUnset(cell)) {
                continue;
            }
            physical.checkHolds(column);
            written += StoreClient.isUnset(cell) ? 0 : 1;
            if (cell != null && !StoreClient.isUnset(cell)) {
                cell = physical.toStored(column, cell, put.key());
                cellBytes += cell == null ? 0 : cell.remaining();
                idempotent &= !physical.appendsOnRepeat(column);
            }
            if (!staticsOnly || table.column(column).kind() == Schema.Kind.STATIC) {
                values.add(cell);
            }
        }
        long partitionBytes = addFrom(0, partition, values);
        long clusteringBytes = addFrom(table.partitionSize(), put.key(), values);
        if (insert) {
            addTimestampAndTtl(put, values);
        }

        long bytes = partitionBytes + clusteringBytes + cellBytes;
        check(put, physical, "bytes of partition key", partitionBytes, capabilities.partitionKeyBytes());
        check(put, physical, "bytes of clustering key", clusteringBytes, capabilities.clusteringKeyBytes());
        check(put, physical, "bytes", bytes, capabilities.rowBytes());
        check(put, physical, "columns", written, capabilities.columnsPerWrite());
        PutCql cql = physical.putCql(put.ttl() != 0);
        return new Write(
                new Partition(physical, partition),
                staticsOnly ? cql.statics() : insert ? cql.insert() : cql.update(),
                values,
                bytes + Long.BYTES + Integer.BYTES,
                idempotent);
    }

    /** The range is not cut to each table's time: rows beyond it are not served from there, and are deleted too. */
    List<Write> delete(Change.Delete delete) {
        List<Write> writes = new ArrayList<>();
        for (PhysicalTable physical : side.tables().overlapping(delete.times())) {
            for (List<ByteBuffer> key : physical.partitionsOf(delete.key(), delete.range(), delete.times())) {
                writes.add(delete(new Partition(physical, key), delete.range(), delete.timestamp()));
            }
        }
        return writes;
    }

    Write delete(Partition partition, KeyRange range, long timestamp) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        values.add(CqlValues.bigint(timestamp));
        String cql = "DELETE FROM " + partition.table().cql() + " USING TIMESTAMP ? WHERE "
                + where(partition, range, values);
        return new Write(partition, cql, values, CqlValues.size(values), true);
    }

    String where(Partition partition, KeyRange range, List<@Nullable ByteBuffer> values) {
        PhysicalTable physical = partition.table();
        values.addAll(partition.key());
        values.addAll(range.prefix());
        List<String> equal = Lists.concat(
                        physical.partitionCql(), physical.columnsCql(table.partitionSize(), range.boundColumn(table)))
                .stream()
                .map(column -> column + " = ?")
                .toList();
        return String.join(" AND ", Lists.concat(equal, physical.boundsCql(range, values)));
    }

    /** Rows mostly come in order of time. */
    private PhysicalTable tableFor(long time) {
        if (lastTable == null || !lastTable.period().contains(time)) {
            lastTable = side.tableFor(table, time);
        }
        return lastTable;
    }

    private static void addTimestampAndTtl(Change.Put put, List<@Nullable ByteBuffer> values) {
        values.add(CqlValues.bigint(put.timestamp()));
        if (put.ttl() != 0) {
            values.add(CqlValues.integer(put.ttl()));
        }
    }

    /** Adds a key's values from a position on, and gives their size. */
    private static long addFrom(int first, List<ByteBuffer> key, List<@Nullable ByteBuffer> values) {
        long bytes = 0;
        for (int i = first; i < key.size(); i++) {
            values.add(key.get(i));
            bytes += key.get(i).remaining();
        }
        return bytes;
    }

    private void check(Change.Put put, PhysicalTable physical, String unit, long size, int most) {
        if (size > most) {
            String row = CqlValues.size(put.key()) < 1024 ? "row " + table.describe(put.key()) : "a row";
            throw new InvalidRequestException(
                    table.name(),
                    "%s has %d %s, and %s takes at most %d. Make the row smaller, or compress its largest column."
                            .formatted(row, size, unit, physical, most));
        }
    }
}
