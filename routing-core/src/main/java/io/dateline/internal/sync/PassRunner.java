package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Lists;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.MissedWrite;
import io.dateline.migration.Hold;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The passes that one job makes over a table, each under the routes' rules. Every method blocks. */
final class PassRunner {
    private static final Logger LOG = LoggerFactory.getLogger(PassRunner.class);

    private static final String SPARED =
            "The target may lack rows that were never deleted: it was truncated or made again, or these rows were forced "
                    + "past the gate, as the audit log shows. So its rows were copied to legacy, and nothing was deleted "
                    + "there. Legacy now has all that either store had, and still has any row that was deleted in TARGET. "
                    + "To go on from legacy as it is, force a rollback of these rows to SHADOW_READ, and then repair the target.";

    private final Catalogs catalogs;
    private final SyncGates gates;
    private final SyncTable table;
    private final UnitSharing sharing;
    private final JobContext context;
    private final String by;

    private @Nullable MissedWrite latestMissed;
    private @Nullable String latestSchema;

    PassRunner(SyncTable table, JobContext context, UnitSharing sharing, String by) {
        this.table = table;
        this.catalogs = table.catalogs();
        this.gates = table.gates();
        this.context = context;
        this.sharing = sharing;
        this.by = by;
    }

    SyncReport backfill(ResolvedScope rows) {
        return holdingGate(rows, "backfill", job -> write(PassKind.BACKFILL, rows, job));
    }

    SyncReport backfillBatch(ResolvedScope rows) {
        return holdingGate(rows, "backfill", job -> write(PassKind.BATCH_BACKFILL, rows, job));
    }

    SyncReport repair(ResolvedScope rows) {
        return holdingGate(rows, "repair", job -> write(PassKind.REPAIR, rows, job));
    }

    /** It holds no gate: both stores acknowledge every delete of these rows, so none of its writes can undo one. */
    SyncReport repairAfterAlter(ResolvedScope rows) {
        return unlessHalted(() -> run(PassKind.REPAIR_AFTER_ALTER, awaitSettled(rows), null));
    }

    /** Writers that bypass Dateline outdate any comparison. A supplied legacy has no others, and its gate allows for it. */
    void beforeFollowing(ResolvedScope rows) {
        if (!catalogs.table().legacyKind().hasOwnWriters()) {
            gates.voidVerification(rows, by, "they are followed, for writers that bypass Dateline");
        }
    }

    SyncReport followOnce(ResolvedScope rows, SyncGates.CopyJob job) {
        return write(PassKind.FOLLOW, rows, job);
    }

    /** Reports the repair's counts with the verification's verdict. */
    SyncReport reverse(ResolvedScope rows) {
        SyncReport repair = holdingGate(rows, "reverse sync", job -> {
            SyncGates.Settled settled = awaitSettled(rows);
            return run(gates.targetHasEveryRow(rows) ? PassKind.REVERSE : PassKind.SALVAGE, settled, job);
        });
        if (repair.verdict() != Verdict.CLEAN && repair.verdict() != Verdict.COPIED) {
            return repair;
        }
        context.progress().beginNext();
        SyncReport verify = verify(rows);
        boolean spared = repair.verdict() == Verdict.COPIED && verify.verdict() == Verdict.DIFFERENT;
        return new SyncReport(
                verify.verdict(),
                repair.counts().plus(verify.counts()),
                verify.differences(),
                spared ? Lists.concat(verify.problems(), List.of(SPARED)) : verify.problems(),
                repair.units() + verify.units(),
                repair.resumedUnits() + verify.resumedUnits(),
                verify.gateOpened(),
                verify.warnings());
    }

    /** Compares even if the gate is not ready, and then says why the result does not count for it. */
    SyncReport verify(ResolvedScope rows) {
        return unlessHalted(() -> {
            SyncGates.Readiness readiness = awaitReadyToVerify(rows);
            if (readiness instanceof SyncGates.Held held) {
                SyncReport report = compare(awaitSettled(rows), PassKind.COMPARE);
                return amended(
                        report,
                        "This comparison cannot open the gate. " + held.hold().reason(),
                        false);
            }
            return verify((SyncGates.Settled) readiness);
        });
    }

    SyncReport verify(SyncGates.Settled ready) {
        gates.beginVerification(ready);
        SyncReport report = compare(ready, PassKind.VERIFY);
        if (report.verdict() != Verdict.CLEAN) {
            return report;
        }
        return gates.recordClean(ready, requireNonNull(latestSchema), by)
                ? amended(report, null, true)
                : halted(PassGuard.CHANGED);
    }

    SyncGates.Readiness awaitReadyToVerify(ResolvedScope rows) {
        return await(() -> gates.readyToVerify(rows));
    }

    /** The latest write that the copy still lacked at the end of the last pass. */
    Optional<MissedWrite> latestMissed() {
        return Optional.ofNullable(latestMissed);
    }

