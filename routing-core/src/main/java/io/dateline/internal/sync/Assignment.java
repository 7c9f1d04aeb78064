package io.dateline.internal.sync;

import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.internal.sync.unit.Task;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.internal.sync.unit.UnitRunner;
import io.dateline.migration.Scope;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.SyncOptions;

/**
 * A pass, as told to a process that runs some of its units.
 *
 * @param pass its name in the ledger, which covers the target, the schema and the routes that it was planned with
 * @param routesVersion at which the rows were found settled
 * @param byAccount whether it treats some accounts differently from others
 */
public record Assignment(
        PassKind kind, String pass, Scope scope, long routesVersion, boolean byAccount, SyncOptions options)
        implements SyncWorker.Pass {

    public Assignment with(SyncOptions other) {
        return new Assignment(kind, pass, scope, routesVersion, byAccount, other);
    }

    @Override
    public String name() {
        return kind.toString();
    }

    static Assignment of(PassKind kind, String pass, SyncGates.Settled settled, Routes planned, SyncOptions options) {
        return new Assignment(
                kind,
                pass,
                settled.rows().scope(),
                settled.version(),
                planned.distinct().size() > 1,
                options);
    }

    /**
     * Runs a unit here. One that writes holds the gate itself, since it may outlive the job that sent it.
     *
     * @param gates whose routes were read after the unit was sent
     * @throws JobHaltedException if this process would not have planned the same pass
     */
    public UnitResult run(Unit unit, Catalogs catalogs, SyncGates gates, Pace pace) {
        ResolvedScope rows = ResolvedScope.of(catalogs.table(), scope);
        try (SyncGates.CopyJob job = unit.task() == Task.VERIFY || unit.task() == Task.DIGEST
                ? null
                : gates.beginCopy(rows, "a unit of the " + kind + " of " + rows)) {
            PassGuard watch = new PassGuard(
                    gates, new SyncGates.Settled(rows, gates.routes().current(), routesVersion), kind, job);
            if (!pass.equals(kind.ledgerName(catalogs, catalogs.schemaFingerprint(), watch.planned()))) {
                throw new JobHaltedException(
                        "The routes or the schema of these rows changed while the job ran. Run it again.");
            }
            return UnitRunner.of(new CqlStores(catalogs), gates, watch.planned(), options.examples())
                    .run(unit, pace, watch);
        }
    }
}
