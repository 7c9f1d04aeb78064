package io.dateline.spi;

import io.dateline.Store;
import io.dateline.internal.engine.StandaloneTable;
import io.dateline.internal.sync.HaltedOutcome;
import io.dateline.sync.Sync;
import java.io.Serializable;
import java.time.ZoneId;

/**
 * A table as seen by a process that only syncs it, from the definition that the application has stored. It serves no
 * requests, so no step waits for it. One worker drives a job, and others run its units. Methods block.
 */
public interface SyncWorker extends AutoCloseable {

    /**
     * Takes the table's name as typed, and looks for its account function in the context class loader.
     *
     * @throws io.dateline.ConfigurationException if legacy has no definition of the table
     */
    static SyncWorker open(Store legacy, Store target, String table) {
        return new StandaloneTable(legacy, target, table);
    }

    /** Where the table's days begin. */
    ZoneId zone();

    /** The table's jobs. They keep the plan, the ledger and the verdict in this process, and send each unit elsewhere. */
    Sync sync(Dispatcher dispatcher);

    /** Runs a unit of another worker's job. Running one twice is harmless. A store's failure is part of the outcome. */
    Outcome run(Pass pass, Unit unit);

    @Override
    void close();

    /** Has a unit {@linkplain #run run} by another worker. It is called by as many threads as the job's parallelism. */
    interface Dispatcher {
        Outcome dispatch(Pass pass, Unit unit);
    }

    /** What all the units of one pass have in common. It may be large, so send it to each worker once. */
    interface Pass extends Serializable {
        /** Such as {@code backfill}. */
        String name();
    }

    /** A token range of one physical table. */
    interface Unit extends Serializable {
        String id();

        /** The outcome if it could not be run. The job goes on with the others, and ends incomplete. */
        Outcome failed(String reason);
    }

    /** How a unit ended. Only {@link #run}, {@link Unit#failed} and {@link #haltJob} make one. */
    interface Outcome extends Serializable {}

    /** An outcome that ends the whole job. */
    static Outcome haltJob(String reason) {
        return new HaltedOutcome(reason);
    }
}
