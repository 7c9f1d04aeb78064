package io.dateline.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dateline.Limits;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Selection;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.ReadLimits;
import io.dateline.internal.store.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Arranges a query's slices so that rows arrive in the order it needs, and as few as possible are read to no use. */
public final class Planner {
    /** With more partitions than this, statements name several, since many will be small or empty. */
    private static final int FEW_PARTITIONS = 8;

    private static final ReadLimits WITHOUT_IN = new ReadLimits(1, 1, Integer.MAX_VALUE);

    private final BoundQuery query;
    private final Table table;
    private final Selection selection;
    private final Routes routes;
    private final Router router;
    private final Map<Role, PhysicalTables> tables;
    private final Map<Role, Topology> topologies;
    private final long now;
    private final @Nullable Cells position;
    private final long wanted;

    /** Takes the tables and topology of each store that {@link Router#needs} names. */
    public Planner(
            BoundQuery query,
            Routes routes,
            Map<Role, PhysicalTables> tables,
            Map<Role, Topology> topologies,
            long now) {
        this.query = query;
        this.table = query.table();
        this.selection = query.selection();
        this.routes = routes;
        this.router = new Router(query, routes);
        this.tables = tables;
        this.topologies = topologies;
        this.now = now;
        this.position = Cursor.position(query, routes);
        this.wanted = query.needsSort() ? Long.MAX_VALUE : query.lastRow();
    }

    public Plan plan(Limits limits) {
        checkWidth(limits);
        long perPartition = query.limitsPartitionsInPlan()
                ? query.query().perPartitionLimit().orElseThrow()
                : Long.MAX_VALUE;
        return new Plan(
                query,
                routes,
                tables,
                position,
                wanted,
                selection.isScan()
                        ? new Scans(query, routes, tables, topologies, wanted).plan(scanned(), position)
                        : lookups(perPartition));
    }

    private void checkWidth(Limits limits) {
        double keys =
                (double) selection.partitions().size() * selection.ranges().size();
        for (PhysicalTables inStore : tables.values()) {
            for (PhysicalTable physical :
                    keys == 0 ? List.<PhysicalTable>of() : inStore.overlapping(selection.times())) {
                Slice widest = new Slice(
                        physical, physical.period(), selection.times(), selection.partitions(), selection.ranges());
                Selection.checkPartitions(table, widest.width(), limits);
            }
        }
    }

    private Step lookups(long perPartition) {
        Delivery delivery = query.delivery();
        if (perPartition != Long.MAX_VALUE) {
            return eachPartition(perPartition);
        }
        List<Remainder> remainders = Remainder.of(query, position);
        if (delivery instanceof Delivery.ByClustering) {
            List<Slice> slices = remainders.stream()
                    .flatMap(remainder -> slices(remainder).stream())
                    .toList();
            return concat(stages(slices), wanted);
        }
        List<List<Slice>> stages = new ArrayList<>();
        for (Remainder remainder : remainders) {
            boolean few = remainder.partitions().size() <= FEW_PARTITIONS;
            for (List<PartitionKey> block : Lists.chunks(remainder.partitions(), few ? 1 : blockSize())) {
                List<Slice> slices = slices(new Remainder(block, remainder.ranges()));
                if (delivery instanceof Delivery.Any) {
                    slices.forEach(slice -> stages.add(List.of(slice)));
                } else {
                    stages.addAll(block.size() == 1 ? stages(slices) : List.of(slices));
                }
            }
        }
        return delivery instanceof Delivery.Any
                ? new Step.Union(
                        Lists.lazily(stages, stage -> unordered(stage.get(0), false)),
                        Lists.lazily(stages, stage -> unordered(stage.get(0), true)))
                : concat(stages, wanted);
    }

    /** A per partition limit counts from each partition's first row, so the cursor only skips whole partitions. */
    private Step eachPartition(long rows) {
        List<PartitionKey> partitions = selection.partitions();
        if (position != null && query.delivery() instanceof Delivery.ByPartition) {
            partitions = partitions.subList(Remainder.firstPartitionFrom(query, position), partitions.size());
        }
        List<Step> steps = Lists.lazily(
                partitions,
                partition -> new Step.Take(
                        rows,
                        concat(
                                stages(slices(new Remainder(List.of(partition), selection.ranges()))),
                                Math.min(rows, wanted))));
        if (query.delivery() instanceof Delivery.ByClustering) {
            return new Step.Merge(steps);
        }
        return query.delivery() instanceof Delivery.Any ? new Step.Union(steps) : new Step.Concat(steps);
    }

    private List<Slice> slices(Remainder remainder) {
        return router.slices(remainder.partitions(), remainder.ranges(), tables);
    }

