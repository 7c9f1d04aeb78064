package io.dateline.internal.plan;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.Topology;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Some partitions' rows in one physical table.
 *
 * @param owned the time for which routes and layout make this table the one to read
 * @param wanted the part of that time which the query asks for
 * @param partitions logical, in key order
 */
record Slice(
        PhysicalTable table,
        TimeRange owned,
        TimeRange wanted,
        List<List<ByteBuffer>> partitions,
        List<KeyRange> ranges) {

    Slice during(TimeRange times) {
        return new Slice(table, owned.intersect(times), wanted.intersect(times), partitions, ranges);
    }

    /** Cuts the slice at its slots up to a time; what comes after stays in one piece. */
    List<Slice> slotsUpTo(long now) {
        List<TimeRange> slots = table.slots(wanted);
        if (slots.size() == 1) {
            return List.of(this);
        }
        List<Slice> pieces = new ArrayList<>();
        for (TimeRange slot : slots) {
            if (slot.from() > now) {
                pieces.add(during(TimeRange.since(slot.from())));
                break;
            }
            pieces.add(during(slot));
        }
        return pieces;
    }

    /** How many physical partitions it touches, counting each range. */
    double width() {
        double keys = (double) partitions.size() * ranges.size();
        return ranges.get(0).isRow(table.logical())
                ? keys
                : keys * table.buckets() * table.slots(wanted).size();
    }

    /**
     * The slice's statements.
     *
     * @param grouped whether partitions on the same replicas may share a statement
     */
    List<Step.Lookup> lookups(Topology topology, boolean grouped, boolean reversed, Step.PageSize pages) {
        Map<List<ByteBuffer>, List<KeyRange>> byPartition = physicalRanges();
        List<Step.Lookup> lookups = new ArrayList<>();
        Map<List<Object>, List<List<ByteBuffer>>> groups = new LinkedHashMap<>();
        int spread = grouped ? mostVariedColumn(byPartition.keySet()) : -1;
        byPartition.forEach((partition, itsRanges) -> {
            for (List<KeyRange> together : statements(itsRanges, reversed)) {
                if (spread < 0 || together.size() > 1) {
                    lookups.add(lookup(List.of(partition), together, pages));
                } else {
                    List<ByteBuffer> shared = new ArrayList<>(partition);
                    shared.remove(spread);
                    groups.computeIfAbsent(
                                    List.of(together.get(0), shared, topology.replicasOf(partition)),
                                    key -> new ArrayList<>())
                            .add(partition);
                }
            }
        });
        groups.forEach((key, group) -> {
            if (spread >= table.logical().partitionSize()) {
                group.sort(Comparator.comparing(partition -> partition.get(spread)));
            }
            Lists.chunks(group, Capabilities.IN_VALUES)
                    .forEach(chunk -> lookups.add(lookup(chunk, List.of((KeyRange) key.get(0)), pages)));
        });
        return lookups;
    }

    private Map<List<ByteBuffer>, List<KeyRange>> physicalRanges() {
        Table logical = table.logical();
        Map<List<ByteBuffer>, List<KeyRange>> byPartition = new LinkedHashMap<>();
        for (KeyRange range : ranges) {
            TimeRange times = logical.fixesTime(logical.partitionSize())
                    ? wanted
                    : wanted.intersect(range.times(logical, partitions.get(0)));
            KeyRange clipped = range.during(logical, owned);
            if (times.isEmpty() || clipped.isEmpty(logical)) {
                continue;
            }
            for (List<ByteBuffer> partition : partitions) {
                for (List<ByteBuffer> physical : table.partitionsOf(partition, clipped, times)) {
                    byPartition
                            .computeIfAbsent(physical, key -> new ArrayList<>(1))
                            .add(clipped);
                }
            }
        }
        return byPartition;
    }

    /** Joins unbounded ranges that differ only in their last value. */
    private List<List<KeyRange>> statements(List<KeyRange> ranges, boolean reversed) {
        if (ranges.size() == 1) {
            return List.of(ranges);
        }
        List<List<KeyRange>> statements = new ArrayList<>();
        Map<List<ByteBuffer>, List<KeyRange>> siblings = new LinkedHashMap<>();
        for (KeyRange range : ranges) {
            if (range.isBounded() || range.prefix().isEmpty()) {
                statements.add(List.of(range));
            } else {
                siblings.computeIfAbsent(
                                range.prefix().subList(0, range.prefix().size() - 1), head -> new ArrayList<>())
                        .add(range);
            }
        }
        siblings.forEach((head, ascending) -> {
            boolean descending =
                    table.logical().isDescending(table.logical().partitionSize() + head.size()) != reversed;
            statements.addAll(Lists.chunks(descending ? Lists.reversed(ascending) : ascending, Capabilities.IN_VALUES));
        });
        return statements;
    }

    private Step.Lookup lookup(List<List<ByteBuffer>> physical, List<KeyRange> together, Step.PageSize pages) {
        Table logical = table.logical();
        boolean storeClips =
                logical.fixesTime(together.get(0).boundColumn(logical) + 1) || owned.equals(table.period());
        return new Step.Lookup(table, physical, together, storeClips ? TimeRange.ALL : owned, pages);
    }

    private static int mostVariedColumn(Set<List<ByteBuffer>> partitions) {
        int best = -1;
        long most = 1;
        for (int i = 0;
                !partitions.isEmpty() && i < partitions.iterator().next().size();
                i++) {
            int column = i;
            long values = partitions.stream()
                    .map(partition -> partition.get(column))
                    .distinct()
                    .count();
            if (values > most) {
                best = column;
                most = values;
            }
        }
        return best;
    }
}
