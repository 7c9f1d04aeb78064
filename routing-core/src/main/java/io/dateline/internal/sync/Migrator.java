package io.dateline.internal.sync;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.Difference;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes batches of rows to READ_TARGET. It keeps no state: the routes and the ledger say what is left to do. */
final class Migrator {
    /** A write that failed half way can spoil a verification, so one repair may not be enough. */
    private static final int REPAIRS = 2;

    /** An eviction or a sampled read can void a verification before the move has used it. */
    private static final int ATTEMPTS = 3;

    private final Table table;
    private final Migration migration;
    private final SyncGates gates;
    private final PassRunner passes;
    private final JobContext context;
    private final String by;
    private final List<MigrateReport.Pass> done = new ArrayList<>();

    Migrator(Table table, Migration migration, SyncGates gates, PassRunner passes, JobContext context, String by) {
        this.table = table;
        this.migration = migration;
        this.gates = gates;
        this.passes = passes;
        this.context = context;
        this.by = by;
    }

    /** Each share of a scope's accounts, leaving out those that are empty. */
    static List<Scope> batches(Table table, Scope scope, int[] percents) {
        List<Scope> batches = new ArrayList<>();
        int previous = 0;
        for (int percent : percents.length == 0 ? new int[] {100} : percents) {
            if (percent <= previous || percent > 100) {
                throw new InvalidRequestException(
                        table.name(),
                        "batches are rising percentages from 1 to 100, such as 1, 10, 100, not %s."
                                .formatted(Arrays.toString(percents)));
            }
            previous = percent;
            int cohorts = (scope.percent() * percent + 99) / 100;
            List<String> accounts = scope.accounts().stream()
                    .filter(account -> Routes.cohortOf(table.accounts().parse(account)) < percent)
                    .toList();
            if (cohorts > 0 || !accounts.isEmpty()) {
                batches.add(new Scope(cohorts, accounts, scope.except(), scope.from(), scope.to()));
            }
        }
        return batches;
    }

    MigrateReport migrate(List<Scope> batches) {
        try {
            batches.forEach(batch -> migrate(ResolvedScope.of(table, batch)));
            return new MigrateReport(true, List.copyOf(done), null, null);
        } catch (MoveHeldException e) {
            return new MigrateReport(
                    false, List.copyOf(done), e.getMessage(), e.hold().gate());
        } catch (JobHaltedException | StoreException e) {
            return new MigrateReport(false, List.copyOf(done), e.getMessage(), null);
        }
    }

    private void migrate(ResolvedScope rows) {
        move(Phase.DUAL_WRITE, rows);
        if (phases(rows).contains(Phase.DUAL_WRITE)) {
            SyncReport backfill = note(rows, JobStatus.Kind.BACKFILL, passes.backfillBatch(rows));
            if (backfill.verdict() == Verdict.INCOMPLETE) {
                throw new JobHaltedException(String.join(" ", backfill.problems()));
            }
            if (backfill.verdict() == Verdict.DIFFERENT) {
                throw differing(rows, backfill, "cannot be copied");
            }
            move(Phase.SHADOW_READ, rows);
        }
        for (int attempt = 1; ; attempt++) {
            gates.review();
            boolean needsProof = phases(rows).contains(Phase.SHADOW_READ) || !gates.isProven(rows);
            if (needsProof && !prove(rows)) {
                if (attempt == ATTEMPTS) {
                    throw new JobHaltedException(PassGuard.CHANGED);
                }
                continue;
            }
            try {
                move(Phase.READ_TARGET, rows);
                return;
            } catch (MoveHeldException e) {
                if (attempt == ATTEMPTS || !e.hold().gate().yieldsToForce() || gates.isProven(rows)) {
                    throw e;
                }
            }
        }
    }

    /** Verifies, and repairs if need be. Gives false if a pass was voided while it ran. */
    private boolean prove(ResolvedScope rows) {
        for (int repairs = 0; ; repairs++) {
            SyncGates.Readiness readiness = passes.awaitReadyToVerify(rows);
            if (readiness instanceof SyncGates.Held held) {
                throw new MoveHeldException(table.name(), rows + " cannot be verified", held.hold());
            }
            OptionalLong mirroredSince = gates.mirroredSince(rows);
            SyncReport verify = note(rows, JobStatus.Kind.VERIFY, passes.verify((SyncGates.Settled) readiness));
            if (verify.gateOpened() || !verify.problems().isEmpty()) {
                return verify.gateOpened();
            }
            if (repairs > 0) {
                stopIfCopiesOutliveOriginals(rows, verify);
            }
            stopIfBypassed(rows, mirroredSince, repairs == 0 ? null : verify);
            if (repairs == REPAIRS) {
                throw differing(rows, verify, "still differ after repair");
            }
            SyncReport repair = note(rows, JobStatus.Kind.REPAIR, passes.repair(rows));
            if (!repair.problems().isEmpty()) {
                return false;
            }
            if (repair.verdict() != Verdict.CLEAN) {
                stopIfBypassed(rows, mirroredSince, null);
                throw differing(rows, repair, "cannot be repaired");
            }
        }
    }

