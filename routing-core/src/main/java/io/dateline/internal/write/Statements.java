package io.dateline.internal.write;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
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
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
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
    record Write(Partition partition, String cql, List<@Nullable ByteBuffer> values, long bytes, boolean idempotent) {}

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
        Clustering clustering = put.key().clustering();
        partition.addTo(values);
        clustering.addTo(values);
        long partitionBytes = partition.bytes();
        long clusteringBytes = clustering.bytes();
        if (insert) {
            addTimestampAndTtl(put, ttl, values);
        }

        long bytes = partitionBytes + clusteringBytes + cellBytes;
        check(put, physical, "bytes of partition key", partitionBytes, capabilities.partitionKeyBytes());
        check(put, physical, "bytes of clustering key", clusteringBytes, capabilities.clusteringKeyBytes());
        check(put, physical, "bytes", bytes, capabilities.rowBytes());
        check(put, physical, "columns", written, capabilities.columnsPerWrite());
        PutCql cql = physical.putCql(ttl);
        return new Write(
                new Partition(physical, partition),
                staticsOnly ? cql.statics() : insert ? cql.insert() : cql.update(),
                values,
                bytes + Long.BYTES + Integer.BYTES,
                idempotent);
    }

    /** Refuses if the table has the column frozen. */
    Write add(Change.Add add) {
        PhysicalTable physical = tableFor(add);
        physical.checkHolds(add.column());
        DataType type = physical.storedType(add.column());
        String column = physical.columnCql(add.column());
        if (!CqlValues.isMultiCell(type)) {
            throw new InvalidRequestException(
                    table.name(), "%s has %s frozen, so it cannot change one element.".formatted(physical, column));
        }
        ByteBuffer elements = requireNonNull(physical.toStored(add.column(), add.elements(), add.key()));
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        values.add(CqlValues.bigint(add.stamp().timestamp()));
        values.add(CqlValues.integer(add.ttl()));
        StringJoiner assignments = new StringJoiner(", ");
        if (type instanceof UserDefinedType udt) {
            List<@Nullable ByteBuffer> fields = CqlValues.split(type, elements);
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i) != null) {
                    assignments.add(column + "." + udt.getFieldNames().get(i).asCql(false) + " = ?");
                    values.add(fields.get(i));
                }
            }
        } else {
            assignments.add(column + " = " + column + " + ?");
            values.add(elements);
        }
        Partition partition = new Partition(physical, physical.partitionOf(add.key()));
        KeyRange row = KeyRange.of(add.key().clustering());
        String cql = "UPDATE %s USING TIMESTAMP ? AND TTL ? SET %s WHERE %s"
                .formatted(physical.cql(), assignments, where(partition, row, values));
        check(add, physical, "bytes", CqlValues.size(values), capabilities.rowBytes());
        return new Write(partition, cql, values, CqlValues.size(values), add.isRepeatable(table));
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
        values.add(CqlValues.bigint(timestamp));
        String cql = "DELETE FROM " + partition.table().cql() + " USING TIMESTAMP ? WHERE "
                + where(partition, range, values);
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

    private static void addTimestampAndTtl(Change.Put put, PutCql.Ttl ttl, List<@Nullable ByteBuffer> values) {
        values.add(CqlValues.bigint(put.stamp().timestamp()));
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
