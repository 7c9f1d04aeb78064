package io.dateline.internal.sync.survey;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SkippedRowsException;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.unit.Attempts;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.internal.sync.unit.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Shows all of legacy's rows to readers, at a job's pace. */
public record LegacyScan(CqlStores stores, JobContext context) {
    private static final int MOST_PAGE_ROWS = 2_500;

    /** Reads legacy's present schema, which blocks. */
    public static LegacyScan of(Catalogs catalogs, JobContext context) {
        context.feedback().watch(catalogs.home().latency());
        catalogs.refreshLegacy();
        return new LegacyScan(new CqlStores(catalogs), context);
    }

    /** Sees the rows of one part in order, on one thread. */
    interface Reader {
        void accept(List<StoredRow> page);

        default void end() {}
    }

    /** Gives the reasons why some rows went unseen, if any did. Takes what the job's status is to say meanwhile. */
    List<String> run(String activity, RowSource.Detail detail, Supplier<Reader> readers) {
        KeyExamples skipped = new KeyExamples(Math.max(1, context.options().examples()));
        List<String> problems = new ArrayList<>();
        context.progress().describe(activity);
        try {
            List<Part> parts = stores.source(Role.LEGACY, Task.COPY)
                    .parts(TimeRange.ALL, context.options().splits());
            context.forEach(parts, part -> {
                try (RowSource.Scan scan = stores.source(Role.LEGACY, Task.COPY).scan(part, detail)) {
                    read(scan, readers.get(), skipped);
                }
            });
        } catch (JobHaltedException | StoreException e) {
            problems.add("Not every row was read. " + e.getMessage());
        }
        problems.addAll(skipped.found().examples());
        long unlisted = skipped.found().rows() - skipped.found().examples().size();
        if (unlisted > 0) {
            problems.add(unlisted + " more rows or partitions cannot be read.");
        }
        return problems;
    }

    private void read(RowSource.Scan scan, Reader reader, KeyExamples skipped) {
        Pace pace = context.throttle();
        while (scan.hasMore()) {
            int rows = pace.admit(MOST_PAGE_ROWS);
            long start = System.nanoTime();
            try {
                List<StoredRow> page = Attempts.persistently(pace, failed -> scan.next(rows));
                reader.accept(page);
                pace.spent(page.size(), Duration.ofNanos(System.nanoTime() - start));
            } catch (SkippedRowsException e) {
                skipped.add(e::getMessage);
            }
        }
        reader.end();
    }
}
