package io.dateline.internal.sync.unit;

import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.WantedPartitions;
import io.dateline.sync.Lifetime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that it takes to plan units and run them.
 *
 * @param routes the routes of the rows to work on; every other row is shown as in LEGACY
 * @param stated gives what the operator has stated of lifetimes
 * @param examples the most differences that a result lists
 */
public record UnitRunner(
        Table table, Stores stores, Routes routes, Timing timing, Supplier<Lifetime> stated, int examples) {
    private static final Logger LOG = LoggerFactory.getLogger(UnitRunner.class);

    public static UnitRunner of(CqlStores stores, SyncGates gates, Routes routes, int examples) {
        return new UnitRunner(
                stores.table(), stores, routes, Timing.of(gates.settings()), gates::statedLifetime, examples);
    }

    /** The two ends of a sync. Each call gives a new object, over the tables as they are now. */
    public interface Stores {
        RowSource source(Role role, Task task);

        Destination destination(Role role);

        /** The tables of a store that is CQL, as last read. Asking for no time never reloads the catalog. */
        default Side side(Role role) {
            return side(role, new TimeRange(0, 0));
        }

        /** As {@link #side(Role)}, with any table that another instance has just created for rows of these times. */
        Side side(Role role, TimeRange times);

        /** The row time below which retention has dropped the target's rows, which are not synced. */
        long floor();
    }

    /** The units of a pass over the rows whose primary is one of these stores, but for those in some groups of {@link Digests}. */
    public List<Unit> plan(Task task, Set<Role> sources, int splits, Set<Integer> proven) {
        List<Unit> units = new ArrayList<>();
        for (Role source : new TreeSet<>(sources)) {
            routes.span(phase -> isSyncedFrom(source, phase)).ifPresent(span -> {
                TimeRange times = span.intersect(TimeRange.since(stores.floor()));
                for (Role scanned : task == Task.COPY ? List.of(source) : List.of(source, source.other())) {
                    RowSource rows = scanned == source
                            ? stores.source(source, task)
                            : stores.destination(scanned).rows();
                    narrowed(rows, source).parts(times, splits).stream()
                            .filter(part -> proven.isEmpty()
                                    || !Digests.areAllIn(
                                            table, rows.periodOf(part).intersect(times), proven))
                            .forEach(part -> units.add(new Unit(task, source, scanned, part, proven)));
                }
            });
        }
        return units;
    }

    /** Lets a scan of either store pass over the accounts that have no rows with this source. */
    RowSource narrowed(RowSource rows, Role source) {
        return WantedPartitions.of(table, routes, phase -> isSyncedFrom(source, phase))
                .map(rows::narrowedTo)
                .orElse(rows);
    }

    /**
     * Runs a unit to its end. A failure is part of the result.
     *
     * @throws JobHaltedException if the pace or the watch ends the job
     */
    public UnitResult run(Unit unit, Pace pace, RouteGuard watch) {
        Tally tally = new Tally(table, examples);
        try {
            new UnitRun(this, unit, pace, watch, tally).run();
            return tally.result(unit, null);
        } catch (OutdatedTablesException e) {
            return run(unit, pace, watch);
        } catch (JobHaltedException halt) {
            throw halt;
        } catch (RuntimeException e) {
            LOG.warn("Table {}: unit {} of a sync failed", table.name(), unit.id(), e);
            String reason = e instanceof DatelineException ? e.getMessage() : e.toString();
            return tally.result(unit, unit.describe(String.valueOf(reason)));
        }
    }

    /** Whether rows in this phase are kept in both stores, with this one as their primary. */
    public static boolean isSyncedFrom(Role source, Phase phase) {
        return phase != Phase.LEGACY && phase != Phase.TARGET && Role.primaryIn(phase) == source;
    }
}