    /**
     * Where the time decides the order, cuts slices into stages that follow one another, so that a limit can stop
     * early. The future and the overflow table join the stages beside them: they are nearly always empty, and not worth
     * a round trip.
     */
    private List<List<Slice>> stages(List<Slice> slices) {
        TimeAxis time = table.time();
        if (slices.size() == 1
                && slices.get(0).table().slots(slices.get(0).wanted()).size() == 1) {
            return List.of(slices);
        }
        if (time == null || !Delivery.reaches(selection, table.partitionSize(), time.column())) {
            return slices.isEmpty() ? List.of() : List.of(slices);
        }
        List<Slice> pieces = new ArrayList<>();
        slices.forEach(slice -> pieces.addAll(slice.slotsUpTo(now)));
        NavigableMap<Long, List<Slice>> byStart = new TreeMap<>();
        for (Slice piece : pieces) {
            if (!isSparse(piece)) {
                byStart.putIfAbsent(piece.wanted().from(), new ArrayList<>());
            }
        }
        // The first stage takes in whatever comes before it.
        byStart.pollFirstEntry();
        byStart.put(Long.MIN_VALUE, new ArrayList<>());
        for (Slice piece : pieces) {
            byStart.subMap(
                            byStart.floorKey(piece.wanted().from()),
                            piece.wanted().to())
                    .forEach((start, stage) -> {
                        Long end = byStart.higherKey(start);
                        stage.add(piece.during(new TimeRange(start, end == null ? Long.MAX_VALUE : end)));
                    });
        }
        boolean newestFirst =
                table.isDescending(time.column()) != query.delivery().reversed();
        return (newestFirst ? byStart.descendingMap() : byStart)
                .values().stream().filter(stage -> !stage.isEmpty()).toList();
    }

    private Step concat(List<List<Slice>> stages, long rows) {
        return stages.size() == 1
                ? merge(stages.get(0), rows, false)
                : new Step.Concat(
                        Lists.lazily(stages, stage -> merge(stage, rows, false)),
                        Lists.lazily(stages, stage -> merge(stage, rows, true)));
    }

    private Step merge(List<Slice> stage, long rows, boolean sparse) {
        boolean inKeyOrder = !(query.delivery() instanceof Delivery.ByClustering)
                && !query.delivery().reversed();
        double width = 0;
        for (Slice slice : stage) {
            int perStatement = inKeyOrder && isWide(slice) && !query.usesIndex()
                    ? Math.min(
                            slice.partitions().size(), topology(slice.table()).partitionsPerStatement(isBounded(slice)))
                    : 1;
            width += isSparse(slice) ? 0 : slice.width() / slice.ranges().size() / perStatement;
        }
        List<Step> steps = new ArrayList<>();
        for (Slice slice : stage) {
            Topology topology = topology(slice.table());
            Step.PageSize pages = new PageSizes(rows, topology.pageSize()).merged(Math.max(1, width));
            for (Step.Lookup lookup : lookups(slice, pages, sparse)) {
                boolean ordered = lookup.partitions().size() == 1 || (inKeyOrder && spansLogicalPartitions(lookup));
                steps.add(ordered ? lookup : new Step.Probe(lookup));
            }
        }
        return steps.size() == 1 ? steps.get(0) : new Step.Merge(steps);
    }

    private Step unordered(Slice slice, boolean sparse) {
        Topology topology = topology(slice.table());
        Step.PageSize pages = new PageSizes(wanted, topology.pageSize()).unordered();
        return new Step.Union(List.copyOf(lookups(slice, pages, sparse)));
    }

    private List<Step.Lookup> lookups(Slice slice, Step.PageSize pages, boolean sparse) {
        Lookups lookups =
                new Lookups(slice, topology(slice.table()), query.delivery().reversed(), pages);
        if (query.usesIndex()) {
            return lookups.apart().stream()
                    .flatMap(lookup -> lookup.within(WITHOUT_IN).stream())
                    .toList();
        }
        return sparse || isWide(slice) || isSparse(slice) ? lookups.together() : lookups.apart();
    }

    private static boolean spansLogicalPartitions(Step.Lookup lookup) {
        return !lookup.partitions()
                .get(0)
                .logical()
                .equals(lookup.partitions().get(1).logical());
    }

    private boolean isBounded(Slice slice) {
        return slice.ranges().get(0).during(table, slice.owned()).isBounded();
    }

    private static boolean isWide(Slice slice) {
        return slice.partitions().size() > FEW_PARTITIONS;
    }

    private boolean isSparse(Slice slice) {
        return slice.wanted().from() > now || slice.table().isOverflow();
    }

    /** Enough partitions to fill an IN on each group of replicas. */
    private int blockSize() {
        int nodes = topologies.values().stream().mapToInt(Topology::nodes).max().orElse(1);
        return Capabilities.IN_VALUES * Math.max(1, Math.min(nodes, 10));
    }

    /** Legacy's tables before the target's, and each store's oldest first. */
    private List<PhysicalTable> scanned() {
        List<PhysicalTable> scanned = new ArrayList<>();
        router.needs()
                .forEach((role, times) ->
                        scanned.addAll(requireNonNull(tables.get(role)).overlapping(times)));
        return scanned;
    }

    private Topology topology(PhysicalTable physical) {
        return requireNonNull(topologies.get(physical.role()));
    }
}
