package io.dateline.internal.sync;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.job.Jobs;
import io.dateline.internal.sync.survey.LegacyScan;
import io.dateline.internal.sync.survey.Preflight;
import io.dateline.internal.sync.survey.Retirement;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.Timing;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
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
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sync jobs of a table that is being served. */
public record TableSync(
        Catalogs catalogs,
        Migration migration,
        SyncGates gates,
        Jobs running,
        SyncOptions options,
        String operator,
        @Nullable Lifetime statement,
        @Nullable Dispatcher dispatcher)
        implements Sync {

    public static TableSync of(Catalogs catalogs, Migration migration, SyncGates gates, Workers workers) {
        Jobs jobs = new Jobs(catalogs.table().name(), workers.blocking(), workers.clock());
        return new TableSync(catalogs, migration, gates, jobs, SyncOptions.DEFAULT, "sync", null, null);
    }

    @Override
    public TableSync with(SyncOptions other) {
        return new TableSync(catalogs, migration, gates, running, other, operator, statement, dispatcher);
    }

    @Override
    public Sync by(String other) {
        return new TableSync(catalogs, migration, gates, running, options, other, statement, dispatcher);
    }

    @Override
    public Sync stating(Lifetime lifetime) {
        return new TableSync(catalogs, migration, gates, running, options, operator, lifetime, dispatcher);
    }

    /** The same table and jobs, with the units of the jobs that it starts run by other processes. */
    public Sync dispatching(Dispatcher other) {
        return new TableSync(catalogs, migration, gates, running, options, operator, statement, other);
    }

    @Override
    public Job<PreflightReport> preflight(Scope scope) {
        ResolvedScope rows = rows(scope);
        return running.start(
                JobStatus.Kind.PREFLIGHT,
                scope,
                options,
                context -> new Preflight(
                                catalogs,
                                rows,
                                scan(context),
                                statement == null ? gates.statedLifetime() : statement,
                                Timing.of(gates.settings()))
                        .run());
    }

    @Override
    public Job<SyncReport> backfill(Scope scope) {
        ResolvedScope rows = rowsFrom(Role.LEGACY, scope);
        return running.start(
                JobStatus.Kind.BACKFILL,
                scope,
                options,
                context -> passes(context).backfill(rows));
    }

    @Override
    public Job<SyncReport> verify(Scope scope) {
        ResolvedScope rows = rowsIn(
                EnumSet.range(Phase.DUAL_WRITE, Phase.READ_TARGET),
                scope,
                "DUAL_WRITE to READ_TARGET",
                "Move them first.");
        return running.start(
                JobStatus.Kind.VERIFY,
                scope,
                options,
                context -> passes(context).verify(rows));
    }

    @Override
    public Job<SyncReport> repair(Scope scope) {
        ResolvedScope rows = rowsFrom(Role.LEGACY, scope);
        return running.start(
                JobStatus.Kind.REPAIR,
                scope,
                options,
                context -> passes(context).repair(rows));
    }

    Job<SyncReport> repairAfterAlter() {
        ResolvedScope rows = rows(Scope.all());
        return running.start(
                JobStatus.Kind.REPAIR_AFTER_ALTER,
                rows.scope(),
                options,
                context -> passes(context).repairAfterAlter(rows));
    }

    @Override
    public Job<SyncReport> reverse(Scope scope) {
        if (catalogs.table().spec().supplied() != null) {
            throw new InvalidRequestException(
                    catalogs.table().name(), "its legacy is supplied as code, and cannot be written to.");
        }
        // Legacy may just have lost its rows, which makes the target their source.
        gates.review();
        ResolvedScope rows = rowsFrom(Role.TARGET, scope);
        return running.start(
                JobStatus.Kind.REVERSE,
                scope,
                options,
                context -> passes(context).reverse(rows));
    }

    @Override
    public Job<FollowReport> follow(Scope scope) {
        ResolvedScope rows = rowsFrom(Role.LEGACY, scope);
        return running.start(
                JobStatus.Kind.FOLLOW,
                scope,
                options,
                context -> new FollowJob(passes(context), gates, context).follow(rows));
    }

    @Override
    public Job<MigrateReport> migrate(Scope scope, int... percents) {
        Table table = catalogs.table();
        if (RouteFilter.phases(gates.routes().current(), rows(scope)).isEmpty()) {
            throw new InvalidRequestException(
                    table.name(), "a migration needs a cutover: the date from which rows move, such as 2026-03-01.");
        }
        var unused = migration.plan(Move.to(Phase.DUAL_WRITE, scope));
        List<Scope> batches = Migrator.batches(table, scope, percents);
        return running.start(
                JobStatus.Kind.MIGRATE,
                scope,
                options,
                context -> new Migrator(table, migration, gates, passes(context), context, operator).migrate(batches));
    }

    @Override
    public Job<RetirementReport> checkRetirement() {
        ResolvedScope rows = rows(Scope.all());
        return running.start(JobStatus.Kind.RETIREMENT, rows.scope(), options, context -> {
            // From now on the target's own columns and default TTL are all that there is.
            catalogs.refresh();
            return new Retirement(catalogs.table(), gates, scan(context)).check();
        });
    }

    @Override
    public List<Job<?>> jobs() {
        return running.list();
    }

    /** Stops the jobs, and waits for the pages under way. */
    public void close() {
        running.close(gates.settings().writeDeadline());
    }

    private PassRunner passes(JobContext context) {
        if (statement != null) {
            gates.stateLifetime(statement, operator);
        }
        return new PassRunner(catalogs, gates, running.feedback(), context, operator, dispatcher);
    }

    private LegacyScan scan(JobContext context) {
        running.feedback().watch(catalogs.home().latency());
        catalogs.refreshLegacy();
        return new LegacyScan(new CqlStores(catalogs), context);
    }

    private ResolvedScope rows(Scope scope) {
        if (catalogs.table().spec().legacyRetired()) {
            throw new InvalidRequestException(
                    catalogs.table().name(), "legacy is retired, so there is nothing to sync.");
        }
        return ResolvedScope.of(catalogs.table(), scope);
    }

    private ResolvedScope rowsFrom(Role source, Scope scope) {
        // A supplied legacy has no reverse sync, and the job's own report has the remedy for that case.
        Phase last = catalogs.table().spec().supplied() == null ? Phase.HANDOVER : Phase.READ_TARGET;
        return source == Role.LEGACY
                ? rowsIn(
                        EnumSet.range(Phase.DUAL_WRITE, last),
                        scope,
                        "DUAL_WRITE to READ_TARGET for which legacy has every write",
                        "Move rows in LEGACY first. Those that have been in TARGET need a reverse sync, in READ_TARGET.")
                : rowsIn(
                        EnumSet.of(Phase.READ_TARGET),
                        scope,
                        "READ_TARGET that have been in TARGET and not verified since",
                        "Roll rows in TARGET back to READ_TARGET first. For any others legacy has every write, so a "
                                + "rollback needs no sync, and repair restores the target.");
    }

    /** While a move is under way, the job itself finds out where the rows come to rest. */
    private ResolvedScope rowsIn(Set<Phase> wanted, Scope scope, String described, String remedy) {
        ResolvedScope rows = rows(scope);
        if (Collections.disjoint(RouteFilter.phases(gates.readRoutes(), rows), wanted)
                && !migration.status().moving()) {
            Set<Phase> phases = RouteFilter.phases(gates.readServedRoutes(), rows);
            throw new InvalidRequestException(
                    catalogs.table().name(),
                    "this job works on rows in %s, and those of %s are in %s. %s"
                            .formatted(described, scope, phases.isEmpty() ? Set.of(Phase.LEGACY) : phases, remedy));
        }
        return rows;
    }
}
