package io.dateline.internal.sync;

import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;

/** Has a job's units run by other processes. The job keeps the plan, the ledger and the verdict. */
public interface Dispatcher {
    /**
     * Blocks until the unit has ended. Called by as many threads as the job's parallelism.
     *
     * @throws JobHaltedException to end the job
     */
    UnitResult run(Assignment assignment, Unit unit);
}
