package io.dateline.internal.shadow;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.Schema;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Grouping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What identifies the rows of one query's answer, and what it means for two of them to be equal. */
final class Shape {
    /** A row with its values decoded, which no other thread changes. */
    record Copy(Cells cells, long bytes) {}

    private final BoundQuery query;
    private final Table table;
    private final List<DataType> types;
    private final List<Integer> key;
    private final int[] needed;
    private final FloatingSums sums;

    Shape(BoundQuery query) {
        this(query, FloatingSums.unmeasured(query));
    }

    Shape(BoundQuery query, FloatingSums sums) {
        Grouping grouping = query.grouping();
        this.query = query;
        this.table = query.table();
        this.sums = sums;
        this.types = grouping == null
                ? table.schema().columns().stream().map(Schema.Column::type).toList()
                : grouping.terms().stream().map(Grouping.Term::type).toList();
        this.key =
                grouping == null ? IntStream.range(0, table.keySize()).boxed().toList() : grouping.keys();
        this.needed = (grouping == null ? query.neededColumns().stream() : IntStream.range(0, types.size())).toArray();
    }

    static int hash(List<@Nullable ByteBuffer> values) {
        return CqlValues.hash(CqlValues.pack(values), Integer.MAX_VALUE);
    }

    /** Whether the query leaves the order of its rows, and so which of them a limit takes, to the store. */
    static boolean isUnordered(BoundQuery query) {
        return query.selection().isScan() && !query.needsSort();
    }

    boolean isOrdered() {
        return !isUnordered(query) && query.ordering().keys().stream().noneMatch(order -> sums.has(order.column()));
    }

    Copy copy(Cells row) {
        @Nullable ByteBuffer[] values = new ByteBuffer[types.size()];
        for (int column : needed) {
            values[column] = row.get(column);
        }
        return new Copy(new Cells(values), CqlValues.size(Arrays.asList(values)));
    }

    List<@Nullable ByteBuffer> key(Cells row) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        key.forEach(column -> values.add(comparable(row, column)));
        return values;
    }

    /** Differs between rows that differ, and hardly ever between equal ones, whose floating sums may round apart. */
    int digest(Cells row) {
        List<@Nullable ByteBuffer> values = key(row);
        query.outputs().forEach(column -> values.add(comparable(row, column)));
        return hash(values);
    }

    /** The names of the result's columns in which two rows of one key differ. */
    List<String> unlikeColumns(Cells legacy, Cells target) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < query.outputs().size(); i++) {
            int column = query.outputs().get(i);
            if (!Objects.equals(comparable(legacy, column), comparable(target, column))
                    && !sums.excuses(column, legacy, target)) {
                names.add(nameOf(i));
            }
        }
        return names;
    }

    /** Whether an answer of this many rows has reached the limit, at a last row that comes before another. */
    boolean isCutOff(long rows, Cells last, Cells other) {
        return rows == query.query().limit().orElse(-1) && query.ordering().compare(last, other) < 0;
    }

    /** A row's key, for a report. What a group is known by is shown only where it is part of the table's key. */
    String describe(Cells row) {
        Grouping grouping = query.grouping();
        if (grouping == null) {
            return table.describe(row.key(table));
        }
        StringJoiner text = new StringJoiner(", ", "(", ")").setEmptyValue("");
        for (int term : key) {
            boolean shown = grouping.terms().get(term).column() < table.keySize();
            text.add(nameOf(term) + "=" + (shown ? CqlValues.format(types.get(term), row.get(term)) : "?"));
        }
        return text.toString();
    }

    private String nameOf(int output) {
        return query.shape().get(output).getName().asInternal();
    }

    private @Nullable ByteBuffer comparable(Cells row, int column) {
        ByteBuffer value = row.get(column);
        if (value == null || !value.hasRemaining()) {
            return value;
        }
        return sums.has(column) ? FloatingSums.rounded(value) : CqlValues.canonical(types.get(column), value);
    }
}
