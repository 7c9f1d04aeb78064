package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.DatelineException;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.RouteGuard;
import org.jspecify.annotations.Nullable;

/** Ends a pass when its rows change source, or when its job no longer holds the gate. */
final class PassGuard implements RouteGuard {
    static final String CHANGED =
            "The routes of these rows changed while the job ran, or their verification was voided, as the audit log shows. Run it again.";

    private final SyncGates gates;
    private final SyncGates.Settled settled;
    private final PassKind kind;
    private final Routes planned;
    private final SyncGates.@Nullable CopyJob copyJob;
    private volatile Routes lastSeen;

    PassGuard(SyncGates gates, SyncGates.Settled settled, PassKind kind, SyncGates.@Nullable CopyJob copyJob) {
        this.gates = gates;
        this.settled = settled;
        this.kind = kind;
        this.planned = kind.covered(settled.routes(), settled.rows());
        this.copyJob = copyJob;
        this.lastSeen = settled.routes();
    }

    Routes planned() {
        return planned;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a snapshot is replaced only when the routes change
    public void check() {
        Routes current;
        try {
            current = gates.routes().current();
            if (copyJob != null) {
                copyJob.check();
            }
        } catch (DatelineException e) {
            throw new JobHaltedException(requireNonNull(e.getMessage()));
        }
        if (current != lastSeen) {
            if (!kind.covered(current, settled.rows()).equals(planned)) {
                throw new JobHaltedException(CHANGED);
            }
            lastSeen = current;
        }
    }

    @Override
    public void confirm() {
        check();
        if (!gates.isUnchanged(settled)) {
            throw new JobHaltedException(CHANGED);
        }
    }
}
