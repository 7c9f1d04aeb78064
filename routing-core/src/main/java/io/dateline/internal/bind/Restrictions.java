package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.MapType;
import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.InvalidRequestException;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A WHERE clause, bound to a table. */
public final class Restrictions {
    private static final Map<Cql.Comparison, Operator> OPERATORS = Map.of(
            Cql.Comparison.EQ,
            Operator.IN,
            Cql.Comparison.IN,
            Operator.IN,
            Cql.Comparison.LT,
            Operator.LT,
            Cql.Comparison.LE,
            Operator.LE,
            Cql.Comparison.GT,
            Operator.GT,
            Cql.Comparison.GE,
            Operator.GE,
            Cql.Comparison.CONTAINS,
            Operator.CONTAINS,
            Cql.Comparison.CONTAINS_KEY,
            Operator.CONTAINS_KEY,
            Cql.Comparison.LIKE,
            Operator.LIKE);

    private static final Set<Operator> BY_KEY =
            EnumSet.of(Operator.IN, Operator.LT, Operator.LE, Operator.GT, Operator.GE);

    private final Table table;
    private final List<Restriction> restrictions = new ArrayList<>();
    private final boolean fixesRow;

    /**
     * @param tupleWidth how many columns are compared as one tuple; 0 for a single column
     * @param listed whether the only operand is a list of the values
     */
    private record Restriction(
            int column, int tupleWidth, Operator operator, DataType type, List<Operand> operands, boolean listed) {}

    Restrictions(Table table, List<Cql.Relation> relations, Terms terms) {
        this.table = table;
        relations.forEach(relation -> restrictions.add(bind(relation, terms)));
        restrictions.sort(Comparator.comparingInt(Restriction::column));
        fixesRow = restrictions.size() == table.keySize()
                && IntStream.range(0, table.keySize()).allMatch(column -> {
                    Restriction on = restrictions.get(column);
                    return on.column() == column
                            && on.operator() == Operator.IN
                            && on.tupleWidth() == 0
                            && !on.listed()
                            && on.operands().size() == 1;
                });
    }

    /** The key of the one row that equality on every key column names; null if the clause is of any other kind. */
    public @Nullable RowKey row(List<@Nullable ByteBuffer> markers) {
        if (!fixesRow) {
            return null;
        }
        List<ByteBuffer> key = new ArrayList<>(restrictions.size());
        for (Restriction on : restrictions) {
            key.add(keyValue(table, on.column(), on.operands().get(0).value(markers)));
        }
        return RowKey.of(table, key);
    }

    /** The columns that are tested on each row that the primary key leads to. */
    public List<String> filtered() {
        return filters().stream()
                .map(on -> table.column(on.column()).name())
                .distinct()
                .toList();
    }

    /** The indexes that answer some of those tests. */
    public List<Index> indexes() {
        return filters().stream()
                .filter(on -> on.tupleWidth() == 0
                        && !on.listed()
                        && (on.operator() != Operator.IN || on.operands().size() == 1))
                .flatMap(on -> Stream.ofNullable(table.index(on.column(), on.operator())))
                .distinct()
                .toList();
    }

    private List<Restriction> filters() {
        int fixed = 0;
        for (Restriction on : restrictions) {
            fixed += on.column() == fixed && fixed < table.keySize() && on.operator() == Operator.IN
                    ? Math.max(1, on.tupleWidth())
                    : 0;
        }
        List<Restriction> filtered = new ArrayList<>();
        for (Restriction on : restrictions) {
            boolean lookedUp = fixed >= table.partitionSize()
                    && on.column() <= fixed
                    && on.column() < table.keySize()
                    && BY_KEY.contains(on.operator());
            if (!lookedUp) {
                filtered.add(on);
            }
        }
        return filtered;
    }

