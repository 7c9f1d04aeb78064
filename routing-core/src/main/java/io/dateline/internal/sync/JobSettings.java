package io.dateline.internal.sync;

import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncOptions;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operator has chosen for the jobs that are started through one handle. */
public record JobSettings(
        JobService jobs,
        SyncOptions options,
        String operator,
        @Nullable Lifetime statement) {

    static final String UNNAMED = "sync";

    public static JobSettings of(JobService jobs, SyncOptions options) {
        return new JobSettings(jobs, options, UNNAMED, null);
    }

    JobSettings with(SyncOptions other) {
        return new JobSettings(jobs, other, operator, statement);
    }

    JobSettings by(String other) {
        return new JobSettings(jobs, options, other, statement);
    }

    JobSettings stating(Lifetime lifetime) {
        return new JobSettings(jobs, options, operator, lifetime);
    }

    /** Takes tables that have been checked. */
    <R> Job<R> start(JobStatus.Kind kind, List<SyncTable> tables, boolean group, Scope scope, int... percents) {
        List<Integer> batches = Arrays.stream(percents).boxed().toList();
        Migrator.checkPercents(batches);
        return jobs.start(
                new JobRequest(
                        kind,
                        tables.stream().map(SyncTable::name).toList(),
                        tables.stream()
                                .map(table -> table.catalogs().migration())
                                .toList(),
                        group,
                        scope,
                        batches,
                        options,
                        operator,
                        statement == null ? null : statement.toString()),
                tables);
    }
}
