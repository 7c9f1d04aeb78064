package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.model.Lists;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.Attempts;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.MissedWrite;
import io.dateline.internal.sync.unit.Task;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.internal.sync.unit.UnitRunner;
import io.dateline.migration.Hold;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The passes that one job makes over a table, each under the routes' rules. Every method blocks. */
final class PassRunner {
    private static final Logger LOG = LoggerFactory.getLogger(PassRunner.class);
    private static final int FAILURES_PER_TABLE = 3;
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
        SyncReport verify = verify(rows);
        boolean spared = repair.verdict() == Verdict.COPIED && verify.verdict() == Verdict.DIFFERENT;
        return new SyncReport(
                verify.verdict(),
                repair.counts().plus(verify.counts()),
                verify.differences(),
                spared ? Lists.concat(verify.problems(), List.of(SPARED)) : verify.problems(),
                repair.units() + verify.units(),
                repair.resumedUnits() + verify.resumedUnits(),
                verify.gateOpened());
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
        String schema = catalogs.schemaFingerprint();
        gates.beginVerification(ready);
        SyncReport report = compare(ready, PassKind.VERIFY);
        if (report.verdict() != Verdict.CLEAN) {
            return report;
        }
        return gates.recordClean(ready, schema, by) ? amended(report, null, true) : halted(PassGuard.CHANGED);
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
        StoreClient legacy = catalogs.home();
        // In this order, so that the pass works on no older a schema than the one that it is named after.
        String schema = catalogs.schemaFingerprint();
        catalogs.refresh();
        // Until every instance has seen a new default TTL, some give the target the old one.
        catalogs.defaultTtlChangedAt()
                .ifPresent(seen -> context.throttle()
                        .sleep(gates.settings().poll().multipliedBy(3).minusNanos(System.nanoTime() - seen)));
        CqlStores stores = new CqlStores(catalogs);
        String pass = kind.ledgerName(catalogs, schema, watch.planned());
        context.feedback().watch(legacy.latency());
        context.feedback()
                .watch(catalogs.target().loaded().orElseThrow().store().latency());
        UnitRunner runner =
                UnitRunner.of(stores, gates, watch.planned(), context.options().examples());
        Ledger ledger = kind.resumes() ? ledger(kind, pass, settled) : null;
        Assignment assignment = Assignment.of(kind, pass, settled, watch.planned(), context.options());

        List<Unit> units =
                runner.plan(kind.task(), kind.sources(), context.options().splits());
        PassTotals outcome = new PassTotals(kind.task(), units.size(), runner.examples());
        Queue<Unit> left =
                new ConcurrentLinkedQueue<>(outcome.resume(units, ledger == null ? Map.of() : ledger.finished()));
        context.progress().beginPass(left.size(), units.size() - left.size());
        Consumer<UnitResult> ended = result -> {
            outcome.add(result);
            context.progress().add(result.counts());
            if (ledger != null) {
                Attempts.persistently(context.throttle(), failed -> record(ledger, result));
            }
        };
        try (UnitSharing.Session shared = sharing.begin(table, assignment, left, ended)) {
            do {
                context.drain(left, unit -> {
                    // The table is down, and each of its other units would only wait for its own timeouts.
                    if (outcome.failuresBeside(unit) < FAILURES_PER_TABLE) {
                        SyncWorker.Dispatcher dispatcher = table.dispatcher();
                        ended.accept(
                                dispatcher == null
                                        ? runner.run(unit, context.throttle(), watch)
                                        : dispatch(dispatcher, assignment, unit, watch));
                    }
                });
            } while (shared.awaitOutstanding());
            if (kind.task() != Task.COPY) {
                watch.confirm();
            }
            if (!schema.equals(catalogs.schemaFingerprint())) {
                throw new JobHaltedException(
                        "The table's schema changed while the job ran, so its work does not count. Run it again.");
            }
        } catch (JobHaltedException | StoreException e) {
            outcome.halted(requireNonNull(e.getMessage()));
        }
        SyncReport report = outcome.report();
        latestMissed = outcome.latestMissed();
        if (ledger != null && report.verdict() != Verdict.INCOMPLETE) {
            ledger.finish();
        }
        return report;
    }

    /** A verification takes up no work that is older than it could itself count for, or that a read has disputed. */
    private Ledger ledger(PassKind kind, String pass, SyncGates.Settled settled) {
        new ControlTables(catalogs.home()).createLedger(catalogs.table().spec());
        long now = gates.clock().millis();
        return new Ledger(catalogs.home(), pass, settled.version(), now, run -> {
            SyncGates.Settled then = new SyncGates.Settled(settled.rows(), settled.routes(), run.routes());
            return kind.task() == Task.VERIFY
                    ? now - run.at() <= gates.settings().verificationAge().toMillis() && gates.isUndisputed(then)
                    : gates.isUnchanged(then);
        });
    }

    private UnitResult dispatch(SyncWorker.Dispatcher elsewhere, Assignment assignment, Unit unit, PassGuard watch) {
        context.throttle().sleep(Duration.ZERO);
        watch.check();
        SyncWorker.Outcome outcome = elsewhere.dispatch(assignment, unit);
        if (outcome instanceof HaltedOutcome halted) {
            throw new JobHaltedException(halted.reason());
        }
        return (UnitResult) outcome;
    }

    private static UnitResult record(Ledger ledger, UnitResult result) {
        ledger.record(result);
        return result;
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
        return new SyncReport(Verdict.INCOMPLETE, Counts.NONE, List.of(), List.of(reason), 0, 0, false);
    }

    private static SyncReport amended(SyncReport report, @Nullable String problem, boolean gateOpened) {
        return new SyncReport(
                report.verdict(),
                report.counts(),
                report.differences(),
                problem == null ? report.problems() : Lists.concat(report.problems(), List.of(problem)),
                report.units(),
                report.resumedUnits(),
                gateOpened);
    }
}
