package io.dateline;

/** One key of a sort. Null is the smallest value unless placed otherwise. */
public record Order(String column, boolean descending, boolean nullsFirst) {

    public static Order asc(String column) {
        return new Order(column, false, true);
    }

    public static Order desc(String column) {
        return new Order(column, true, false);
    }

    public Order withNullsFirst() {
        return new Order(column, descending, true);
    }

    public Order withNullsLast() {
        return new Order(column, descending, false);
    }
}
