package io.dateline.internal.plan;

import io.dateline.Phase;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Selection;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Decides which store, and then which of its tables, holds each part of what a query selects. */
public final class Router {
    private final Table table;
    private final Selection selection;
    private final Routes routes;

    /** A time for which one store serves reads. */
    private record Stretch(Role role, TimeRange times) {}

    public Router(BoundQuery query, Routes routes) {
        this.table = query.table();
        this.selection = query.selection();
        this.routes = routes;
    }

    /** The stores that the query reads, each with a time that holds all that it reads there. */
    public Map<Role, TimeRange> needs() {
        Map<Role, TimeRange> needs = new EnumMap<>(Role.class);
        Consumer<Stretch> need = stretch -> {
            if (stretch.times().overlaps(selection.times())) {
                needs.merge(stretch.role(), stretch.times().intersect(selection.times()), TimeRange::span);
            }
        };
        if (selection.isScan()) {
            routes.distinct().forEach(timeline -> stretches(timeline).forEach(need));
        } else {
            byStretch(selection.partitions()).keySet().forEach(need);
        }
        return needs;
    }

    /** The phases that the selected rows may be in. */
    public Set<Phase> phases() {
        Set<Phase> phases = EnumSet.noneOf(Phase.class);
        Consumer<Timeline> during =
                timeline -> timeline.during(selection.times()).forEach(segment -> phases.add(segment.phase()));
        if (selection.isScan() || table.isView()) {
            routes.distinct().forEach(during);
        } else {
            selection.partitions().forEach(partition -> during.accept(routes.of(table, partition)));
        }
        return phases;
    }

    List<Slice> slices(List<PartitionKey> partitions, List<KeyRange> ranges, Map<Role, PhysicalTables> tables) {
        if (ranges.isEmpty() || partitions.isEmpty()) {
            return List.of();
        }
        boolean timeInPartition = table.fixesTime(table.partitionSize());
        TimeRange asked = timeInPartition
                ? selection.times()
                : ranges.stream()
                        .map(range -> range.times(table, partitions.get(0)))
                        .reduce(TimeRange::span)
                        .orElseThrow()
                        .intersect(selection.times());
        List<Slice> slices = new ArrayList<>();
        byStretch(partitions).forEach((stretch, itsPartitions) -> {
            PhysicalTables inStore = tables.getOrDefault(stretch.role(), PhysicalTables.NONE);
            for (PhysicalTable physical :
                    inStore.periodsOverlapping(stretch.times().intersect(asked))) {
                TimeRange owned = stretch.times().intersect(physical.period());
                List<PartitionKey> here = timeInPartition
                        ? itsPartitions.stream()
                                .filter(key -> owned.contains(table.timeOf(key)))
                                .toList()
                        : itsPartitions;
                if (!here.isEmpty()) {
                    slices.add(new Slice(physical, owned, owned.intersect(asked), here, ranges));
                }
            }
            PhysicalTable overflow = inStore.overflow();
            if (overflow != null) {
                byOverflowTime(itsPartitions, inStore, stretch.times().intersect(asked))
                        .forEach((times, here) -> {
                            TimeRange owned = stretch.times().intersect(times);
                            slices.add(new Slice(overflow, owned, owned.intersect(asked), here, ranges));
                        });
            }
        });
        return slices;
    }

    /** Groups partitions by the times for which they are in the overflow table. A period's table has no such rows, so its slices need not leave these times out. */
    private Map<TimeRange, List<PartitionKey>> byOverflowTime(
            List<PartitionKey> partitions, PhysicalTables inStore, TimeRange asked) {
        boolean timeInPartition = table.fixesTime(table.partitionSize());
        Map<TimeRange, List<PartitionKey>> byTime = new LinkedHashMap<>(4);
        for (PartitionKey partition : partitions) {
            TimeRange within = timeInPartition ? asked.intersect(TimeRange.at(table.timeOf(partition))) : asked;
            for (TimeRange times : inStore.overflowTimes(partition, within)) {
                byTime.computeIfAbsent(times, absent -> new ArrayList<>()).add(partition);
            }
        }
        return byTime;
    }

    private Map<Stretch, List<PartitionKey>> byStretch(List<PartitionKey> partitions) {
        IdentityHashMap<Timeline, List<Stretch>> known = new IdentityHashMap<>(4);
        Map<Stretch, List<PartitionKey>> byStretch = new LinkedHashMap<>();
        boolean timeInPartition = table.fixesTime(table.partitionSize());
        List<Stretch> ofAnyAccount = table.isView() ? stretchesOfAnyAccount() : null;
        for (PartitionKey partition : partitions) {
            for (Stretch stretch : ofAnyAccount != null
                    ? ofAnyAccount
                    : known.computeIfAbsent(routes.of(table, partition), Router::stretches)) {
                if (!timeInPartition || stretch.times().contains(table.timeOf(partition))) {
                    byStretch.computeIfAbsent(stretch, key -> new ArrayList<>()).add(partition);
                }
            }
        }
        return byStretch;
    }

    /** A view's partition may have rows of any account, so it is read in each store that serves one. */
    private List<Stretch> stretchesOfAnyAccount() {
        List<Stretch> all = routes.distinct().stream()
                .flatMap(timeline -> stretches(timeline).stream())
                .toList();
        List<Stretch> joined = new ArrayList<>();
        Lists.groups(all, Stretch::role)
                .forEach((role, own) -> TimeRange.union(
                                own.stream().map(Stretch::times).toList())
                        .forEach(times -> joined.add(new Stretch(role, times))));
        return joined;
    }

    private static List<Stretch> stretches(Timeline timeline) {
        List<Stretch> stretches = new ArrayList<>(2);
        for (Timeline.Segment segment : timeline.segments()) {
            Role role = Role.primaryIn(segment.phase());
            int last = stretches.size() - 1;
            boolean continues = last >= 0 && stretches.get(last).role() == role;
            stretches.add(new Stretch(
                    role, continues ? stretches.remove(last).times().span(segment.times()) : segment.times()));
        }
        return stretches;
    }
}
