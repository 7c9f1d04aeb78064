package io.dateline.sync;

import io.dateline.InvalidRequestException;
import io.dateline.migration.Scope;
import java.util.List;
import java.util.Optional;

/**
 * Copies and compares the rows of one table, while the application runs. Each method starts a job and returns at once.
 * A job belongs to all of the application's instances: any of them can follow and steer it, they share its work, and
 * another takes it over if the one that runs it ends. Thread-safe.
 *
 * <p>A job works on the rows of its scope that are kept in both stores, from DUAL_WRITE to READ_TARGET, and its source
 * is the store known to hold every write: legacy, unless they have been in TARGET. Only {@link #reverse} ever writes to
 * legacy. A job that was interrupted, in any process, carries on from its ledger when it is started again with the same scope.
 *
 * <p>Every method that starts a job throws {@link InvalidRequestException} if the scope is malformed or has no rows
 * that the job could work on, or if this process has started the same job already. If another has, the call gives that
 * job.
 */
public interface Sync {

    /** The same table and jobs, with other options for the jobs that it starts. */
    Sync with(SyncOptions options);

    /** The same table and jobs, naming this operator in the audit log. */
    Sync by(String operator);

    /**
     * The same table and jobs, stating the lifetime of the keys and elements for which a store cannot tell it. The first
     * job that is started, other than a preflight, records the statement in the audit log. It then holds for the whole
     * table in every process, until another is made, which voids the table's verification.
     */
    Sync stating(Lifetime lifetime);

    SyncOptions options();

    /**
     * Tries the migration's statements on the target, reads legacy, and reports what a migration of the scope would
     * meet. It creates only scratch tables in the target, and removes them.
     */
    Job<PreflightReport> preflight(Scope scope);

    /** Copies legacy's rows to the target, each cell with its write time and remaining TTL. */
    Job<SyncReport> backfill(Scope scope);

    /**
     * Compares the stores in both directions. It first waits for the gate's other conditions, and if they are met, a
     * clean verdict opens the gate. A difference shuts it.
     */
    Job<SyncReport> verify(Scope scope);

    /** Makes the target equal to legacy, writing only what differs. */
    Job<SyncReport> repair(Scope scope);

    /**
     * Makes legacy equal to the target for rows that are back in READ_TARGET from TARGET, and then verifies. They need
     * this before they can roll back further. It deletes from legacy what the target lacks, unless the target may have
     * lost rows.
     */
    Job<SyncReport> reverse(Scope scope);

    /** Repairs pass after pass until it is stopped, for writers that bypass Dateline. It holds the gate meanwhile. */
    Job<FollowReport> follow(Scope scope);

    /**
     * Takes rows to READ_TARGET through every step and gate: DUAL_WRITE, backfill, SHADOW_READ, verification, repair if
     * need be, and HANDOVER. It stops where a gate holds or it finds that another writer exists, and carries on from there when it is called again.
     *
     * @param percents rising shares of the scope's accounts, such as 1, 10 and 100, each finished before the next
     *     begins. The last must be 100. With none, all are moved at once
     */
    Job<MigrateReport> migrate(Scope scope, int... percents);

    /** Finds out whether anything is still served from legacy. Changes nothing. */
    Job<RetirementReport> checkRetirement();

    /**
     * Retires legacy, unless {@link #checkRetirement} would find a problem. Both stores record it. From then on the target
     * has every row and holds the routes, and there is no rollback.
     */
    Job<RetirementReport> retire();

    /** The table's running jobs and its latest finished ones, on any instance, oldest first. Blocks. */
    List<Job<?>> jobs();

    /** Those of the {@link #jobs} that this process runs or ran. Does not block, so metrics may ask often. */
    List<Job<?>> ownJobs();

    default Optional<Job<?>> job(String id) {
        return jobs().stream().filter(job -> job.id().equals(id.strip())).findFirst();
    }
}
