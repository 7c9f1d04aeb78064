package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A value that the store works out for each row, such as {@code writetime(speed)}. A query's fields may name it like a
 * column. Computed values are numbered after the table's columns.
 *
 * @param inputs the columns that must be stored as they are for the result to be right
 * @param arguments the values of its markers
 */
public record Computed(String name, String cql, DataType type, List<Integer> inputs, List<ByteBuffer> arguments) {

    public Computed with(List<ByteBuffer> values) {
        return values.equals(arguments) ? this : new Computed(name, cql, type, inputs, values);
    }

    /** The number of the column or computed value with this name. */
    static int indexOf(Table table, List<Computed> computed, String name) {
        for (int i = 0; i < computed.size(); i++) {
            if (computed.get(i).name().equals(name)) {
                return table.size() + i;
            }
        }
        return table.indexOf(name);
    }

    static DataType typeOf(Table table, List<Computed> computed, int column) {
        return column < table.size()
                ? table.column(column).type()
                : computed.get(column - table.size()).type();
    }
}
