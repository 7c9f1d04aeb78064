package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import io.dateline.Field;
import io.dateline.Schema;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.Computed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a SELECT returns, as the fields of a query. A store works out whatever depends on one row alone, so the client needs
 * no function of its own for that.
 */
public final class Selectors {
    private static final Pattern OF_STAMPS = Pattern.compile("ttl|(max)?writetime");

    private final Table table;
    private final Terms terms;
    private final IntFunction<DataType> types;
    private final List<Field> fields = new ArrayList<>();
    private final List<Computed> computed = new ArrayList<>();
    private final List<Function<Row, @Nullable ByteBuffer>> outputs = new ArrayList<>();
    private final Map<String, Operand> arguments = new HashMap<>();
    private final boolean json;

    /** Takes the type that a store gives each selector. */
    Selectors(Table table, Terms terms, Cql.Select select, IntFunction<DataType> types) {
        this.table = table;
        this.terms = terms;
        this.types = types;
        this.json = select.json() != null;
        if (select.selectors().isEmpty()) {
            Columns.ofStar(table).forEach(column -> outputs.add(column(column)));
        }
        for (Cql.Selector selector : select.selectors()) {
            outputs.add(output(selector.expression()));
        }
    }

    public Field[] fields() {
        return fields.toArray(new Field[0]);
    }

    /** Takes the values of the statement's markers. */
    public List<Computed> computed(List<@Nullable ByteBuffer> markers) {
        return computed.stream()
                .map(value -> value.with(Stream.ofNullable(arguments.get(value.name()))
                        .map(argument ->
                                Restrictions.keyValue(table, value.inputs().get(0), argument.value(markers)))
                        .toList()))
                .toList();
    }

    /** The values of the result's row, given one of the query and the selectors' names. */
    public List<@Nullable ByteBuffer> present(Row row, ColumnDefinitions names) {
        List<@Nullable ByteBuffer> values = new ArrayList<>(outputs.size());
        outputs.forEach(output -> values.add(output.apply(row)));
        if (!json) {
            return values;
        }
        StringJoiner document = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < values.size(); i++) {
            ByteBuffer value = values.get(i);
            document.add(JsonValues.key(names.get(i).getName().asInternal()) + ": "
                    + (value == null ? "null" : CqlValues.text(value)));
        }
        values.clear();
        values.add(CqlValues.encode(TypeCodecs.TEXT, document.toString()));
        return values;
    }

    private Function<Row, @Nullable ByteBuffer> output(Expression selector) {
        Field.Function aggregate = Aggregates.of(selector);
        if (aggregate != null && !json) {
            return aggregate(aggregate, selector.parts());
        } else if (selector instanceof Expression.Column column) {
            return column(Columns.indexOf(table, column.name()));
        } else if (!json
                && selector instanceof Expression.Call call
                && Functions.nameOf(call).equals("tojson")
                && call.parts().size() == 1
                && Columns.bare(table, call.parts().get(0)) >= 0) {
            return asJson(Columns.bare(table, call.parts().get(0)));
        }
        if (selector instanceof Expression.Call call
                && Functions.nameOf(call).startsWith("similarity")
                && call.parts().size() == 2) {
            int first = Columns.bare(table, call.parts().get(0));
            int second = Columns.bare(table, call.parts().get(1));
            if (first < 0 != second < 0) {
                return similarity(call, Math.max(first, second), call.parts().get(first < 0 ? 0 : 1));
            }
        }
        String cql = terms.textOf(selector);
        return field(Field.column(compute(json ? "toJson(" + cql + ")" : cql, DataTypes.BLOB, inputs(selector))));
    }

    /** The vector goes as a parameter, or each search would prepare a statement for every table. */
    private Function<Row, @Nullable ByteBuffer> similarity(Expression.Call call, int column, Expression vector) {
        Schema.Column compared = table.column(column);
        String cql = call.name() + "(" + Ddl.quote(compared.name()) + ", ?)";
        String name = compute(json ? "toJson(" + cql + ")" : cql, DataTypes.BLOB, List.of(column));
        arguments.put(name, terms.compile(vector, compared.type(), compared.name()));
        return field(Field.column(name));
    }

    private Function<Row, @Nullable ByteBuffer> column(int column) {
        return json ? asJson(column) : field(Field.column(table.column(column).name()));
    }

    /** A text is quoted here, since a store may have it compressed. */
    private Function<Row, @Nullable ByteBuffer> asJson(int column) {
        String name = table.column(column).name();
        if (!CqlValues.isText(table.column(column).type())) {
            return field(Field.column(compute("toJson(" + Ddl.quote(name) + ")", DataTypes.BLOB, List.of())));
        }
        return field(Field.column(name))
                .andThen(value -> CqlValues.encode(
                        TypeCodecs.TEXT, value == null ? "null" : JsonValues.quoted(CqlValues.text(value))));
    }

    private Function<Row, @Nullable ByteBuffer> aggregate(Field.Function function, List<Expression> arguments) {
        if (function == Field.Function.COUNT
                && (arguments.isEmpty() || arguments.get(0) instanceof Expression.Constant)) {
            return field(Field.count());
        }
        DataType type = types.apply(outputs.size());
        Expression argument = arguments.get(0);
        String input = argument instanceof Expression.Column column
                ? table.column(Columns.indexOf(table, column.name())).name()
                : compute(
                        terms.textOf(argument),
                        function == Field.Function.COUNT ? DataTypes.BLOB : type,
                        inputs(argument));
        if (function != Field.Function.SUM && function != Field.Function.AVG) {
            return field(new Field.Aggregate(function, input, ""));
        }
        int sum = add(Field.sum(input));
        if (function == Field.Function.SUM) {
            return row -> Aggregates.sum(type, row.getObject(sum));
        }
        int count = add(Field.count(input));
        return row -> Aggregates.average(type, row.getObject(sum), row.getLong(count));
    }

    /** The columns whose values an expression uses. It refuses one that is not about a single row. */
    private List<Integer> inputs(Expression expression) {
        if (expression instanceof Expression.Marker) {
            throw new UnroutableException("A parameter among the selectors", "Select the whole column.");
        } else if (expression instanceof Expression.Column named) {
            int column = Columns.indexOf(table, named.name());
            if (table.isCompressed(column)) {
                throw new UnroutableException(
                        "A function of the compressed column " + named.name(), "Select the column itself.");
            }
            return List.of(column);
        } else if (expression instanceof Expression.Call call && !Functions.isOfOneRow(call)) {
            throw new UnroutableException(
                    "The function " + call.name() + "() in this place",
                    "Select its arguments, and work it out in the application.");
        } else if (expression instanceof Expression.Call call
                && OF_STAMPS.matcher(Functions.nameOf(call)).matches()
                && call.parts().stream().allMatch(Expression.Column.class::isInstance)) {
            return List.of();
        }
        return expression.parts().stream()
                .flatMap(part -> inputs(part).stream())
                .toList();
    }

    /** The space keeps these names, and those of the fields, apart from any that a column has in practice. */
    private String compute(String cql, DataType type, List<Integer> inputs) {
        computed.add(new Computed(" computed " + computed.size(), cql, type, inputs, List.of()));
        return computed.get(computed.size() - 1).name();
    }

    private Function<Row, @Nullable ByteBuffer> field(Field field) {
        int position = add(field);
        return row -> row.getBytesUnsafe(position);
    }

    private int add(Field field) {
        fields.add(field.as(" " + fields.size()));
        return fields.size() - 1;
    }
}
