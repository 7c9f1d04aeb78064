package io.dateline.internal.sync;

import io.dateline.migration.Scope;
import io.dateline.sync.FollowReport;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.util.List;
import java.util.function.Supplier;

/**
 * The jobs of one table.
 *
 * @param table gives it as it is now, which changes when its legacy is retired
 */
public record TableSync(Supplier<SyncTable> table, JobSettings settings) implements Sync {

    @Override
    public Sync with(SyncOptions options) {
        return new TableSync(table, settings.with(options));
    }

    @Override
    public Sync by(String operator) {
        return new TableSync(table, settings.by(operator));
    }

    @Override
    public Sync stating(Lifetime lifetime) {
        return new TableSync(table, settings.stating(lifetime));
    }

    @Override
    public SyncOptions options() {
        return settings.options();
    }

    @Override
    public Job<PreflightReport> preflight(Scope scope) {
        return start(JobStatus.Kind.PREFLIGHT, scope);
    }

    @Override
    public Job<SyncReport> backfill(Scope scope) {
        return start(JobStatus.Kind.BACKFILL, scope);
    }

    @Override
    public Job<SyncReport> verify(Scope scope) {
        return start(JobStatus.Kind.VERIFY, scope);
    }

    @Override
    public Job<SyncReport> repair(Scope scope) {
        return start(JobStatus.Kind.REPAIR, scope);
    }

    @Override
    public Job<SyncReport> reverse(Scope scope) {
        return start(JobStatus.Kind.REVERSE, scope);
    }

    @Override
    public Job<MigrateReport> migrate(Scope scope, int... percents) {
        return start(JobStatus.Kind.MIGRATE, scope, percents);
    }

    @Override
    public Job<RetirementReport> checkRetirement() {
        return start(JobStatus.Kind.RETIREMENT, Scope.all());
    }

    @Override
    public Job<RetirementReport> retire() {
        return start(JobStatus.Kind.RETIRE, Scope.all());
    }

    @Override
    public Job<FollowReport> follow(Scope scope) {
        return start(JobStatus.Kind.FOLLOW, scope);
    }

    @Override
    public List<Job<?>> jobs() {
        return settings.jobs().list(List.of(table.get()), settings.operator());
    }

    @Override
    public List<Job<?>> ownJobs() {
        return settings.jobs().listOwn(table.get(), settings.operator());
    }

    <R> Job<R> start(JobStatus.Kind kind, Scope scope, int... percents) {
        SyncTable present = table.get();
        present.check(kind, scope);
        return settings.start(kind, List.of(present), false, scope, percents);
    }
}
