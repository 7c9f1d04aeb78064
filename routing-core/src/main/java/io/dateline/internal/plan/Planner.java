package io.dateline.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dateline.Limits;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Ordering;
import io.dateline.internal.query.Selection;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.TokenSpan;
import io.dateline.internal.store.Topology;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Arranges a query's slices so that rows arrive in the order it needs, and as few as possible are read to no use. */
public final class Planner {
    /** With more partitions than this, statements name several, since many will be small or empty. */
    private static final int FEW_PARTITIONS = 8;

    private static final int SCAN_SPANS = 8;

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

    /** Partitions, and what is left to read of each. */
    private record Remainder(List<List<ByteBuffer>> partitions, List<KeyRange> ranges) {}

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
        return new Plan(query, routes, position, wanted, selection.isScan() ? scan() : lookups(perPartition));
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
        List<Remainder> remainders = remainders();
        if (delivery instanceof Delivery.ByClustering) {
            List<Slice> slices = remainders.stream()
                    .flatMap(remainder -> slices(remainder).stream())
                    .toList();
            return concat(stages(slices), wanted);
        }
        List<List<Slice>> stages = new ArrayList<>();
        for (Remainder remainder : remainders) {
            boolean few = remainder.partitions().size() <= FEW_PARTITIONS;
            for (List<List<ByteBuffer>> block : Lists.chunks(remainder.partitions(), few ? 1 : blockSize())) {
                List<Slice> slices = slices(new Remainder(block, remainder.ranges()));
                if (delivery instanceof Delivery.Any) {
                    slices.forEach(slice -> stages.add(List.of(slice)));
                } else {
                    stages.addAll(block.size() == 1 ? stages(slices) : List.of(slices));
                }
            }
        }
        return delivery instanceof Delivery.Any
                ? new Step.Union(Lists.lazily(stages, stage -> unordered(stage.get(0))))
                : concat(stages, wanted);
    }

    /** A per partition limit counts from each partition's first row, so the cursor only skips whole partitions. */
    private Step eachPartition(long rows) {
        List<List<ByteBuffer>> partitions = selection.partitions();
        if (position != null && query.delivery() instanceof Delivery.ByPartition) {
            partitions = partitions.subList(firstPartitionFrom(position), partitions.size());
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

    /** What follows the cursor, in key order: the partitions before its own, its own, and those after. */
    private List<Remainder> remainders() {
        List<List<ByteBuffer>> partitions = selection.partitions();
        if (position == null || query.delivery() instanceof Delivery.Any) {
            return List.of(new Remainder(partitions, selection.ranges()));
        }
        List<ByteBuffer> key = position.key(table.keySize());
        List<ByteBuffer> clustering = key.subList(table.partitionSize(), key.size());
        int own = firstPartitionFrom(position);
        int next = own < partitions.size() && partitionOrder().compare(Cells.of(partitions.get(own)), position) == 0
                ? own + 1
                : own;
        // By partition, none of the clustering key comes first: nothing follows in earlier partitions, all in later.
        int leading =
                query.delivery() instanceof Delivery.ByClustering by ? Math.min(by.columns(), clustering.size()) : 0;
        return List.of(
                new Remainder(partitions.subList(0, own), after(clustering.subList(0, leading), false)),
                new Remainder(partitions.subList(own, next), after(clustering, false)),
                new Remainder(
                        partitions.subList(next, partitions.size()), after(clustering.subList(0, leading), true)));
    }

    private List<KeyRange> after(List<ByteBuffer> clustering, boolean inclusive) {
        return selection.ranges().stream()
                .flatMap(range -> range
                        .after(table, clustering, inclusive, query.delivery().reversed())
                        .stream())
                .toList();
    }

    private int firstPartitionFrom(Cells row) {
        int found = Collections.binarySearch(Lists.lazily(selection.partitions(), Cells::of), row, partitionOrder());
        return found < 0 ? -found - 1 : found;
    }

    private Ordering partitionOrder() {
        return new Ordering(Ordering.byKey(table, 0, false).keys().subList(0, table.partitionSize()));
    }

    private List<Slice> slices(Remainder remainder) {
        return router.slices(remainder.partitions(), remainder.ranges(), tables);
    }

    /**
     * Where the time decides the order, cuts slices into stages that follow one another, so that a limit can stop
     * early. The future belongs to the present's stage: it is nearly always empty, and not worth a round trip.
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
        byStart.put(Long.MIN_VALUE, new ArrayList<>());
        pieces.forEach(piece -> byStart.putIfAbsent(
                piece.wanted().from() <= now ? piece.wanted().from() : Long.MIN_VALUE, new ArrayList<>()));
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
                ? merge(stages.get(0), rows)
                : new Step.Concat(Lists.lazily(stages, stage -> merge(stage, rows)));
    }

    private Step merge(List<Slice> stage, long rows) {
        boolean inKeyOrder = !(query.delivery() instanceof Delivery.ByClustering)
                && !query.delivery().reversed();
        double width = 0;
        for (Slice slice : stage) {
            int perStatement =
                    inKeyOrder && isWide(slice) ? Math.min(slice.partitions().size(), Capabilities.IN_VALUES) : 1;
            width += isFuture(slice) ? 0 : slice.width() / slice.ranges().size() / perStatement;
        }
        List<Step> steps = new ArrayList<>();
        for (Slice slice : stage) {
            Topology topology = topology(slice.table());
            Step.PageSize pages = new PageSizes(rows, topology.pageSize()).merged(Math.max(1, width));
            for (Step.Lookup lookup : lookups(slice, pages)) {
                boolean ordered = lookup.partitions().size() == 1 || (inKeyOrder && spansLogicalPartitions(lookup));
                steps.add(ordered ? lookup : new Step.Probe(lookup));
            }
        }
        return steps.size() == 1 ? steps.get(0) : new Step.Merge(steps);
    }

    private Step unordered(Slice slice) {
        Topology topology = topology(slice.table());
        Step.PageSize pages = new PageSizes(wanted, topology.pageSize()).unordered();
        return new Step.Union(List.copyOf(lookups(slice, pages)));
    }

    private List<Step.Lookup> lookups(Slice slice, Step.PageSize pages) {
        Lookups lookups =
                new Lookups(slice, topology(slice.table()), query.delivery().reversed(), pages);
        return isWide(slice) || isFuture(slice) ? lookups.together() : lookups.apart();
    }

    private boolean spansLogicalPartitions(Step.Lookup lookup) {
        int size = table.partitionSize();
        return !lookup.partitions()
                .get(0)
                .subList(0, size)
                .equals(lookup.partitions().get(1).subList(0, size));
    }

    private static boolean isWide(Slice slice) {
        return slice.partitions().size() > FEW_PARTITIONS;
    }

    private boolean isFuture(Slice slice) {
        return slice.wanted().from() > now;
    }

    /** Enough partitions to fill an IN on each group of replicas. */
    private int blockSize() {
        int nodes = topologies.values().stream().mapToInt(Topology::nodes).max().orElse(1);
        return Capabilities.IN_VALUES * Math.max(1, Math.min(nodes, 10));
    }

    private Step scan() {
        List<PhysicalTable> scanned = new ArrayList<>();
        router.needs()
                .forEach((role, times) ->
                        scanned.addAll(requireNonNull(tables.get(role)).overlapping(times)));
        if (query.delivery() instanceof Delivery.Any) {
            return new Step.Union(Lists.lazily(
                    scanned,
                    physical -> new Step.Union(Lists.lazily(
                            topology(physical).tokenSpans(SCAN_SPANS / scanned.size()),
                            span -> scan(physical, span, List.of())))));
        }
        List<Step> steps = new ArrayList<>();
        List<ByteBuffer> key = position == null ? List.of() : position.key(table.keySize());
        for (PhysicalTable physical : scanned) {
            int order = key.isEmpty() ? 1 : compareWithHomeOf(key, physical);
            if (order == 0) {
                List<ByteBuffer> partition = physical.partitionOf(key);
                Step.PageSize pages = new PageSizes(wanted, topology(physical).pageSize()).unordered();
                KeyRange.ALL
                        .after(table, key.subList(table.partitionSize(), key.size()), false, false)
                        .forEach(range -> steps.add(
                                new Step.Lookup(physical, List.of(partition), List.of(range), TimeRange.ALL, pages)));
                steps.add(scan(physical, TokenSpan.ALL, partition));
            } else if (order > 0) {
                steps.add(scan(physical, TokenSpan.ALL, List.of()));
            }
        }
        return new Step.Concat(steps);
    }

    /** Scans take legacy's tables before the target's, and each store's oldest first. */
    private int compareWithHomeOf(List<ByteBuffer> key, PhysicalTable physical) {
        int byStore = physical.role().compareTo(Role.primaryIn(routes.phaseOf(table, key)));
        long time = table.timeOf(key);
        return byStore != 0 || physical.period().contains(time)
                ? byStore
                : Long.compare(physical.period().from(), time);
    }

    private Step scan(PhysicalTable physical, TokenSpan span, List<ByteBuffer> afterPartition) {
        return new Step.Scan(
                physical,
                span,
                afterPartition,
                new PageSizes(wanted, topology(physical).pageSize()).unordered());
    }

    private Topology topology(PhysicalTable physical) {
        return requireNonNull(topologies.get(physical.role()));
    }
}
