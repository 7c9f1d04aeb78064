package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.sync.rows.SkippedRowsException;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers one unit's counts and examples. */
final class Tally implements Verdicts {
    private final Table table;
    private final int mostExamples;
    private final Map<Difference.Kind, Long> found = new EnumMap<>(Difference.Kind.class);
    private final List<Difference> examples = new ArrayList<>();
    private long scanned;
    private long copied;
    private long inserted;
    private long updated;
    private long deleted;
    private long unresolved;
    private @Nullable MissedWrite latestMissed;
    private @Nullable Tally echoes;
    private @Nullable Digests digests;

    Tally(Table table, int mostExamples) {
        this.table = table;
        this.mostExamples = mostExamples;
    }

    void scanned(int rows) {
        scanned += rows;
    }

    void summed(Digests sums) {
        digests = sums;
    }

    void copied(int rows) {
        copied += rows;
    }

    @Override
    public void repaired(Difference.Kind kind) {
        found.merge(kind, 1L, Long::sum);
        switch (kind) {
            case MISSING_ROW -> inserted++;
            case EXTRA_ROW, MISPLACED_ROW -> deleted++;
            default -> updated++;
        }
    }

    @Override
    public void unresolved(Difference.Kind kind, RowKey key, BitSet cells, @Nullable String detail) {
        found.merge(kind, 1L, Long::sum);
        unresolved++;
        if (examples.size() < mostExamples) {
            List<String> columns = cells.stream()
                    .map(cell -> table.keySize() + cell)
                    .filter(column -> column < table.size())
                    .mapToObj(column -> table.column(column).name())
                    .toList();
            examples.add(new Difference(kind, table.describe(key), columns, detail));
        }
    }

    void skipped(SkippedRowsException rows) {
        found.merge(Difference.Kind.REFUSED, 1L, Long::sum);
        unresolved++;
        if (examples.size() < mostExamples) {
            examples.add(new Difference(Difference.Kind.REFUSED, rows.key(), List.of(), rows.reason()));
        }
    }

    @Override
    public void missed(RowKey key, long writeTime) {
        if (latestMissed == null || writeTime > latestMissed.writeTime()) {
            latestMissed = new MissedWrite(table.describe(key), writeTime);
        }
    }

    void misplaced(StoredRow row) {
        blocked(row.key(), Obstacle.misplaced(requireNonNull(row.stray())));
    }

    /** Where to count what another unit has most likely counted too. */
    Tally echoes() {
        if (echoes == null) {
            echoes = new Tally(table, 1);
        }
        return echoes;
    }

    /** The first difference among the {@link #echoes}. */
    @Nullable
    Difference echo() {
        return echoes == null || echoes.examples.isEmpty() ? null : echoes.examples.get(0);
    }

    UnitResult result(Unit unit, @Nullable String failure) {
        Counts counts = new Counts(scanned, copied, inserted, updated, deleted, unresolved, found);
        return new UnitResult(unit, counts, List.copyOf(examples), echo(), latestMissed, digests, failure);
    }
}
