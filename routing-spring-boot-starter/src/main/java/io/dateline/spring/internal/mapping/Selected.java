package io.dateline.spring.internal.mapping;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;

/** The fields of a result, in the order that its rows hold them. */
record Selected(String table, List<Field> fields, List<Attribute> key) {

    /** A cell as Spring Data sees it: an empty collection is null, where the driver would give an empty one. */
    static @Nullable Object value(Row row, int index) {
        return row.isNull(index) ? null : row.getObject(index);
    }

    static @Nullable Object value(Row row, CassandraPersistentProperty property) {
        CqlIdentifier column = property.getRequiredColumnName();
        return row.getColumnDefinitions().contains(column) ? value(row, row.firstIndexOf(column)) : null;
    }

    /** The field that gives the attribute its value, or -1. */
    int indexOf(Attribute attribute) {
        return first(field -> field.name().equals(attribute.column())
                || field.name().equals(attribute.path())
                || (field.name().equals(attribute.property().getName())
                        && attribute.column().equals(Projections.source(field))));
    }

    /** The field with this name, or else with the same letters and digits in any case; or -1. */
    int indexOf(String name) {
        int exact = first(field -> field.name().equals(name));
        return exact >= 0 ? exact : first(field -> letters(field.name()).equalsIgnoreCase(letters(name)));
    }

    /** The reader, with errors that name the row, and the column if one is given, but quote no value. */
    Function<Row, @Nullable Object> naming(
            @Nullable String column, Class<?> type, Function<Row, ? extends @Nullable Object> reader) {
        return row -> {
            try {
                return reader.apply(row);
            } catch (RuntimeException e) {
                throw ConversionErrors.unreadable(locate(row, column), type, e);
            }
        };
    }

    /** Names a cell or a row for an error message, by as much of the key as the row holds. */
    String locate(Row row, @Nullable String column) {
        return locate(
                table,
                column,
                key.stream()
                        .filter(attribute -> indexOf(attribute) >= 0)
                        .map(attribute -> attribute.column() + "=" + row.getObject(indexOf(attribute))));
    }

    static String locate(String table, @Nullable String column, Stream<String> key) {
        return "Table %s: %srow (%s)"
                .formatted(table, column == null ? "" : "column " + column + " of ", key.collect(joining(", ")));
    }

    private int first(Predicate<Field> test) {
        return IntStream.range(0, fields.size())
                .filter(i -> test.test(fields.get(i)))
                .findFirst()
                .orElse(-1);
    }

    private static String letters(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]", "");
    }
}