    /**
     * Stops if only another writer can explain what the last pass found. Repairing would carry its writes this once, and
     * then leave the application on a target that no longer gets them.
     *
     * @param afterRepair the pass, if it is a verification that followed a clean repair
     */
    private void stopIfBypassed(ResolvedScope rows, OptionalLong mirroredSince, @Nullable SyncReport afterRepair) {
        Optional<String> evidence = passes.latestMissed()
                .filter(write -> write.writeTime() / 1000 > mirroredSince.orElse(Long.MAX_VALUE))
                .map(write ->
                        "Row %s was written at %s, when Dateline wrote to both stores, and the target lacks that write."
                                .formatted(write.key(), Instant.ofEpochMilli(write.writeTime() / 1000)))
                .or(() -> Optional.ofNullable(afterRepair)
                        .filter(verify -> verify.verdict() == Verdict.DIFFERENT)
                        .map(verify -> "Rows differ again after a clean repair." + first(verify)));
        // A supplied legacy is known to have writers of its own.
        if (evidence.isPresent() && table.spec().supplied() == null && gates.accountsForEveryWrite()) {
            throw stopped(
                    rows,
                    "Another writer exists, which bypasses Dateline. " + evidence.get()
                            + " Run follow to carry its writes until you have stopped it or moved it onto Dateline. Then "
                            + "stop follow, and migrate again.");
        }
    }

    /** A stated duration is only an upper bound, so each original that expires sooner leaves its copy behind. */
    private void stopIfCopiesOutliveOriginals(ResolvedScope rows, SyncReport afterRepair) {
        Lifetime stated = gates.statedLifetime();
        Duration longest = stated.otherwise();
        Set<Difference.Kind> found = afterRepair.counts().found().keySet();
        if (longest != null
                && !longest.isZero()
                && !found.isEmpty()
                && EnumSet.of(Difference.Kind.EXTRA_ROW, Difference.Kind.EXTRA_CELL)
                        .containsAll(found)) {
            throw stopped(
                    rows,
                    ("The target has more than legacy again after a clean repair.%s Copies were given the stated lifetime, "
                                    + "'%s', and outlive the originals that expire sooner. Leave the rows in SHADOW_READ "
                                    + "for that long, and migrate again. If this happens even then, another program deletes "
                                    + "from legacy.")
                            .formatted(first(afterRepair), stated));
        }
    }

    private void move(Phase phase, ResolvedScope rows) {
        context.throttle().sleep(Duration.ZERO);
        context.progress().describe("Moving " + rows + " to " + phase);
        context.stoppably(() -> migration.move(Move.to(phase, rows.scope()).by(by), passes.patience()));
    }

    private Set<Phase> phases(ResolvedScope rows) {
        return RouteFilter.phases(gates.routes().current(), rows);
    }

    /** Adds a pass to the report, and ends the job if it failed for another reason than that it was voided. */
    private SyncReport note(ResolvedScope rows, JobStatus.Kind kind, SyncReport report) {
        done.add(new MigrateReport.Pass(rows.toString(), kind, report));
        if (!report.problems().stream().allMatch(PassGuard.CHANGED::equals)) {
            throw new JobHaltedException(String.join(" ", report.problems()));
        }
        return report;
    }

    private MoveHeldException differing(ResolvedScope rows, SyncReport report, String what) {
        return stopped(
                rows,
                "%d rows %s.%s The last pass of the report lists their keys."
                        .formatted(report.counts().unresolved(), what, first(report)));
    }

    private static String first(SyncReport report) {
        return report.differences().stream()
                .findFirst()
                .map(difference -> " The first is " + PassTotals.describe(difference) + ".")
                .orElse("");
    }

    private MoveHeldException stopped(ResolvedScope rows, String reason) {
        return new MoveHeldException(
                table.name(), "the migration of " + rows + " has stopped", new Hold(Hold.Gate.VERIFICATION, reason));
    }
}
