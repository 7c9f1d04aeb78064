package io.dateline.internal.write;

import io.dateline.InvalidRequestException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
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
            cql = insert(put, row, partition, values);
        } else {
            String head = first instanceof Change.Put put
                    ? update(put, row, partition.table(), values)
                    : "DELETE FROM " + partition.table().cql();
            cql = head + " WHERE " + Statements.where(partition, first.range(), values)
                    + condition(row.tests(), partition.table(), values);
        }
        request.add(cql, values, false);
    }

    /** Setting a collection to null spares the elements that another statement of the same batch writes. Only DELETE does not. */
    void addClears(RowWrite row, Statements.Partition partition, BatchRequest request) {
        for (Change change : row.changes()) {
            if (change instanceof Change.Edit edit && edit.operation() == Change.Edit.Operation.CLEAR) {
                List<@Nullable ByteBuffer> values = new ArrayList<>();
                String where = Statements.where(partition, edit.range(), values);
                request.add(
                        "DELETE %s FROM %s WHERE %s"
                                .formatted(
                                        partition.table().columnCql(edit.column()),
                                        partition.table().cql(),
                                        where),
                        values,
                        false);
            }
        }
    }

    private String insert(
            Change.Put put, RowWrite row, Statements.Partition partition, List<@Nullable ByteBuffer> values) {
        PhysicalTable physical = partition.table();
        List<String> columns = Lists.concat(
                physical.partitionCql(),
                physical.columnsCql(table.partitionSize(), put.key().size()));
        partition.key().addTo(values);
        put.key().clustering().addTo(values);
        columns.addAll(cells(put, row.named(), physical, values));
        values.add(statements.ttl(put.ttl(), put.ttlIsDefault()));
        return "INSERT INTO %s (%s) VALUES (%s)%s USING TTL ?"
                .formatted(
                        physical.cql(),
                        String.join(", ", columns),
                        String.join(", ", Collections.nCopies(columns.size(), "?")),
                        row.tests() != null ? " IF NOT EXISTS" : "");
    }

    private String update(Change.Put put, RowWrite row, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        values.add(statements.ttl(put.ttl(), put.ttlIsDefault()));
        List<Change.Edit> edits =
                row.changes().stream().skip(1).map(Change.Edit.class::cast).toList();
        BitSet whole = (BitSet) row.named().clone();
        edits.forEach(edit -> whole.clear(edit.column()));
        List<String> assignments = new ArrayList<>();
        cells(put, whole, physical, values).forEach(column -> assignments.add(column + " = ?"));
        edits.forEach(edit -> assignments.add(Assignments.of(edit, physical, values)));
        return "UPDATE %s USING TTL ? SET %s".formatted(physical.cql(), String.join(", ", assignments));
    }

    /** Those of these columns that are outside the key. Their values are added to {@code values}. */
    private List<String> cells(
            Change.Put put, BitSet named, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        List<String> columns = new ArrayList<>();
        named.stream().filter(column -> column >= table.keySize()).forEach(column -> {
            ByteBuffer cell = put.cells().get(column - table.keySize());
            columns.add(physical.columnCql(column));
            values.add(cell == null || StoreClient.isUnset(cell) ? cell : physical.toStored(column, cell, put.key()));
        });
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
