package io.dateline.internal.write;

import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PutCql;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.BatchRequest;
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
    private final List<RowKey> lackingRange = new ArrayList<>();

    /** A physical partition. */
    record Partition(PhysicalTable table, PhysicalPartitionKey key) {}

    /** A statement on one partition, and about how many bytes its values have. */
    record Write(Partition partition, String cql, List<@Nullable ByteBuffer> values, long bytes, boolean idempotent) {
        void addTo(BatchRequest request) {
            request.add(cql, values, idempotent);
        }
    }

    Statements(Table table, Side side) {
        this.table = table;
        this.side = side;
        this.capabilities = side.store().capabilities();
    }

    /** Lays the values out as {@link PutCql} says. */
    Write put(Change.Put put) {
        PhysicalTable physical = tableFor(put);
        PhysicalPartitionKey partition = physical.partitionOf(put.key());
        boolean staticsOnly = !put.key().isRow(table);
        boolean insert = put.insert() && !staticsOnly;
        List<String> named = put.stamp().timestamp() == Change.Stamp.BY_STORE ? new ArrayList<>() : null;
        List<@Nullable ByteBuffer> values = new ArrayList<>(table.size() + 4);
        // Legacy's default may have changed since it was last seen, so legacy applies it.
        PutCql.Ttl ttl = side.isApplicationsOwn() && put.ttlIsDefault()
                ? PutCql.Ttl.TABLE_DEFAULT
                : put.ttl() == 0 ? PutCql.Ttl.NONE : PutCql.Ttl.BOUND;
        if (!insert) {
            addTimestampAndTtl(put, ttl, values);
        }
        long cellBytes = 0;
        int written = put.key().size();
        boolean idempotent = true;
        for (int column = table.keySize(); column < table.size(); column++) {
            ByteBuffer cell = put.cells().get(column - table.keySize());
            if ((named != null || !physical.holds(column)) && StoreClient.isUnset(cell)) {
                continue;
            }
            physical.checkHolds(column);
            if (named != null) {
                named.add(physical.columnCql(column));
            }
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
        Clustering clustering = put.key().clustering();
        partition.addTo(values);
        clustering.addTo(values);
        long partitionBytes = partition.bytes();
        long clusteringBytes = clustering.bytes();
        if (insert) {
            addTimestampAndTtl(put, ttl, values);
        }

        long bytes = partitionBytes + clusteringBytes + cellBytes;
        check(
                put,
                physical,
                "bytes of partition key",
                partitionBytes,
                capabilities.partitionKeyBytes(partition.size()));
        check(
                put,
                physical,
                "bytes of clustering key",
                clusteringBytes,
                capabilities.clusteringKeyBytes(clustering.size()));
        check(put, physical, "bytes", bytes, capabilities.rowBytes());
        check(put, physical, "columns", written, capabilities.columnsPerWrite());
        PutCql cql = physical.putCql(ttl);
        return new Write(
                new Partition(physical, partition),
                named != null
                        ? PutCql.unstamped(physical, named, insert, ttl)
                        : staticsOnly ? cql.statics() : insert ? cql.insert() : cql.update(),
                values,
                bytes + Long.BYTES + Integer.BYTES,
                idempotent);
    }

    Write edit(Change.Edit edit) {
        Partition partition = partitionOf(edit);
        PhysicalTable physical = partition.table();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        values.add(CqlValues.bigint(edit.stamp().timestamp()));
        String head;
        if (edit.operation() == Change.Edit.Operation.CLEAR) {
            head = "DELETE %s FROM %s USING TIMESTAMP ?".formatted(physical.columnCql(edit.column()), physical.cql());
        } else {
            values.add(ttl(edit.ttl(), edit.ttlIsDefault()));
            head = "UPDATE %s USING TIMESTAMP ? AND TTL ? SET %s"
                    .formatted(physical.cql(), Assignments.of(edit, physical, values));
        }
        String cql = head + " WHERE " + where(partition, edit.range(), values);
        check(edit, physical, "bytes", CqlValues.size(values), capabilities.rowBytes());
        return new Write(partition, cql, values, CqlValues.size(values), edit.isRepeatable(table));
    }

    Partition partitionOf(Change row) {
        PhysicalTable physical = tableFor(row);
        return new Partition(physical, physical.partitionOf(row.key()));
    }

    /** The value for a TTL's marker. Legacy's default may have changed since it was last seen, so legacy applies it. */
    ByteBuffer ttl(int seconds, boolean isDefault) {
        return isDefault && side.isApplicationsOwn() ? StoreClient.UNSET : CqlValues.integer(seconds);
    }

    /** The range is not cut to each table's time: rows beyond it are not served from there, and are deleted too. */
    List<Write> delete(Change.Delete delete) {
        List<Write> writes = new ArrayList<>();
        for (PhysicalTable physical : side.tables().overlapping(delete.partition(), delete.times())) {
            for (PhysicalPartitionKey key : physical.partitionsOf(delete.partition(), delete.range(), delete.times())) {
                writes.add(delete(
                        new Partition(physical, key),
                        delete.range(),
                        delete.stamp().timestamp()));
            }
        }
        return writes;
    }

    Write delete(Partition partition, KeyRange range, long timestamp) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        String using = addTimestamp(timestamp, values) ? " USING TIMESTAMP ?" : "";
        String cql = "DELETE FROM " + partition.table().cql() + using + " WHERE " + where(partition, range, values);
        return new Write(partition, cql, values, CqlValues.size(values), true);
    }

    static String where(Partition partition, KeyRange range, List<@Nullable ByteBuffer> values) {
        PhysicalTable physical = partition.table();
        Table table = physical.logical();
        partition.key().addTo(values);
        range.prefix().addTo(values);
        List<String> equal = Lists.concat(
                        physical.partitionCql(), physical.columnsCql(table.partitionSize(), range.boundColumn(table)))
                .stream()
                .map(column -> column + " = ?")
                .toList();
        return String.join(" AND ", Lists.concat(equal, physical.boundsCql(range, values)));
    }

    /** The rows so far that must be admitted to the overflow table before they are written. */
    List<RowKey> lackingRange() {
        return lackingRange;
    }

    private PhysicalTable tableFor(Change row) {
        long time = row.times().from();
        PhysicalTable home = side.tableFor(row.key(), time, table.name());
        if (home.isOverflow() && side.tables().lacksRange(row.key(), time)) {
            lackingRange.add(row.key());
        }
        return home;
    }

    /** Says whether there is one. */
    private static boolean addTimestamp(long micros, List<@Nullable ByteBuffer> values) {
        return micros != Change.Stamp.BY_STORE && values.add(CqlValues.bigint(micros));
    }

    private static void addTimestampAndTtl(Change.Put put, PutCql.Ttl ttl, List<@Nullable ByteBuffer> values) {
        addTimestamp(put.stamp().timestamp(), values);
        if (ttl == PutCql.Ttl.BOUND) {
            values.add(CqlValues.integer(put.ttl()));
        }
    }

    private void check(Change change, PhysicalTable physical, String unit, long size, int most) {
        if (size > most) {
            String row = change.key().bytes() < 1024 ? "row " + table.describe(change.key()) : "a row";
            throw new InvalidRequestException(
                    table.name(),
                    "%s has %d %s, and %s takes at most %d. Make the row smaller, or compress its largest column."
                            .formatted(row, size, unit, physical, most));
        }
    }
}
