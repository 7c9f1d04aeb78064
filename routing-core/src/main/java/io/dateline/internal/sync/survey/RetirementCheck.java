package io.dateline.internal.sync.survey;

import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.sync.RetirementReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Finds out whether the target alone would serve every row that the present routes do. */
public record RetirementCheck(Table table, SyncGates gates, LegacyScan scan) {

    /** Takes the problems that are known without reading a row. */
    public RetirementReport check(List<String> known) {
        KeyExamples served = new KeyExamples(scan.context().options().examples());
        SyncGates.Readiness readiness = gates.settled(ResolvedScope.ROUTED);
        if (readiness instanceof SyncGates.Held held) {
            return new RetirementReport(List.of(held.hold().reason()), served.found(), null, false);
        }
        SyncGates.Settled settled = (SyncGates.Settled) readiness;
        Routes routes = gates.readServedRoutes();
        long cutover =
                routes.span(phase -> phase == Phase.TARGET).map(TimeRange::from).orElse(Long.MIN_VALUE);
        // The time before the cutover may be in any other phase, since a retirement that was stopped leaves it so.
        List<String> problems = routes.distinct().stream()
                .filter(timeline -> timeline.during(TimeRange.since(cutover)).stream()
                        .anyMatch(segment -> segment.phase() != Phase.TARGET))
                .map(timeline -> "Some accounts are routed %s. Move every account to TARGET, from one cutover."
                        .formatted(timeline))
                .collect(Collectors.toCollection(ArrayList::new));
        problems.addAll(known);
        Routes unverified = gates.readUnverifiedInTarget();
        KeyExamples unproven = new KeyExamples(1);
        if (problems.isEmpty() && (cutover != Long.MIN_VALUE || !unverified.equals(Routes.LEGACY))) {
            scan.run(
                            "Reading legacy",
                            RowSource.Detail.KEYS,
                            () -> page -> page.forEach(row -> {
                                if (table.timeOf(row.key()) < cutover) {
                                    served.add(() -> table.describe(row.key()));
                                } else if (unverified.phaseOf(table, row.key()) == Phase.TARGET) {
                                    unproven.add(() -> table.describe(row.key()));
                                }
                            }))
                    .forEach(problems::add);
        }
        if (unproven.found().rows() > 0) {
            problems.add(
                    ("Legacy has %d rows, such as %s, that were forced into TARGET with no verification, so the target may lack them. "
                                    + "Roll them back to READ_TARGET, and run reverse, which deletes nothing from legacy and says how to go on.")
                            .formatted(
                                    unproven.found().rows(),
                                    unproven.found().examples().get(0)));
        }
        if (served.found().rows() > 0) {
            boolean begun = routes.span(phase -> phase != Phase.LEGACY && phase != Phase.TARGET)
                    .isPresent();
            problems.add("%d rows dated before the cutover, %s, %s"
                    .formatted(
                            served.found().rows(),
                            Instant.ofEpochMilli(cutover),
                            begun
                                    ? "have not reached TARGET. Migrate them from the beginning, and move them there."
                                    : "are only in legacy. Migrate them, or let them expire."));
        }
        if (!gates.isUnchanged(settled)) {
            problems.add("The routes changed meanwhile. Check again.");
        }
        Route route = Route.of(Phase.TARGET, Instant.ofEpochMilli(cutover));
        return new RetirementReport(problems, served.found(), problems.isEmpty() ? route : null, false);
    }
}
