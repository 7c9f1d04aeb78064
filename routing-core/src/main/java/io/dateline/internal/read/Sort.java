package io.dateline.internal.read;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.Ordering;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Keeps the first rows of an order, of all rows or of each partition, in heaps whose worst row is on top. */
final class Sort implements BlockingOperator {
    private final Table table;
    private final Ordering order;
    private final long keep;
    private final List<Integer> perColumns;
    private final int cap;
    private final Map<List<@Nullable ByteBuffer>, PriorityQueue<Cells>> heaps = new HashMap<>();
    private int held;

    /** Keeps {@code keep} rows for each value of {@code perColumns}, which may be none. */
    Sort(Table table, Ordering order, long keep, List<Integer> perColumns, int cap) {
        this.table = table;
        this.order = order;
        this.keep = keep;
        this.perColumns = perColumns;
        this.cap = cap;
    }

    @Override
    public boolean add(Cells row) {
        List<@Nullable ByteBuffer> key = new ArrayList<>(perColumns.size());
        perColumns.forEach(column -> key.add(row.get(column)));
        PriorityQueue<Cells> heap = heaps.computeIfAbsent(key, absent -> new PriorityQueue<>(1, order.reversed()));
        if (heap.size() < keep) {
            if (++held > cap) {
                throw new InvalidRequestException(
                        table.name(),
                        ("the query must hold more than %d rows to sort them. Add a limit, sort in clustering order, "
                                        + "or raise dateline.limits.max-sort-rows.")
                                .formatted(cap));
            }
            heap.add(row);
        } else if (order.compare(row, heap.element()) < 0) {
            heap.remove();
            heap.add(row);
        }
        return true;
    }

    @Override
    public Source finish() {
        return BlockingOperator.rows(sorted());
    }

    List<Cells> sorted() {
        return heaps.values().stream().flatMap(Collection::stream).sorted(order).toList();
    }
}
