package io.dateline;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One column of a query's result. */
public sealed interface Field {

    /** The column's name in the result, by which {@link Query#having} and {@link Query#orderBy} know it too. */
    String name();

    Field as(String name);

    /** A stored column. Beside aggregates, one that is not grouped by has the value of the group's first row. */
    record Column(String column, String name) implements Field {
        @Override
        public Field as(String name) {
            return new Column(column, name);
        }
    }

    /**
     * An aggregate, which skips nulls. Counts are {@code bigint}. Sums and averages are {@code double} for floating
     * columns and {@code decimal} for all others, so they neither wrap nor truncate. With no input a count is 0 and
     * the others are null.
     *
     * @param column null to count rows
     */
    record Aggregate(Function function, @Nullable String column, String name) implements Field {
        @Override
        public Field as(String name) {
            return new Aggregate(function, column, name);
        }
    }

    /**
     * The start of the calendar window that a time falls in, as a {@code timestamp}. Weeks begin on Monday.
     *
     * @param zone null for the table's
     */
    record Window(String column, ChronoUnit unit, @Nullable ZoneId zone, String name) implements Field {
        @Override
        public Field as(String name) {
            return new Window(column, unit, zone, name);
        }
    }

    enum Function {
        COUNT,
        COUNT_DISTINCT,
        SUM,
        AVG,
        MIN,
        MAX
    }

    static Field column(String column) {
        return new Column(column, column);
    }

    /** The number of rows, named {@code count}. */
    static Field count() {
        return new Aggregate(Function.COUNT, null, "count");
    }

    /** The number of values, named like the other aggregates: {@code count(speed)}. */
    static Field count(String column) {
        return aggregate(Function.COUNT, column);
    }

    static Field countDistinct(String column) {
        return aggregate(Function.COUNT_DISTINCT, column);
    }

    static Field sum(String column) {
        return aggregate(Function.SUM, column);
    }

    static Field avg(String column) {
        return aggregate(Function.AVG, column);
    }

    static Field min(String column) {
        return aggregate(Function.MIN, column);
    }

    static Field max(String column) {
        return aggregate(Function.MAX, column);
    }

    /** Minutes, hours, days, weeks, months or years in the table's zone, named {@code window}. */
    static Field window(String column, ChronoUnit unit) {
        return new Window(column, unit, null, "window");
    }

    static Field window(String column, ChronoUnit unit, ZoneId zone) {
        return new Window(column, unit, zone, "window");
    }

    private static Field aggregate(Function function, String column) {
        return new Aggregate(function, column, function.name().toLowerCase(Locale.ROOT) + "(" + column + ")");
    }
}
