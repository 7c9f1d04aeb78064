package io.dateline.internal.write;

import com.datastax.oss.driver.api.core.type.ListType;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns changes into the statements of one store, refusing what that store cannot take. */
final class Statements {
    private final Table table;
    private final Side side;
    private final Capabilities capabilities;
    private final Map<PhysicalTable, String> inserts = new HashMap<>();
    private final Map<PhysicalTable, String> updates = new HashMap<>();

    /** A statement on one physical partition. */
    record Write(
            PhysicalTable table,
            List<ByteBuffer> partition,
            String cql,
            List<@Nullable ByteBuffer> values,
            boolean idempotent) {}

    Statements(Table table, Side side) {
        this.table = table;
        this.side = side;
        this.capabilities = side.store().capabilities();
    }

    Write put(Change.Put put) {
        PhysicalTable physical = side.tableFor(table, put.times().from());
        List<ByteBuffer> partition = physical.partitionOf(put.key());
        List<ByteBuffer> clustering =
                put.key().subList(table.partitionSize(), put.key().size());
        List<@Nullable ByteBuffer> cells = new ArrayList<>(put.cells().size());
        boolean idempotent = true;
        int written = put.key().size();
        for (ByteBuffer cell : put.cells()) {
            int column = table.keySize() + cells.size();
            boolean hasValue = cell != null && !StoreClient.isUnset(cell);
            cells.add(cell != null && hasValue ? physical.toStored(column, cell, put.key()) : cell);
            written += StoreClient.isUnset(cell) ? 0 : 1;
            // Sent twice with one timestamp, a list that is not frozen gets its elements twice.
            idempotent &= !(hasValue && physical.storedType(column) instanceof ListType list && !list.isFrozen());
        }
        long keyBytes = CqlValues.size(partition) + CqlValues.size(clustering);
        check(put, physical, "bytes of partition key", CqlValues.size(partition), capabilities.partitionKeyBytes());
        check(put, physical, "bytes of clustering key", CqlValues.size(clustering), capabilities.clusteringKeyBytes());
        check(put, physical, "bytes", keyBytes + CqlValues.size(cells), capabilities.rowBytes());
        check(put, physical, "columns", written, capabilities.columnsPerWrite());

        List<@Nullable ByteBuffer> using = List.of(CqlValues.bigint(put.timestamp()), CqlValues.integer(put.ttl()));
        if (put.key().size() < table.keySize()) {
            return putStatics(physical, partition, using, cells, idempotent);
        }
        List<@Nullable ByteBuffer> values = new ArrayList<>(table.size() + 4);
        values.addAll(put.insert() ? cells : using);
        values.addAll(put.insert() ? List.of() : cells);
        values.addAll(partition);
        values.addAll(clustering);
        values.addAll(put.insert() ? using : List.of());
        String cql = put.insert()
                ? inserts.computeIfAbsent(physical, this::insertCql)
                : updates.computeIfAbsent(physical, this::updateCql);
        return new Write(physical, partition, cql, values, idempotent);
    }

    /** The range is not cut to each table's time: rows beyond it are not served from there, and are deleted too. */
    List<Write> delete(Change.Delete delete) {
        List<Write> writes = new ArrayList<>();
        for (PhysicalTable physical : side.tables().overlapping(delete.times())) {
            for (List<ByteBuffer> partition : physical.partitionsOf(delete.key(), delete.range(), delete.times())) {
                writes.add(delete(physical, partition, delete.range(), delete.timestamp()));
            }
        }
        return writes;
    }

    Write delete(PhysicalTable physical, List<ByteBuffer> partition, KeyRange range, long timestamp) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        values.add(CqlValues.bigint(timestamp));
        String cql = "DELETE FROM " + physical.cql() + " USING TIMESTAMP ? WHERE "
                + where(physical, partition, range, values);
        return new Write(physical, partition, cql, values, true);
    }

    String where(
            PhysicalTable physical, List<ByteBuffer> partition, KeyRange range, List<@Nullable ByteBuffer> values) {
        values.addAll(partition);
        values.addAll(range.prefix());
        List<String> equal = keyColumns(physical, range.boundColumn(table)).stream()
                .map(column -> column + " = ?")
                .toList();
        return String.join(" AND ", Lists.concat(equal, physical.boundsCql(range, values)));
    }

    /** Without a clustering key, a statement may name no regular column, not even one that it leaves unset. */
    private Write putStatics(
            PhysicalTable physical,
            List<ByteBuffer> partition,
            List<@Nullable ByteBuffer> using,
            List<@Nullable ByteBuffer> cells,
            boolean idempotent) {
        List<@Nullable ByteBuffer> values = new ArrayList<>(using);
        List<String> statics = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            if (table.column(column).kind() == Schema.Kind.STATIC) {
                statics.add(physical.columnCql(column));
                values.add(cells.get(column - table.keySize()));
            }
        }
        values.addAll(partition);
        return new Write(
                physical, partition, updateCql(physical, statics, physical.partitionCql()), values, idempotent);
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

    private String insertCql(PhysicalTable physical) {
        List<String> columns = Lists.concat(cellColumns(physical), keyColumns(physical, table.keySize()));
        return "INSERT INTO " + physical.cql() + " (" + String.join(", ", columns) + ") VALUES ("
                + String.join(", ", Collections.nCopies(columns.size(), "?")) + ") USING TIMESTAMP ? AND TTL ?";
    }

    private String updateCql(PhysicalTable physical) {
        return updateCql(physical, cellColumns(physical), keyColumns(physical, table.keySize()));
    }

    private static String updateCql(PhysicalTable physical, List<String> cells, List<String> key) {
        return "UPDATE " + physical.cql() + " USING TIMESTAMP ? AND TTL ? SET "
                + String.join(" = ?, ", cells) + " = ? WHERE "
                + String.join(" = ? AND ", key) + " = ?";
    }

    private List<String> keyColumns(PhysicalTable physical, int end) {
        return Lists.concat(physical.partitionCql(), physical.columnsCql(table.partitionSize(), end));
    }

    private List<String> cellColumns(PhysicalTable physical) {
        return physical.columnsCql(table.keySize(), table.size());
    }
}
