package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A physical table's answer to a conditional write, as the logical table would give it. Its columns go by name. */
final class ConditionalResult {
    private ConditionalResult() {}

    /** Takes a key, for messages. */
    static AsyncResultSet of(
            Statement<?> statement, AsyncResultSet answer, PhysicalTable physical, RowKey key, Caller caller) {
        Table table = physical.logical();
        ColumnDefinitions stored = answer.getColumnDefinitions();
        List<Integer> columns = IntStream.range(0, stored.size())
                .mapToObj(i -> stored.get(i).getName().asInternal())
                .map(name -> table.schema().column(name).isPresent() ? table.indexOf(name) : -1)
                .toList();
        IntPredicate kept = i -> i == 0 || columns.get(i) >= 0;
        Queue<List<@Nullable ByteBuffer>> rows = new ArrayDeque<>();
        for (Row row : answer.currentPage()) {
            List<@Nullable ByteBuffer> values = new ArrayList<>();
            IntStream.range(0, stored.size()).filter(kept).forEach(i -> {
                ByteBuffer value = row.getBytesUnsafe(i);
                values.add(value == null || i == 0 ? value : physical.decode(columns.get(i), value, Cells.of(key)));
            });
            rows.add(values);
        }
        ColumnDefinitions logical = caller.columns(table)
                .of(
                        stored,
                        i -> i > 0
                                && CqlValues.isText(table.column(columns.get(i)).type()),
                        kept);
        return caller.result(logical, rows, caller.info(statement, null, answer.getExecutionInfo()));
    }
}
