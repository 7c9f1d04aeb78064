package io.dateline.internal.sync;

import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.moves.Retirement;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.survey.LegacyScan;
import io.dateline.internal.sync.survey.RetirementCheck;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.migration.Hold;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Retires the legacy of all the job's tables. If any of them still needs its legacy, it retires none. Methods block. */
final class RetireJob {
    private static final PreflightReport.Found NO_ROWS = new PreflightReport.Found(0, List.of());
    private static final Route EVERYTHING = Route.of(Phase.TARGET, Route.BEGINNING);

    private final JobBody job;
    private final JobContext context;

    RetireJob(JobBody job) {
        this.job = job;
        this.context = job.context();
    }

    static RetirementReport check(SyncTable table, JobContext context) {
        // From now on the target's own columns and default TTL are all that there is.
        table.catalogs().refresh();
        List<String> lacking = new ArrayList<>(table.shared().unsupported());
        table.catalogs()
                .target()
                .pathStatus()
                .building()
                .forEach(path -> lacking.add("The target is still building the %s.".formatted(path)));
        return new RetirementCheck(table.table(), table.gates(), LegacyScan.of(table.catalogs(), context))
                .check(lacking);
    }

    Map<String, RetirementReport> retire() {
        List<SyncTable> current = job.tables().stream().filter(job::isCurrent).toList();
        List<SyncTable> undecided =
                current.stream().filter(table -> !retirement(table).isDecided()).toList();
        Map<String, RetirementReport> refusals = new LinkedHashMap<>();
        try {
            for (SyncTable table : undecided) {
                // A move may be under way, as when an earlier attempt had begun on the time before the cutover.
                job.passes(table).awaitSettled(ResolvedScope.ROUTED);
                RetirementReport report = check(table, context);
                if (!report.problems().isEmpty()) {
                    refusals.put(table.name(), report);
                }
            }
            if (refusals.isEmpty()) {
                moveEarlierRows(undecided);
                undecided.forEach(table -> retirement(table).prepare());
                undecided.forEach(this::awaitGate);
                undecided.forEach(
                        table -> retirement(table).decide(job.request().by()));
                current.forEach(this::awaitRecords);
            }
            return reports(refusals, "Another table of the group cannot be retired.");
        } catch (MoveHeldException | JobHaltedException | StoreException e) {
            return reports(refusals, String.valueOf(e.getMessage()));
        }
    }

    /**
     * Legacy had no row from before the cutover, but one may be written at any moment. So that time is migrated like any
     * other, which carries such a row across.
     */
    private void moveEarlierRows(List<SyncTable> tables) {
        Map<String, Scope> earlier = new LinkedHashMap<>();
        for (SyncTable table : tables) {
            table.gates()
                    .readServedRoutes()
                    .span(phase -> phase != Phase.TARGET)
                    .ifPresent(times -> earlier.put(
                            table.name(),
                            new Scope(
                                    100,
                                    List.of(),
                                    List.of(),
                                    Route.BEGINNING,
                                    times.to() == Long.MAX_VALUE ? null : Instant.ofEpochMilli(times.to()))));
        }
        if (!earlier.isEmpty()) {
            new Migrator(job).migrateEmpty(earlier, Phase.TARGET);
        }
    }

    private void awaitGate(SyncTable table) {
        Deadline deadline = Deadline.in(job.passes(table).patience());
        for (Optional<Hold> hold = retirement(table).hold();
                hold.isPresent();
                hold = retirement(table).hold()) {
            if (hold.get().gate() != Hold.Gate.SETTLING || deadline.hasPassed()) {
                throw new MoveHeldException(table.name(), "legacy cannot be retired", hold.get());
            }
            pause(table, "Waiting. " + hold.get().reason());
        }
        context.throttle().sleep(Duration.ZERO);
    }

    private void awaitRecords(SyncTable table) {
        while (!retirement(table).complete()) {
            pause(table, "Waiting for every instance to serve table %s without legacy".formatted(table.name()));
        }
    }

    private void pause(SyncTable table, String activity) {
        context.progress().describe(activity);
        context.throttle().sleep(table.gates().settings().poll().dividedBy(2));
    }

    /** A table whose retirement has been decided is retired, whatever happened afterwards. */
    private Map<String, RetirementReport> reports(Map<String, RetirementReport> refusals, String otherwise) {
        Map<String, RetirementReport> reports = new LinkedHashMap<>();
        for (SyncTable table : job.tables()) {
            boolean retired = !job.isCurrent(table) || retirement(table).isDecided();
            reports.put(
                    table.name(),
                    retired
                            ? new RetirementReport(List.of(), NO_ROWS, EVERYTHING, true)
                            : refusals.getOrDefault(
                                    table.name(), new RetirementReport(List.of(otherwise), NO_ROWS, null, false)));
        }
        return reports;
    }

    private static Retirement retirement(SyncTable table) {
        return new Retirement(table.shared());
    }
}
