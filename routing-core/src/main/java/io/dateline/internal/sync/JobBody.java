package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Lists;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.job.Step;
import io.dateline.internal.sync.survey.LegacyScan;
import io.dateline.internal.sync.survey.Preflight;
import io.dateline.internal.sync.survey.TargetTrial;
import io.dateline.internal.sync.unit.Timing;
import io.dateline.sync.FollowReport;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.SyncReport;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The work of one job. It keeps no state of its own, so any instance can run it again from the start. */
public record JobBody(String id, JobRequest request, List<SyncTable> tables, JobContext context, UnitSharing sharing) {

    /** Gives the report, or for a group the reports by table. A migration has one report either way. Blocks. */
    public Object run() {
        Object report = work();
        return withWarnings(report, AccountSearch.inJob(tables, request.scope(), context));
    }

    private Object work() {
        return switch (request.kind()) {
            case PREFLIGHT -> preflight();
            case BACKFILL ->
                each(List.of("Copy"), (table, rows) -> passes(table).backfill(rows));
            case VERIFY ->
                each(List.of("Verify"), (table, rows) -> passes(table).verify(rows));
            case REPAIR ->
                each(List.of("Repair"), (table, rows) -> passes(table).repair(rows));
            case REPAIR_AFTER_ALTER ->
                each(List.of("Repair"), (table, rows) -> passes(table).repairAfterAlter(rows));
            case REVERSE ->
                each(
                        List.of("Copy back", "Verify"),
                        (table, rows) -> passes(table).reverse(rows));
            case FOLLOW ->
                each(List.of(), (table, rows) -> new FollowJob(passes(table), table.gates(), context).follow(rows));
            case RETIREMENT -> each(List.of("Check"), (table, rows) -> RetireJob.check(table, context));
            case RETIRE -> shaped(new RetireJob(this).retire());
            case MIGRATE ->
                new Migrator(this)
                        .migrate(
                                tables.stream()
                                        .collect(Collectors.toMap(
                                                SyncTable::name, table -> request.scopeOf(table.table()))),
                                request.percents());
        };
    }

    /** The class of a job's report, or of each table's. */
    public static Class<?> reportType(JobStatus.Kind kind) {
        return switch (kind) {
            case PREFLIGHT -> PreflightReport.class;
            case BACKFILL, VERIFY, REPAIR, REPAIR_AFTER_ALTER, REVERSE -> SyncReport.class;
            case FOLLOW -> FollowReport.class;
            case RETIREMENT, RETIRE -> RetirementReport.class;
            case MIGRATE -> MigrateReport.class;
        };
    }

    /** Whether the table is still in the migration that the job was started for. */
    boolean isCurrent(SyncTable table) {
        return !table.shared().stays()
                && table.catalogs().migration()
                        == request.migrations().get(request.tables().indexOf(table.name()));
    }

    PassRunner passes(SyncTable table) {
        if (!isCurrent(table)) {
            throw new InvalidRequestException(table.name(), "its legacy has been retired since the job began.");
        }
        // A job that is taken over must not put back a statement that has been replaced since.
        request.statement()
                .filter(any ->
                        !context.resumed() || table.gates().statedLifetime().equals(Lifetime.UNKNOWN))
                .ifPresent(lifetime -> table.gates().stateLifetime(lifetime, request.by()));
        return new PassRunner(table, context, sharing, request.by());
    }

    /** Every table's statements are tried before any table's rows are read. */
    private Object preflight() {
        Map<String, TargetTrial.Outcome> trials = TargetTrial.run(
                tables.stream()
                        .map(table -> new TargetTrial.Subject(
                                table.catalogs(),
                                lifetimeOf(table),
                                table.shared().uses()))
                        .toList(),
                id,
                context,
                tables.get(0).shared().plane().workers());
        return each(
                List.of("Examine"),
                (table, rows) -> new Preflight(
                                table.catalogs(),
                                rows,
                                LegacyScan.of(table.catalogs(), context),
                                lifetimeOf(table),
                                Timing.of(table.gates().settings()))
                        .run(
                                Lists.concat(
                                        table.shared().unroutable().against(false).stream()
                                                .toList(),
                                        table.shared().unsupported()),
                                requireNonNull(trials.get(table.name()))));
    }

    private Lifetime lifetimeOf(SyncTable table) {
        return request.statement().orElseGet(table.gates()::statedLifetime);
    }

    /** Takes the verbs of one table's steps, of which the work itself begins all but the first. */
    private Object each(List<String> verbs, BiFunction<SyncTable, ResolvedScope, Object> work) {
        Function<SyncTable, Stream<Step>> steps =
                table -> verbs.stream().map(verb -> Step.scanning(1, verb, table.name(), 100, 1, Duration.ZERO));
        context.progress().plan(tables.stream().flatMap(steps).toList());
        Map<String, Object> reports = new LinkedHashMap<>();
        for (SyncTable table : tables) {
            steps.apply(table).findFirst().ifPresent(context.progress()::begin);
            reports.put(
                    table.name(), work.apply(table, ResolvedScope.of(table.table(), request.scopeOf(table.table()))));
        }
        return shaped(reports);
    }

    private static Object withWarnings(Object report, List<String> warnings) {
        if (report instanceof Map<?, ?> byTable) {
            Map<Object, Object> reports = new LinkedHashMap<>(byTable);
            reports.replaceAll((table, own) -> withWarnings(own, warnings));
            return Collections.unmodifiableMap(reports);
        } else if (report instanceof SyncReport sync) {
            return sync.withWarnings(warnings);
        } else if (report instanceof MigrateReport migration) {
            return migration.withWarnings(warnings);
        }
        return report instanceof PreflightReport preflight ? preflight.withWarnings(warnings) : report;
    }

    private Object shaped(Map<String, ?> reports) {
        return request.group()
                ? Collections.unmodifiableMap(reports)
                : reports.values().iterator().next();
    }
}
