package io.dateline;

import io.dateline.migration.GroupStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Tables that move as one. A move is recorded for all of them or refused for all, and none switches its reads or stops
 * writing to legacy until all have passed their gates. Thread-safe.
 *
 * <p>One scope serves every table. A table with no time takes its accounts whole, unless the scope has an end or the
 * move is of the cutover, which leaves such a table alone. Results are by table name.
 *
 * @see io.dateline.migration.Migration
 * @see io.dateline.sync.Sync
 */
public interface TableGroup {

    List<String> tables();

    /** The same tables, with other options for the jobs that it starts. */
    TableGroup with(SyncOptions options);

    /** The same tables, naming this operator in their audit logs. */
    TableGroup by(String operator);

    /** The same tables, {@linkplain io.dateline.sync.Sync#stating stating a lifetime} for each. */
    TableGroup stating(Lifetime lifetime);

    SyncOptions options();

    GroupStatus status();

    /** A dry run. Changes nothing. */
    Map<String, MovePlan> plan(Move move);

    /**
     * Records a move or a rollback, and returns.
     *
     * @throws io.dateline.migration.MoveHeldException if a gate refuses it for any table, in which case no row has moved
     */
    Map<String, MovePlan> move(Move move);

    /** Records a move or a rollback, and waits until it has ended for every table. */
    Map<String, MovePlan> move(Move move, Duration wait);

    Job<Map<String, PreflightReport>> preflight(Scope scope);

    /** Takes each batch to READ_TARGET in every table, before it begins the next. */
    Job<MigrateReport> migrate(Scope scope, int... percents);

    /** Like {@link #verify}, {@link #repair} and {@link #reverse}, it leaves out a table that has no rows to work on. */
    Job<Map<String, SyncReport>> backfill(Scope scope);

    Job<Map<String, SyncReport>> verify(Scope scope);

    Job<Map<String, SyncReport>> repair(Scope scope);

    Job<Map<String, SyncReport>> reverse(Scope scope);

    Job<Map<String, RetirementReport>> checkRetirement();

    /** Retires none of the tables unless all can be. */
    Job<Map<String, RetirementReport>> retire();

    /** The jobs on any of the tables, oldest first. */
    List<Job<?>> jobs();
}
