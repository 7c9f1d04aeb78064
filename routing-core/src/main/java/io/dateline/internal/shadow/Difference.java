package io.dateline.internal.shadow;

import io.dateline.internal.model.Cells;
import io.dateline.migration.ShadowReport.Mismatch;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One disagreement between two answers.
 *
 * @param key as a report shows it
 * @param legacy the row as legacy had it
 * @param target the row as the target had it
 */
record Difference(
        Mismatch.Kind kind,
        String key,
        List<String> columns,
        @Nullable Cells legacy,
        @Nullable Cells target) {

    /** The differences between the rows that two answers hold, by their keys. */
    static Map<Object, Difference> between(Shape shape, Answer legacy, Answer target) {
        Map<Object, Difference> found = new LinkedHashMap<>();
        Map<List<@Nullable ByteBuffer>, Cells> unmatched = target.heldByKey();
        legacy.heldByKey().forEach((key, row) -> {
            Cells other = unmatched.remove(key);
            List<String> columns = other == null ? List.of() : shape.unlikeColumns(row, other);
            if (other == null ? !target.endsBefore(row) : !columns.isEmpty()) {
                Mismatch.Kind kind = other == null ? Mismatch.Kind.MISSING_ROW : Mismatch.Kind.CHANGED_ROW;
                found.put(key, new Difference(kind, shape.describe(row), columns, row, other));
            }
        });
        unmatched.forEach((key, row) -> {
            if (!legacy.endsBefore(row)) {
                found.put(key, new Difference(Mismatch.Kind.EXTRA_ROW, shape.describe(row), List.of(), null, row));
            }
        });
        return found;
    }

    /** A difference in order, known by the two orders. */
    static Map<Object, Difference> inOrder(Answer legacy, Answer target) {
        return Map.of(
                List.of(legacy.sequence(), target.sequence()),
                new Difference(Mismatch.Kind.ORDER, "", List.of(), null, null));
    }

    /** Whether a later reading found the row unchanged in both stores. */
    boolean lastsUntil(@Nullable Difference later, Shape shape) {
        return later != null && isSame(shape, legacy, later.legacy) && isSame(shape, target, later.target);
    }

    private static boolean isSame(Shape shape, @Nullable Cells before, @Nullable Cells after) {
        return (before == null || after == null)
                ? before == null && after == null
                : shape.unlikeColumns(before, after).isEmpty();
    }
}
