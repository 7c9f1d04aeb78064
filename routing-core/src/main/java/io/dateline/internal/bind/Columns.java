package io.dateline.internal.bind;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's columns as CQL names and lists them. */
public final class Columns {
    private Columns() {}

    /** What {@code SELECT *} gives: the primary key, then the static and the regular columns, each by name. */
    public static List<Integer> ofStar(Table table) {
        Comparator<Schema.Column> order = Comparator.comparing(Schema.Column::kind)
                .thenComparing(column -> column.name().getBytes(UTF_8), Arrays::compareUnsigned);
        return Stream.concat(
                        IntStream.range(0, table.keySize()).boxed(),
                        IntStream.range(table.keySize(), table.size())
                                .boxed()
                                .sorted(Comparator.comparing(table::column, order)))
                .toList();
    }

    /** The number of the column that an expression is and nothing more; -1 if it is anything else. */
    public static int bare(Table table, Expression expression) {
        return expression instanceof Expression.Column column
                        && table.schema().column(column.name()).isPresent()
                ? table.indexOf(column.name())
                : -1;
    }

    /** Unlike a query's names, those of CQL are exact. */
    static int indexOf(Table table, String name) {
        int column = table.indexOf(name);
        if (!table.column(column).name().equals(name)) {
            throw new InvalidRequestException(
                    "Table %s: it has no column '%s'. A name with capitals needs double quotes."
                            .formatted(table.name(), name),
                    new SchemaMismatch(Role.LEGACY));
        }
        return column;
    }
}
