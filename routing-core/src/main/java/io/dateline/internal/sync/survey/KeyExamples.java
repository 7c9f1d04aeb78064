package io.dateline.internal.sync.survey;

import io.dateline.sync.PreflightReport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Counts rows of one kind, and keeps the first few. Thread-safe. */
final class KeyExamples {
    private final int most;
    private final List<String> examples = new ArrayList<>();
    private long rows;

    KeyExamples(int most) {
        this.most = most;
    }

    synchronized void add(Supplier<String> example) {
        rows++;
        if (examples.size() < most) {
            examples.add(example.get());
        }
    }

    synchronized PreflightReport.Found found() {
        return new PreflightReport.Found(rows, List.copyOf(examples));
    }
}
