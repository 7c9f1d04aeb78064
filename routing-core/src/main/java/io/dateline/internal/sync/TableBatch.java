package io.dateline.internal.sync;

import io.dateline.Phase;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.migration.Hold;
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
import java.util.EnumSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table's share of a batch of a migration: its copy, and the proof that opens its gate. Methods block. */
final class TableBatch {
    /** A write that failed half way can spoil a verification, so one repair may not be enough. */
    private static final int REPAIRS = 2;

    private final SyncTable source;
    private final Table table;
    private final SyncGates gates;
    private final PassRunner passes;
    private final ResolvedScope rows;
    private final Consumer<MigrateReport.Pass> done;

    TableBatch(SyncTable source, Scope scope, PassRunner passes, Consumer<MigrateReport.Pass> done) {
        this.source = source;
        this.table = source.table();
        this.gates = source.gates();
        this.passes = passes;
        this.rows = ResolvedScope.of(table, scope);
        this.done = done;
    }

    SyncTable source() {
        return source;
    }

    Scope scope() {
        return rows.scope();
    }

    Duration patience() {
        return passes.patience();
    }

    /** Copies the rows that are in DUAL_WRITE, if there are any. */
    void backfill() {
        if (phases().contains(Phase.DUAL_WRITE)) {
            SyncReport backfill = note(JobStatus.Kind.BACKFILL, passes.backfillBatch(rows));
            if (backfill.verdict() == Verdict.INCOMPLETE) {
                throw new JobHaltedException(String.join(" ", backfill.problems()));
            }
            if (backfill.verdict() == Verdict.DIFFERENT) {
                throw differing(backfill, "cannot be copied");
            }
        }
    }

    /** Whether a verification stands, after a look at the stores. */
    boolean isProven() {
        gates.review();
        return gates.isProven(rows);
    }

    private Set<Phase> phases() {
        return RouteFilter.phases(gates.routes().current(), rows);
    }

    /** Verifies, and repairs if need be. Gives false if a pass was voided while it ran. */
    boolean prove() {
        for (int repairs = 0; ; repairs++) {
            SyncGates.Readiness readiness = passes.awaitReadyToVerify(rows);
            if (readiness instanceof SyncGates.Held held) {
                throw new MoveHeldException(table.name(), rows + " cannot be verified", held.hold());
            }
            OptionalLong mirroredSince = gates.mirroredSince(rows);
            SyncReport verify = note(JobStatus.Kind.VERIFY, passes.verify((SyncGates.Settled) readiness));
            if (verify.gateOpened() || !verify.problems().isEmpty()) {
                return verify.gateOpened();
            }
            if (repairs > 0) {
                stopIfCopiesOutliveOriginals(verify);
            }
            stopIfBypassed(mirroredSince, repairs == 0 ? null : verify);
            if (repairs == REPAIRS) {
                throw differing(verify, "still differ after repair");
            }
            SyncReport repair = note(JobStatus.Kind.REPAIR, passes.repair(rows));
            if (!repair.problems().isEmpty()) {
                return false;
            }
            if (repair.verdict() != Verdict.CLEAN) {
                stopIfBypassed(mirroredSince, null);
                throw differing(repair, "cannot be repaired");
            }
        }
    }

    /**
     * Stops if only another writer can explain what the last pass found. Repairing would carry its writes this once, and
     * then leave the application on a target that no longer gets them.
     *
     * @param afterRepair the pass, if it is a verification that followed a clean repair
     */
    private void stopIfBypassed(OptionalLong mirroredSince, @Nullable SyncReport afterRepair) {
        Optional<String> evidence = passes.latestMissed()
                .filter(write -> write.writeTime() / 1000 > mirroredSince.orElse(Long.MAX_VALUE))
                .map(write ->
                        "Row %s was written at %s, when Dateline wrote to both stores, and the target lacks that write."
                                .formatted(write.key(), Instant.ofEpochMilli(write.writeTime() / 1000)))
                .or(() -> Optional.ofNullable(afterRepair)
                        .filter(verify -> verify.verdict() == Verdict.DIFFERENT)
                        .map(verify -> "Rows differ again after a clean repair." + first(verify)));
        // A supplied legacy is known to have writers of its own.
        if (evidence.isPresent() && !table.legacyKind().hasOwnWriters() && gates.accountsForEveryWrite()) {
            throw stopped("Another writer exists, which bypasses Dateline. " + evidence.get()
                    + " Run follow to carry its writes until you have stopped it or moved it onto Dateline. Then "
                    + "stop follow, and migrate again.");
        }
    }

    /** A stated duration is only an upper bound, so each original that expires sooner leaves its copy behind. */
    private void stopIfCopiesOutliveOriginals(SyncReport afterRepair) {
        Lifetime stated = gates.statedLifetime();
        Duration longest = stated.otherwise();
        Set<Difference.Kind> found = afterRepair.counts().found().keySet();
        if (longest != null
                && !longest.isZero()
                && !found.isEmpty()
                && EnumSet.of(Difference.Kind.EXTRA_ROW, Difference.Kind.EXTRA_CELL)
                        .containsAll(found)) {
            throw stopped(
                    ("The target has more than legacy again after a clean repair.%s Copies were given the stated lifetime, "
                                    + "'%s', and outlive the originals that expire sooner. Leave the rows in SHADOW_READ "
                                    + "for that long, and migrate again. If this happens even then, another program deletes "
                                    + "from legacy.")
                            .formatted(first(afterRepair), stated));
        }
    }

    /** Adds a pass to the report, and ends the job if it failed for another reason than that it was voided. */
    private SyncReport note(JobStatus.Kind kind, SyncReport report) {
        done.accept(new MigrateReport.Pass(table.name(), rows.toString(), kind, report));
        if (!report.problems().stream().allMatch(PassGuard.CHANGED::equals)) {
            throw new JobHaltedException(String.join(" ", report.problems()));
        }
        return report;
    }

    private MoveHeldException differing(SyncReport report, String what) {
        return stopped("%d rows %s.%s The last pass of the report lists their keys."
                .formatted(report.counts().unresolved(), what, first(report)));
    }

    private static String first(SyncReport report) {
        return report.differences().stream()
                .findFirst()
                .map(difference -> " The first is " + PassTotals.describe(difference) + ".")
                .orElse("");
    }

    private MoveHeldException stopped(String reason) {
        return new MoveHeldException(
                table.name(), "the migration of " + rows + " has stopped", new Hold(Hold.Gate.VERIFICATION, reason));
    }
}
