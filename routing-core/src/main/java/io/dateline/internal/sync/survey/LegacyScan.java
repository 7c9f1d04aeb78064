package io.dateline.internal.sync.survey;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.job.Crew;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.unit.Attempts;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.Halt;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.internal.sync.unit.PageSize;
import io.dateline.internal.sync.unit.Task;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Shows all of legacy's rows to readers, at a job's pace. */
public record LegacyScan(Catalogs catalogs, Crew crew) {
    private static final int MOST_PAGE_ROWS = 2_500;

    /** Sees the rows of one part in order, on one thread. */
    interface Reader {
        void accept(List<StoredRow> page);

        default void end() {}
    }

    /** Gives the reason if some rows went unseen. */
    Optional<String> run(RowSource.Detail detail, Supplier<Reader> readers) {
        CqlStores stores = new CqlStores(catalogs);
        crew.progress().describe("Reading legacy");
        try {
            catalogs.refreshLegacy();
            List<Part> parts = stores.source(Role.LEGACY, Task.COPY)
                    .parts(TimeRange.ALL, crew.options().splits());
            crew.forEach(parts, 0, part -> read(stores.source(Role.LEGACY, Task.COPY), part, detail, readers.get()));
            return Optional.empty();
        } catch (Halt | StoreException e) {
            return Optional.of("Not every row was read. " + e.getMessage());
        }
    }

    private void read(RowSource source, Part part, RowSource.Detail detail, Reader reader) {
        PageSize size = new PageSize(MOST_PAGE_ROWS);
        Pace pace = crew.throttle();
        try (RowSource.Scan scan = source.scan(part, detail)) {
            while (scan.hasMore()) {
                int rows = pace.admit(size.rows());
                long start = System.nanoTime();
                List<StoredRow> page = Attempts.persistently(pace, failed -> scan.next(rows));
                size.observe(page);
                reader.accept(page);
                pace.spent(page.size(), Duration.ofNanos(System.nanoTime() - start));
            }
        }
        reader.end();
    }
}
