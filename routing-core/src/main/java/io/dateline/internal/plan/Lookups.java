package io.dateline.internal.plan;

import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Key;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey.Suffix;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Topology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns a slice into statements. Each physical partition is a logical one followed by a suffix of slot and bucket. */
record Lookups(Slice slice, Topology topology, boolean reversed, Step.PageSize pages) {

    /** A statement for each physical partition. */
    List<Step.Lookup> apart() {
        List<Step.Lookup> lookups = new ArrayList<>();
        suffixesByRanges().forEach((ranges, suffixes) -> {
            for (PartitionKey partition : slice.partitions()) {
                suffixes.forEach(
                        suffix -> lookups.add(lookup(List.of(new PhysicalPartitionKey(partition, suffix)), ranges)));
            }
        });
        return lookups;
    }

    /** As few statements as IN allows, each for partitions on the same replicas. */
    List<Step.Lookup> together() {
        List<List<PartitionKey>> partitionGroups = differingInOneColumn(slice.partitions());
        Map<List<KeyRange>, List<Suffix>> byRanges = suffixesByRanges();
        if (byRanges.keySet().stream().anyMatch(ranges -> ranges.size() > 1)) {
            return apart();
        }
        List<Step.Lookup> lookups = new ArrayList<>();
        byRanges.forEach((ranges, suffixes) -> {
            if (slice.partitions().size() == 1) {
                for (List<Suffix> group : differingInOneColumn(suffixes)) {
                    addByReplicas(
                            Lists.lazily(
                                    group,
                                    suffix -> new PhysicalPartitionKey(
                                            slice.partitions().get(0), suffix)),
                            ranges,
                            lookups);
                }
                return;
            }
            for (Suffix suffix : suffixes) {
                for (List<PartitionKey> group : partitionGroups) {
                    addByReplicas(
                            Lists.lazily(group, partition -> new PhysicalPartitionKey(partition, suffix)),
                            ranges,
                            lookups);
                }
            }
        });
        return lookups;
    }

    private void addByReplicas(
            List<PhysicalPartitionKey> partitions, List<KeyRange> ranges, List<Step.Lookup> lookups) {
        Collection<List<PhysicalPartitionKey>> byReplicas = topology.nodes() == 1
                ? List.of(partitions)
                : Lists.groups(partitions, topology::replicasOf).values();
        for (List<PhysicalPartitionKey> group : byReplicas) {
            Lists.chunks(group, topology.partitionsPerStatement(ranges.get(0).isBounded()))
                    .forEach(chunk -> lookups.add(lookup(chunk, ranges)));
        }
    }

    /** The ranges that one statement can hold, with the suffixes to which such a statement goes. */
    private Map<List<KeyRange>, List<Suffix>> suffixesByRanges() {
        Table table = slice.table().logical();
        Map<KeyRange, List<Suffix>> byRange = new LinkedHashMap<>(4);
        for (KeyRange range : slice.ranges()) {
            TimeRange times = table.fixesTime(table.partitionSize())
                    ? slice.wanted()
                    : slice.wanted()
                            .intersect(range.times(table, slice.partitions().get(0)));
            KeyRange clipped = range.during(table, slice.owned());
            if (!times.isEmpty() && !clipped.isEmpty(table)) {
                byRange.put(clipped, slice.table().suffixesOf(clipped, times));
            }
        }
        Map<List<KeyRange>, List<Suffix>> byRanges = new LinkedHashMap<>(4);
        Map<Suffix, List<KeyRange>> points = new LinkedHashMap<>(4);
        byRange.forEach((range, suffixes) -> {
            if (byRange.size() == 1 || range.isBounded() || range.prefix().isEmpty()) {
                byRanges.put(List.of(range), suffixes);
            } else {
                suffixes.forEach(suffix -> points.computeIfAbsent(suffix, absent -> new ArrayList<>())
                        .add(range));
            }
        });
        points.forEach((suffix, ranges) -> inLists(ranges)
                .forEach(in -> byRanges.computeIfAbsent(in, absent -> new ArrayList<>())
                        .add(suffix)));
        return byRanges;
    }

    /** Joins ascending, unbounded ranges that differ only in their last value. */
    private List<List<KeyRange>> inLists(List<KeyRange> ranges) {
        Table table = slice.table().logical();
        int most = topology.keysPerStatement(IntStream.range(table.keySize(), table.size())
                .filter(slice.table()::holds)
                .mapToObj(slice.table()::storedType)
                .anyMatch(CqlValues::isMultiCell));
        List<List<KeyRange>> lists = new ArrayList<>();
        Lists.groups(ranges, range -> range.prefix().prefix(range.prefix().size() - 1))
                .forEach((head, siblings) -> {
                    boolean descending = table.isDescending(table.partitionSize() + head.size()) != reversed;
                    lists.addAll(Lists.chunks(descending ? Lists.reversed(siblings) : siblings, most));
                });
        return lists;
    }

    private Step.Lookup lookup(List<PhysicalPartitionKey> partitions, List<KeyRange> ranges) {
        Table table = slice.table().logical();
        boolean storeClips = table.fixesTime(ranges.get(0).boundColumn(table) + 1)
                || slice.owned().equals(slice.table().period());
        return new Step.Lookup(slice.table(), partitions, ranges, storeClips ? TimeRange.ALL : slice.owned(), pages);
    }

    /** Groups keys that are equal in all but their most varied column, keeping their order. */
    private static <K extends Key> List<List<K>> differingInOneColumn(List<K> keys) {
        int columns = keys.get(0).size();
        if (columns <= 1 || keys.size() == 1) {
            return List.of(keys);
        }
        int varied = IntStream.range(0, columns)
                .boxed()
                .max(Comparator.comparingLong(column ->
                        keys.stream().map(key -> key.get(column)).distinct().count()))
                .orElseThrow();
        return List.copyOf(
                Lists.groups(keys, key -> Lists.without(key.values(), varied)).values());
    }
}
