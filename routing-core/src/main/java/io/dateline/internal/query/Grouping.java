package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Field;
import io.dateline.internal.model.TimeAxis;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * How rows become groups. A group is a row of its own, with a value for each term: first the fields that the caller
 * sees, then any that only a filter or sort needs.
 *
 * @param keys the numbers of the terms that identify a group
 * @param rowOrder decides which row of a group is its first
 */
public record Grouping(List<Term> terms, List<Integer> keys, List<Filter> having, Ordering rowOrder) {

    public sealed interface Term {
        /** The column that it reads; -1 for none. */
        int column();

        DataType type();
    }

    /** A column that is grouped by. */
    public record Value(int column, DataType type) implements Term {}

    /** The calendar window of a time, which is grouped by. */
    public record Window(int column, TimeAxis time, ChronoUnit unit, ZoneId zone) implements Term {
        @Override
        public DataType type() {
            return DataTypes.TIMESTAMP;
        }
    }

    /** A column's value in the group's first row. */
    public record First(int column, DataType type) implements Term {}

    public record Aggregate(Field.Function function, int column, DataType input, DataType type) implements Term {}
}