    List<Condition> conditions(List<@Nullable ByteBuffer> markers) {
        List<Condition> conditions = new ArrayList<>(restrictions.size());
        for (Restriction on : restrictions) {
            List<Object> operands = new ArrayList<>();
            for (ByteBuffer value : values(on, markers)) {
                operands.add(
                        on.tupleWidth() == 0
                                ? new Serialized.Value(keyValue(table, on.column(), value))
                                : tuple(on, value));
            }
            if (on.listed() && operands.size() == 1 && on.column() >= table.keySize()) {
                // No index answers IN with a list, so it must not be taken for equality.
                operands.add(operands.get(0));
            }
            conditions.add(new Condition(table.column(on.column()).name(), on.operator(), operands));
        }
        return conditions;
    }

    /** Refuses what a store would, since the client goes by these values before any store has seen them. */
    static ByteBuffer keyValue(Table table, int column, @Nullable ByteBuffer value) {
        String name = table.column(column).name();
        if (value == null || StoreClient.isUnset(value)) {
            throw new InvalidRequestException(
                    table.name(), "the value for %s is null or unset. Pass a value.".formatted(name));
        } else if (column == 0 && table.partitionSize() == 1 && !value.hasRemaining()) {
            throw new InvalidRequestException(table.name(), "the partition key %s may not be empty.".formatted(name));
        }
        return value;
    }

    private Restriction bind(Cql.Relation relation, Terms terms) {
        if (relation.left() instanceof Expression.Element element && relation.comparison() == Cql.Comparison.EQ) {
            int column = column(element.collection());
            if (table.column(column).type() instanceof MapType map) {
                String name = table.column(column).name();
                return new Restriction(
                        column,
                        0,
                        Operator.CONTAINS_ENTRY,
                        map,
                        List.of(
                                terms.compile(element.key(), map.getKeyType(), name),
                                terms.compile(relation.right(), map.getValueType(), name)),
                        false);
            }
        }
        boolean tuple = relation.left() instanceof Expression.Items;
        List<Integer> columns = (tuple ? relation.left().parts() : List.of(relation.left()))
                .stream().map(this::column).toList();
        Operator operator = OPERATORS.get(relation.comparison());
        if (operator == null || columns.isEmpty()) {
            throw new UnroutableException(
                    "A condition with " + relation.comparison().cql().toUpperCase(Locale.ROOT),
                    "Test the rows in the application.");
        }
        String name = table.column(columns.get(0)).name();
        DataType type = tuple
                ? DataTypes.tupleOf(columns.stream()
                        .map(column -> table.column(column).type())
                        .toArray(DataType[]::new))
                : Terms.operandType(table.column(columns.get(0)).type(), relation.comparison());
        boolean in = relation.comparison() == Cql.Comparison.IN;
        boolean listed = in && !(relation.right() instanceof Expression.Items);
        List<Operand> operands = (in && !listed ? relation.right().parts() : List.of(relation.right()))
                .stream()
                        .map(term -> terms.compile(term, listed ? DataTypes.listOf(type) : type, name))
                        .toList();
        return new Restriction(columns.get(0), tuple ? columns.size() : 0, operator, type, operands, listed);
    }

    private int column(Expression left) {
        if (left instanceof Expression.Column column) {
            return Columns.indexOf(table, column.name());
        }
        throw left instanceof Expression.Call
                ? new UnroutableException(
                        "A condition on a token",
                        "Tokens differ between layouts. Read by key, or scan the whole table and page through it.")
                : new UnroutableException(
                        "A condition on one element", "Use CONTAINS, or test the rows in the application.");
    }

    private List<@Nullable ByteBuffer> values(Restriction on, List<@Nullable ByteBuffer> markers) {
        List<@Nullable ByteBuffer> values = new ArrayList<>(on.operands().size());
        on.operands().forEach(operand -> values.add(operand.value(markers)));
        ByteBuffer list = on.listed() ? values.get(0) : null;
        return list == null || StoreClient.isUnset(list) ? values : CqlValues.split(DataTypes.listOf(on.type()), list);
    }

    private Serialized.Tuple tuple(Restriction on, @Nullable ByteBuffer value) {
        List<@Nullable ByteBuffer> parts = CqlValues.unpack(keyValue(table, on.column(), value));
        return new Serialized.Tuple(IntStream.range(0, on.tupleWidth())
                .mapToObj(i -> keyValue(table, on.column() + i, i < parts.size() ? parts.get(i) : null))
                .toList());
    }
}
