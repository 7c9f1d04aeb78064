package io.dateline.internal.sync.unit;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.Schema;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.mirror.Mark;
import io.dateline.internal.mirror.Mender;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Remainder;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.sync.rows.PageSize;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Outcome;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Difference;
import io.dateline.sync.Lifetime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Mends single rows with the same comparison and repair as a job's, outside any job. */
public record RowMender(Catalogs catalogs, SyncGates gates) implements Mender {
    private static final int ROWS_AT_ONCE = 500;

    /** Enough to repair a row and read it back, unless its copy has a cell that is too new to override yet. */
    private static final Duration BRIEF = Duration.ofMillis(400);

    @Override
    public Remainder mend(List<Mark> marks) {
        Routes routes = gates.readRoutesForMending();
        Futures.pause(gates.untilListsCanBeRewritten());
        UnitRunner runner = runner(routes);
        Remainder left = new Remainder(new HashSet<>(), new HashMap<>());
        Map<RowKey, List<Mark>> rows = new LinkedHashMap<>();
        for (Mark mark : marks) {
            keysOf(runner, mark, keys -> {
                keys.forEach(key ->
                        rows.computeIfAbsent(key, absent -> new ArrayList<>()).add(mark));
                if (rows.size() >= ROWS_AT_ONCE) {
                    mend(runner, rows, left);
                    rows.clear();
                }
            });
        }
        mend(runner, rows, left);
        return left;
    }

    @Override
    public boolean copy(Table table, Outcome outcome, Deadline deadline) {
        return new OutcomeCopy(catalogs, table, outcome, gates::statedLifetime, deadline).run();
    }

    @Override
    public Set<RowKey> alignKeys(List<RowKey> keys) {
        UnitRunner runner = runner(gates.routes().current());
        Set<RowKey> unknown = new HashSet<>();
        mendable(runner, keys)
                .forEach((source, some) -> alignKeys(stores(runner, source, watch(runner, some)), some, unknown));
        return unknown;
    }

