package io.dateline.internal.write;

import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a conditional write into statements of the deciding store. They have no timestamp, since it gives its own. */
final class ConditionalStatements {
    private final Table table;
    private final Side side;
    private final Statements statements;

    ConditionalStatements(Table table, Side side) {
        this.table = table;
        this.side = side;
        this.statements = new Statements(table, side);
    }

    /** The physical partitions that a row or range may lie in. */
    List<Statements.Partition> partitionsOf(RowWrite row) {
        return row.changes().get(0) instanceof Change.Delete delete
                ? statements.delete(delete).stream()
                        .map(Statements.Write::partition)
                        .toList()
                : List.of(statements.partitionOf(row.changes().get(0)));
    }

    /** Where a row would be, if it can be anywhere. A condition on a row that has no table is tested there, and fails. */
    Optional<Statements.Partition> homeOf(RowWrite row) {
        Change change = row.changes().get(0);
        RowKey key = change.partition().row(change.range().prefix());
        return Optional.ofNullable(
                        key.isRow(table)
                                ? side.tables().homeOf(key, change.times().from())
                                : null)
                .map(home -> new Statements.Partition(home, home.partitionOf(key)));
    }

    void add(RowWrite row, Statements.Partition partition, BatchRequest request) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        Change first = row.changes().get(0);
        String cql;
        if (first instanceof Change.Put put && put.insert()) {
            cql = insert(put, partition, row.tests() != null, values);
        } else {
            String head = first instanceof Change.Put put
                    ? update(put, row.changes(), partition.table(), values)
                    : "DELETE FROM " + partition.table().cql();
            cql = head + " WHERE " + Statements.where(partition, first.range(), values)
                    + condition(row.tests(), partition.table(), values);
        }
        request.add(cql, values, false);
    }

    private String insert(
            Change.Put put, Statements.Partition partition, boolean conditional, List<@Nullable ByteBuffer> values) {
        PhysicalTable physical = partition.table();
        List<String> columns = Lists.concat(
                physical.partitionCql(),
                physical.columnsCql(table.partitionSize(), put.key().size()));
        partition.key().addTo(values);
        put.key().clustering().addTo(values);
        columns.addAll(cells(put, physical, values));
        values.add(statements.ttl(put.ttl(), put.ttlIsDefault()));
        return "INSERT INTO %s (%s) VALUES (%s)%s USING TTL ?"
                .formatted(
                        physical.cql(),
                        String.join(", ", columns),
                        String.join(", ", Collections.nCopies(columns.size(), "?")),
                        conditional ? " IF NOT EXISTS" : "");
    }

    private String update(
            Change.Put put, List<Change> changes, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        values.add(statements.ttl(put.ttl(), put.ttlIsDefault()));
        List<String> assignments = new ArrayList<>();
        cells(put, physical, values).forEach(column -> assignments.add(column + " = ?"));
        changes.stream().skip(1).forEach(edit -> assignments.add(Assignments.of((Change.Edit) edit, physical, values)));
        if (assignments.isEmpty()) {
            // Every value is unset, but the condition must still be tested.
            Schema.Kind kind = put.key().isRow(table) ? Schema.Kind.REGULAR : Schema.Kind.STATIC;
            int any = IntStream.range(0, table.size())
                    .filter(column -> table.column(column).kind() == kind)
                    .findFirst()
                    .orElse(table.keySize());
            assignments.add(physical.columnCql(any) + " = ?");
            values.add(StoreClient.UNSET);
        }
        return "UPDATE %s USING TTL ? SET %s".formatted(physical.cql(), String.join(", ", assignments));
    }

    /** The columns that are set, whose values are added to {@code values}. */
    private List<String> cells(Change.Put put, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        List<String> columns = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            ByteBuffer cell = put.cells().get(column - table.keySize());
            if (!StoreClient.isUnset(cell)) {
                columns.add(physical.columnCql(column));
                values.add(cell == null ? null : physical.toStored(column, cell, put.key()));
            }
        }
        return columns;
    }

    private String condition(
            @Nullable List<RowWrite.Test> tests, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        if (tests == null) {
            return "";
        }
        StringJoiner cql = new StringJoiner(" AND ", " IF ", "").setEmptyValue(" IF EXISTS");
        for (RowWrite.Test test : tests) {
            String column = physical.columnCql(test.column());
            if (physical.converts(test.column())) {
                throw new InvalidRequestException(
                        table.name(),
                        "%s keeps %s in another form, so it cannot test it. Test another column, such as a version."
                                .formatted(physical, column));
            }
            cql.add(column + test.cql());
            values.addAll(test.values());
        }
        return cql.toString();
    }
}
