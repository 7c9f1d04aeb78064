package io.dateline.internal.query;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.internal.core.type.PrimitiveType;
import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A condition as CQL states it, for a store to apply.
 *
 * @param relation what follows the column's name, with a marker for each value
 * @param index the logical table's index that answers it, if it has one
 */
public record StoreFilter(
        int column,
        String relation,
        List<ByteBuffer> values,
        @Nullable Index index) {

    private static final Map<Operator, String> RELATIONS = Map.of(
            Operator.IN, " = ?",
            Operator.LT, " < ?",
            Operator.LE, " <= ?",
            Operator.GT, " > ?",
            Operator.GE, " >= ?",
            Operator.CONTAINS, " CONTAINS ?",
            Operator.CONTAINS_KEY, " CONTAINS KEY ?",
            Operator.CONTAINS_ENTRY, "[?] = ?",
            Operator.LIKE, " LIKE ?");

    /** Null if CQL cannot state the condition, or if some store might leave out a row that passes it. */
    static @Nullable StoreFilter of(Table table, int column, Condition condition) {
        DataType type = table.column(column).type();
        Operator operator = condition.operator();
        if (CqlValues.isText(type)
                && EnumSet.of(Operator.STARTS_WITH, Operator.ENDS_WITH, Operator.CONTAINS)
                        .contains(operator)) {
            return ofText(
                    table,
                    column,
                    operator,
                    CqlValues.text(table.encode(column, condition.values().get(0))));
        } else if (!RELATIONS.containsKey(operator)
                || (operator == Operator.IN && condition.values().size() != 1)) {
            return null;
        }
        Index index = table.index(column, operator);
        List<DataType> types = Filter.operandTypes(type, operator);
        boolean plain = operator != Operator.LIKE
                && table.column(column).kind() != Schema.Kind.STATIC
                && types.stream().allMatch(PrimitiveType.class::isInstance);
        return index == null && !plain
                ? null
                : new StoreFilter(
                        column,
                        requireNonNull(RELATIONS.get(operator)),
                        IntStream.range(0, types.size())
                                .mapToObj(i -> Filter.encode(table, condition, i, types.get(i)))
                                .toList(),
                        index);
    }

    /** Whether only the index knows which rows pass. */
    public boolean isInexact() {
        return index != null && !index.isExact();
    }

    /** Whether CQL takes another condition on the same column: an element's beside another, or a lower bound beside an upper one. */
    boolean goesWith(StoreFilter other) {
        return (isOfElement() && other.isOfElement())
                || (relation.contains("<") && other.relation.contains(">"))
                || (relation.contains(">") && other.relation.contains("<"));
    }

    private boolean isOfElement() {
        return relation.contains("CONTAINS") || relation.startsWith("[");
    }

    /** LIKE has no way to say that a % at either end is part of the text. */
    private static @Nullable StoreFilter ofText(Table table, int column, Operator operator, String text) {
        Index index = table.index(column, Operator.LIKE);
        if (index == null
                || (operator != Operator.STARTS_WITH && !index.findsSuffixes())
                || text.isEmpty()
                || text.startsWith("%")
                || text.endsWith("%")) {
            return null;
        }
        String pattern =
                (operator == Operator.STARTS_WITH ? "" : "%") + text + (operator == Operator.ENDS_WITH ? "" : "%");
        return of(table, column, Condition.of(table.column(column).name(), Operator.LIKE, pattern));
    }
}
