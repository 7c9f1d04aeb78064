package io.dateline.internal.sync.survey;

import io.dateline.internal.model.Table;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.unit.Obstacle;
import io.dateline.sync.PreflightReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the rows that would hold the gate, in all and for each reason. Thread-safe. */
final class Blockages {
    private static final int MOST_REASONS = 20;

    private final Table table;
    private final KeyExamples all;
    private final Map<String, Reason> reasons = new LinkedHashMap<>();

    private record Reason(String firstKey, String detail, long rows) {}

    Blockages(Table table, int mostExamples) {
        this.table = table;
        this.all = new KeyExamples(mostExamples);
    }

    synchronized void add(StoredRow row, Obstacle obstacle) {
        all.add(() -> table.describe(row.key()));
        // Each damaged row has a text of its own, and one stands for them all.
        String name = row.damage() == null ? obstacle.detail() : "damaged";
        Reason known = reasons.get(name);
        if (known != null) {
            reasons.put(name, new Reason(known.firstKey(), known.detail(), known.rows() + 1));
        } else if (reasons.size() < MOST_REASONS) {
            reasons.put(name, new Reason(table.describe(row.key()), obstacle.detail(), 1));
        }
    }

    PreflightReport.Found found() {
        return all.found();
    }

    synchronized List<String> problems() {
        return reasons.values().stream()
                .map(reason -> "%d rows would hold the gate, such as %s. %s"
                        .formatted(reason.rows(), reason.firstKey(), reason.detail()))
                .toList();
    }
}
