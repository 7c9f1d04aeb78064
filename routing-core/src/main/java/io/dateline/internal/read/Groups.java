package io.dateline.internal.read;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.Filter;
import io.dateline.internal.query.Grouping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Folds rows into groups, in whatever order they arrive. */
final class Groups implements BlockingOperator {
    private final Table table;
    private final Grouping grouping;
    private final int cap;
    private final Map<List<@Nullable ByteBuffer>, Accumulator[]> groups = new HashMap<>();
    private final Accumulator @Nullable [] onlyGroup;
    private int held;

    Groups(Table table, Grouping grouping, int cap) {
        this.table = table;
        this.grouping = grouping;
        this.cap = cap;
        // With nothing to group by there is one group, even of no rows.
        this.onlyGroup = grouping.keys().isEmpty() ? groups.computeIfAbsent(List.of(), key -> newGroup()) : null;
    }

    @Override
    public boolean add(Cells row) {
        for (Accumulator accumulator :
                onlyGroup != null ? onlyGroup : groups.computeIfAbsent(keyOf(row), key -> newGroup())) {
            accumulator.add(row);
        }
        return true;
    }

    @Override
    public Source finish() {
        return BlockingOperator.rows(groups.values().stream()
                .map(group ->
                        new Cells(Arrays.stream(group).map(Accumulator::result).toArray(ByteBuffer[]::new)))
                .filter(group -> Filter.all(grouping.having(), group))
                .toList());
    }

    private List<@Nullable ByteBuffer> keyOf(Cells row) {
        List<@Nullable ByteBuffer> key = new ArrayList<>(grouping.keys().size());
        for (int index : grouping.keys()) {
            Grouping.Term term = grouping.terms().get(index);
            ByteBuffer value = Accumulator.keyValue(term, row);
            key.add(value == null ? null : CqlValues.canonical(term.type(), value));
        }
        return key;
    }

    private Accumulator[] newGroup() {
        hold();
        return grouping.terms().stream()
                .map(term -> Accumulator.of(term, grouping.rowOrder(), this::hold))
                .toArray(Accumulator[]::new);
    }

    private void hold() {
        if (++held > cap) {
            throw new InvalidRequestException(
                    table.name(),
                    ("the query has more than %d groups and distinct values. Narrow it, group more coarsely, or raise "
                                    + "dateline.limits.max-groups.")
                            .formatted(cap));
        }
    }
}
