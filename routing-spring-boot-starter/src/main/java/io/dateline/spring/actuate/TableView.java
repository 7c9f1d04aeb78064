package io.dateline.spring.actuate;

import io.dateline.StoreException;
import io.dateline.migration.MigrationStatus;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the endpoint shows it.
 *
 * @param dated whether its rows have a time, and so a cutover
 * @param status null if it cannot be read, and then {@code error} says why
 */
record TableView(
        String table,
        String keyspace,
        String zone,
        boolean dated,
        @Nullable MigrationStatus status,
        List<JobStatus> jobs,
        @Nullable String error) {

    static TableView orError(ManagedTable table) {
        try {
            return of(table);
        } catch (StoreException e) {
            return of(table, null, List.of(), e.getMessage());
        }
    }

    static TableView of(ManagedTable table) {
        return of(
                table,
                table.migration().status(),
                table.sync().jobs().stream().map(Job::status).toList(),
                null);
    }

    private static TableView of(
            ManagedTable table, @Nullable MigrationStatus status, List<JobStatus> jobs, @Nullable String error) {
        boolean dated = table.rows().spec().time() != null;
        return new TableView(table.name(), table.keyspace(), table.zone().getId(), dated, status, jobs, error);
    }
}