    /** How long one gate that passes by itself is waited for. */
    Duration patience() {
        return gates.settings()
                .grace()
                .multipliedBy(3)
                .plus(gates.settings().poll().multipliedBy(30))
                .plus(gates.timeToPassAnInstance());
    }

    /** Makes a copy job known, which holds the gate for its rows until it is {@linkplain #release released}. */
    SyncGates.CopyJob hold(ResolvedScope rows, String name) {
        return gates.beginCopy(rows, name + " of " + rows);
    }

    void release(SyncGates.CopyJob job) {
        try {
            job.close();
        } catch (StoreException e) {
            LOG.warn(
                    "Table {}: a job that has ended holds the gate until its entry expires",
                    catalogs.table().name(),
                    e);
        }
    }

    private SyncReport holdingGate(ResolvedScope rows, String name, Function<SyncGates.CopyJob, SyncReport> pass) {
        return unlessHalted(() -> {
            SyncGates.CopyJob job = hold(rows, name);
            try {
                SyncReport report = pass.apply(job);
                if (report.verdict() == Verdict.DIFFERENT) {
                    gates.voidVerification(
                            rows, by, "a " + name + " left " + report.counts().unresolved() + " rows that differ");
                }
                return report;
            } finally {
                release(job);
            }
        });
    }

    private SyncReport write(PassKind kind, ResolvedScope rows, SyncGates.CopyJob job) {
        return unlessHalted(() -> run(kind, awaitSettled(rows), job));
    }

    private SyncReport compare(SyncGates.Settled settled, PassKind kind) {
        SyncReport report = run(kind, settled, null);
        if (report.counts().found().keySet().stream().anyMatch(found -> found != Difference.Kind.UNSETTLED)) {
            gates.voidVerification(
                    settled.rows(), by, "a comparison found " + report.counts().unresolved() + " rows that differ");
        }
        return report;
    }

    private SyncReport run(PassKind kind, SyncGates.Settled settled, SyncGates.@Nullable CopyJob job) {
        PassGuard watch = new PassGuard(gates, settled, kind, job);
        if (watch.planned().equals(Routes.LEGACY)) {
            return halted(
                    "The rows are no longer in a phase that this job works on, or its source has lost them. The audit log shows which.");
        }
        context.progress().describe("Running %s of %s, table %s".formatted(kind, settled.rows(), table.name()));
        Pass pass = new Pass(table, context, sharing, kind, settled, watch);
        PassTotals totals = pass.run();
        latestSchema = pass.schema();
        latestMissed = totals.latestMissed();
        return totals.report().withWarnings(leftOut(settled));
    }

    /** A verdict on a scope must not seem to cover the rows that only one store has. */
    private static List<String> leftOut(SyncGates.Settled settled) {
        return RouteFilter.inOneStore(settled.routes(), settled.rows()).stream()
                .map(
                        "Some of these rows are in %s, where only one store takes their writes, so the job left them out."
                                ::formatted)
                .toList();
    }

    SyncGates.Settled awaitSettled(ResolvedScope rows) {
        SyncGates.Readiness readiness = await(() -> gates.settled(rows));
        if (readiness instanceof SyncGates.Held held) {
            throw new JobHaltedException("The job cannot begin. " + held.hold().reason());
        }
        return (SyncGates.Settled) readiness;
    }

    /** Asks until the answer is yes, or one gate has held for too long, or one holds that waiting does not open. */
    private SyncGates.Readiness await(Supplier<SyncGates.Readiness> question) {
        gates.review();
        Map<String, Deadline> deadlines = new HashMap<>();
        while (true) {
            SyncGates.Readiness readiness = question.get();
            if (!(readiness instanceof SyncGates.Held held)) {
                return readiness;
            }
            Hold.Gate gate = held.hold().gate();
            // Each instance that dies, and each grace period that follows, is a wait of its own.
            String wait = gate == Hold.Gate.SETTLING || gate == Hold.Gate.GRACE
                    ? held.hold().reason()
                    : gate.name();
            if (gate == Hold.Gate.PHASE
                    || gate == Hold.Gate.PARKED
                    || deadlines
                            .computeIfAbsent(wait, first -> Deadline.in(patience()))
                            .hasPassed()) {
                return held;
            }
            context.progress().describe("Waiting. " + held.hold().reason());
            context.throttle().sleep(gates.settings().poll());
        }
    }

    private static SyncReport unlessHalted(Supplier<SyncReport> pass) {
        try {
            return pass.get();
        } catch (JobHaltedException | StoreException e) {
            return halted(requireNonNull(e.getMessage()));
        }
    }

    private static SyncReport halted(String reason) {
        return new SyncReport(Verdict.INCOMPLETE, Counts.NONE, List.of(), List.of(reason), 0, 0, false, List.of());
    }

    private static SyncReport amended(SyncReport report, @Nullable String problem, boolean gateOpened) {
        return new SyncReport(
                report.verdict(),
                report.counts(),
                report.differences(),
                problem == null ? report.problems() : Lists.concat(report.problems(), List.of(problem)),
                report.units(),
                report.resumedUnits(),
                gateOpened,
                report.warnings());
    }
}
