package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.model.Role;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.Attempts;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Task;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.internal.sync.unit.UnitRunner;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pass over a table: its units, wherever they run, and their ledger. It runs once, and blocks. */
final class Pass {
    private static final int FAILURES_PER_TABLE = 3;

    private final SyncTable table;
    private final Catalogs catalogs;
    private final SyncGates gates;
    private final JobContext context;
    private final UnitSharing sharing;
    private final PassKind kind;
    private final SyncGates.Settled settled;
    private final PassGuard watch;
    private final String schema;
    private final UnitRunner runner;
    private final Assignment assignment;
    private final PassTotals totals;
    private final @Nullable Ledger ledger;

    /** Reads the stores' schemas. */
    Pass(
            SyncTable table,
            JobContext context,
            UnitSharing sharing,
            PassKind kind,
            SyncGates.Settled settled,
            PassGuard watch) {
        this.table = table;
        this.catalogs = table.catalogs();
        this.gates = table.gates();
        this.context = context;
        this.sharing = sharing;
        this.kind = kind;
        this.settled = settled;
        this.watch = watch;
        catalogs.refresh();
        // Taken before the runner is made, so that the pass works on no older a schema than the one that it is named
        // after.
        this.schema = catalogs.loadedFingerprint();
        // Until every instance has seen a new default TTL, some give the target the old one.
        catalogs.defaultTtlChangedAt()
                .ifPresent(seen -> context.throttle()
                        .sleep(gates.settings().poll().multipliedBy(3).minusNanos(System.nanoTime() - seen)));
        if (kind.task() != Task.VERIFY) {
            context.throttle().sleep(gates.untilListsCanBeRewritten());
        }
        this.runner = UnitRunner.of(
                new CqlStores(catalogs),
                gates,
                watch.planned(),
                context.options().examples());
        this.assignment = Assignment.of(
                kind, kind.ledgerName(catalogs, schema, watch.planned()), settled, watch.planned(), context.options());
        this.totals = new PassTotals(kind.task(), runner.examples());
        this.ledger = kind.resumes() ? joinLedger() : null;
    }

    /** The fingerprint of the schema that it works on. */
    String schema() {
        return schema;
    }

    PassTotals run() {
        context.feedback().watch(catalogs.home().latency());
        context.feedback()
                .watch(catalogs.target().loaded().orElseThrow().store().latency());
        try {
            Set<Integer> proven = kind.task() == Task.COPY ? Set.of() : compareDigests();
            work(proven);
            if (kind.task() != Task.COPY) {
                watch.confirm();
            }
            if (!schema.equals(catalogs.schemaFingerprint())) {
                throw new JobHaltedException(
                        "The table's schema changed while the job ran, so its work does not count. Run it again.");
            }
        } catch (JobHaltedException | StoreException e) {
            totals.halted(requireNonNull(e.getMessage()));
        }
        if (ledger != null && totals.report().verdict() != Verdict.INCOMPLETE) {
            ledger.finish();
        }
        return totals;
    }

    /**
     * Scans each store once, and gives the groups of rows that are equal. It ends early with none if it would prove
     * little, or if a unit fails: the comparison that follows then meets the same failure, and reports it.
     */
    private Set<Integer> compareDigests() {
        // Legacy goes last, since a job that is started again must scan it again.
        List<Unit> units = plan(Task.DIGEST, Set.of()).stream()
                .sorted(Comparator.comparing(unit -> unit.scanned() == Role.LEGACY))
                .toList();

        DigestTotals sums = new DigestTotals();
        try {
            drain(units, sums.resume(units, recordedDigests(units)), unit -> sums.isWorthwhile(), sums::add);
        } finally {
            sums.addTo(totals);
        }
        return sums.equalGroups(units.size());
    }

    /** Between two jobs, an operator may have written to legacy or stopped another writer. Its old sums would hide that. */
    private Map<String, DigestTotals.Entry> recordedDigests(List<Unit> units) {
        Map<String, DigestTotals.Entry> recorded = new HashMap<>(ledger == null ? Map.of() : ledger.digests());
        if (!context.resumed()) {
            units.stream()
                    .filter(unit -> unit.scanned() == Role.LEGACY)
                    .map(Unit::id)
                    .forEach(recorded::remove);
        }
        return recorded;
    }

    private void work(Set<Integer> proven) {
        List<Unit> units = plan(kind.task(), proven);

        drain(
                units,
                totals.resume(units, ledger == null ? Map.of() : ledger.finished(proven)),
                // The table is down, and each of its other units would only wait for its own timeouts.
                unit -> totals.failuresBeside(unit) < FAILURES_PER_TABLE,
                totals::add);
    }

    private List<Unit> plan(Task task, Set<Integer> proven) {
        return runner.plan(task, kind.sources(), context.options().splits(), proven);
    }

    /** Runs those of the planned units that are left and still wanted, here or elsewhere. */
    private void drain(List<Unit> planned, List<Unit> toRun, Predicate<Unit> wanted, Consumer<UnitResult> onResult) {
        Queue<Unit> left = new ConcurrentLinkedQueue<>(toRun);
        context.progress().beginPass(toRun.size(), planned.size() - toRun.size());
        Consumer<UnitResult> ended = result -> {
            context.progress().add(result.counts());
            onResult.accept(result);
            if (ledger != null) {
                Attempts.persistently(context.throttle(), failed -> {
                    ledger.record(result);
                    return result;
                });
            }
        };
        try (UnitSharing.Session shared = sharing.begin(table, assignment, left, ended)) {
            do {
                context.drain(left, unit -> {
                    if (wanted.test(unit)) {
                        ended.accept(runUnit(unit));
                    }
                });
            } while (shared.awaitOutstanding());
        }
    }

    private UnitResult runUnit(Unit unit) {
        SyncWorker.Dispatcher elsewhere = table.dispatcher();
        if (elsewhere == null) {
            return runner.run(unit, context.throttle(), watch);
        }
        context.throttle().sleep(Duration.ZERO);
        watch.check();
        SyncWorker.Outcome outcome = elsewhere.dispatch(assignment, unit);
        if (outcome instanceof HaltedOutcome halted) {
            throw new JobHaltedException(halted.reason());
        }
        return (UnitResult) outcome;
    }

    /** A verification takes up no work that is older than it could itself count for, or that a read has disputed. */
    private Ledger joinLedger() {
        new ControlTables(catalogs.home()).createLedger(catalogs.table().spec());
        long now = gates.clock().millis();
        return new Ledger(catalogs.home(), assignment.pass(), settled.version(), now, run -> {
            SyncGates.Settled then = new SyncGates.Settled(settled.rows(), settled.routes(), run.routes());
            return kind.task() == Task.VERIFY
                    ? now - run.at() <= gates.settings().verificationAge().toMillis() && gates.isUndisputed(then)
                    : gates.isUnchanged(then);
        });
    }
}
