package io.dateline.internal.sync;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.moves.Mover;
import io.dateline.internal.control.moves.SpotCheck;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.JobStatus;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table as its jobs see it.
 *
 * @param dispatcher what runs its units, in a process that only drives jobs
 */
public record SyncTable(TableControl control, SyncWorker.@Nullable Dispatcher dispatcher) {

    public SharedState shared() {
        return control.shared();
    }

    public Catalogs catalogs() {
        return shared().catalogs();
    }

    public SyncGates gates() {
        return control.syncGates();
    }

    public String name() {
        return table().name();
    }

    Table table() {
        return catalogs().table();
    }

    /** For a job that has only just compared every row, and so needs no sample. */
    Mover mover() {
        return control.mover(SpotCheck.NONE);
    }

    /** For an operator. */
    Mover samplingMover() {
        return control.mover(new Sampler(catalogs(), gates()));
    }

    /** Refuses a job that has no rows to work on here. Blocks. */
    void check(JobStatus.Kind kind, Scope scope) {
        ResolvedScope rows = ResolvedScope.of(table(), scope);
        if (shared().stays() && kind != JobStatus.Kind.RETIRE) {
            throw new InvalidRequestException(
                    name(), "legacy is retired, so there is nothing to sync. Its status says how to migrate it again.");
        }
        switch (kind) {
            case BACKFILL, REPAIR, FOLLOW -> {
                // A supplied legacy has no reverse sync, and the job's own report has the remedy for that case.
                Phase last = table().legacyKind().hasOwnWriters() ? Phase.READ_TARGET : Phase.HANDOVER;
                checkPhases(
                        rows,
                        EnumSet.range(Phase.DUAL_WRITE, last),
                        "DUAL_WRITE to READ_TARGET for which legacy has every write",
                        "Move rows in LEGACY first. Those that have been in TARGET need a reverse sync, in READ_TARGET.");
            }
            case VERIFY ->
                checkPhases(
                        rows,
                        EnumSet.range(Phase.DUAL_WRITE, Phase.READ_TARGET),
                        "DUAL_WRITE to READ_TARGET",
                        "Move them first.");
            case REVERSE -> checkReverse(rows);
            case MIGRATE -> checkMigrate(rows);
            case PREFLIGHT, RETIREMENT, RETIRE, REPAIR_AFTER_ALTER -> {}
        }
    }

    private void checkReverse(ResolvedScope rows) {
        if (table().legacyKind().hasOwnWriters()) {
            throw new InvalidRequestException(name(), "its legacy is supplied as code, and cannot be written to.");
        }
        // Legacy may just have lost its rows, which makes the target their source.
        gates().review();
        checkPhases(
                rows,
                EnumSet.of(Phase.READ_TARGET),
                "READ_TARGET that have been in TARGET and not verified since",
                "Roll rows in TARGET back to READ_TARGET first. For any others legacy has every write, so a "
                        + "rollback needs no sync, and repair restores the target.");
    }

    private void checkMigrate(ResolvedScope rows) {
        if (RouteFilter.phases(gates().routes().current(), rows).isEmpty()) {
            throw new InvalidRequestException(
                    name(), "a migration needs a cutover: the date from which rows move, such as 2026-03-01.");
        }
        var unused = mover().rehearse(Move.to(Phase.DUAL_WRITE, rows.scope()), false);
    }

    /** While a move is under way, the job itself finds out where the rows come to rest. */
    private void checkPhases(ResolvedScope rows, Set<Phase> wanted, String described, String remedy) {
        if (Collections.disjoint(RouteFilter.phases(gates().readRoutes(), rows), wanted)
                && !shared().records().read().map().any(Stage::moves)) {
            Set<Phase> phases = RouteFilter.phases(gates().readServedRoutes(), rows);
            throw new InvalidRequestException(
                    name(),
                    "this job works on rows in %s, and those of %s are in %s. %s"
                            .formatted(
                                    described,
                                    rows.scope(),
                                    phases.isEmpty()
                                            ? Phase.LEGACY
                                            : phases.stream().map(Phase::name).collect(Collectors.joining(" and ")),
                                    remedy));
        }
    }
}