    /** A row that still has a cell that never expires is left alone, since its key does not show yet. */
    private void alignKeys(StorePair stores, List<RowKey> keys, Set<RowKey> unknown) {
        StorePair.Originals originals = stores.lookUpOriginals(keys);
        Map<RowKey, @Nullable StoredRow> exposed = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            StoredRow row = originals.rows().get(i);
            if (row != null && !row.expiry().isKnown()) {
                unknown.add(keys.get(i));
            } else if (row == null || !row.isKeptByACell()) {
                exposed.put(keys.get(i), row);
            }
        }
        Iterator<@Nullable StoredRow> copies =
                stores.lookUpCopies(List.copyOf(exposed.keySet())).iterator();
        List<Change> changes = new ArrayList<>();
        exposed.forEach((key, row) -> {
            RowPair pair = stores.pair(row, copies.next(), originals.readAt());
            if (!pair.keysEndTogether()) {
                stores.rewrites().alignKey(pair, key, changes);
            }
        });
        unknown.addAll(stores.destination().write(changes, originals.deadline()).keySet());
    }

    private void mend(UnitRunner runner, Map<RowKey, List<Mark>> rows, Remainder left) {
        Function<RowKey, List<Mark>> marksOf = key -> requireNonNull(rows.get(key));
        Verdicts verdicts = new Verdicts() {
            @Override
            public void repaired(Difference.Kind kind) {}

            @Override
            public void unresolved(Difference.Kind kind, RowKey key, BitSet cells, @Nullable String detail) {
                if (kind == Difference.Kind.UNSETTLED) {
                    left.later().addAll(marksOf.apply(key));
                } else {
                    String reason = "Row %s cannot be mended. %s"
                            .formatted(runner.table().describe(key), detail);
                    marksOf.apply(key).forEach(mark -> left.refused().put(mark, reason));
                }
            }
        };
        long overdue = Timestamps.now() - 2 * runner.timing().graceMicros();
        mendable(runner, List.copyOf(rows.keySet())).forEach((source, keys) -> {
            RouteGuard watch = watch(runner, keys);
            Suspects suspects = new Suspects(
                    stores(runner, source, watch),
                    true,
                    PageSize.startingAt(ROWS_AT_ONCE),
                    Pace.UNHINDERED,
                    watch,
                    verdicts);
            keys.forEach(suspects::add);
            List<RowKey> open = suspects.settleWithin(BRIEF);
            // A repair of an overdue mark should have shown by now, so wait until its rows are decided either way.
            if (open.stream().flatMap(key -> marksOf.apply(key).stream()).anyMatch(mark -> mark.dueAt() < overdue)) {
                suspects.settle();
            } else {
                open.forEach(key -> left.later().addAll(marksOf.apply(key)));
            }
        });
    }

    /** A delete can leave only the target with more rows than legacy, so that is where a range's keys are found. */
    private static void keysOf(UnitRunner runner, Mark mark, Consumer<List<RowKey>> keys) {
        Table table = runner.table();
        if (table.schema().columns().stream().anyMatch(column -> column.kind() == Schema.Kind.STATIC)) {
            keys.accept(List.of(mark.partition().asRowKey()));
        }
        if (mark.range().isRow(table)) {
            keys.accept(List.of(mark.key()));
            return;
        }
        for (Timeline.Segment segment :
                runner.routes().of(table, mark.partition()).during(mark.times())) {
            if (needsMending(segment.phase())) {
                runner.stores()
                        .destination(Role.TARGET)
                        .forEachKey(mark.partition(), mark.range(), segment.times(), keys);
            }
        }
    }

    /** As {@link #bySource}, but without the rows whose source is a target that may have lost rows. Those need a reverse sync. */
    private Map<Role, List<RowKey>> mendable(UnitRunner runner, List<RowKey> keys) {
        Map<Role, List<RowKey>> bySource = bySource(runner, keys);
        if (bySource.containsKey(Role.TARGET) && !gates.targetHasEveryRow(ResolvedScope.ROUTED)) {
            bySource.remove(Role.TARGET);
        }
        return bySource;
    }

    /** Leaves out the rows that need no mending, and those that retention has dropped. */
    private static Map<Role, List<RowKey>> bySource(UnitRunner runner, List<RowKey> keys) {
        long floor = runner.stores().floor();
        Function<RowKey, Phase> phase = key -> runner.routes().phaseOf(runner.table(), key);
        return Lists.groups(
                keys.stream()
                        .filter(key ->
                                needsMending(phase.apply(key)) && runner.table().timeOf(key) >= floor)
                        .toList(),
                key -> Role.primaryIn(phase.apply(key)));
    }

    /** Rows in an earlier phase must be verified before they go on, and those in TARGET have one store. */
    private static boolean needsMending(Phase phase) {
        return phase.isAtLeast(Phase.SHADOW_READ) && phase != Phase.TARGET;
    }

    private UnitRunner runner(Routes routes) {
        return UnitRunner.of(new CqlStores(catalogs), gates, routes, 0);
    }

    /** A copy that cannot tell its lifetimes gets the original's with each repair, so nothing need be stated of it. */
    private static StorePair stores(UnitRunner runner, Role source, RouteGuard watch) {
        return new StorePair(
                runner,
                source,
                Task.REPAIR,
                role -> role == source ? runner.stated().get() : Lifetime.NONE,
                Pace.UNHINDERED,
                watch);
    }

    private RouteGuard watch(UnitRunner runner, List<RowKey> keys) {
        return new RouteGuard() {
            @Override
            public void check() {}

            @Override
            public void confirm() {
                // The review notices a source that has just been truncated, which must not be copied from.
                gates.review();
                if (!mendable(runner(gates.readRoutesForMending()), keys).equals(bySource(runner, keys))) {
                    throw new JobHaltedException("The routes of some rows changed while they were being mended.");
                }
            }
        };
    }
}
