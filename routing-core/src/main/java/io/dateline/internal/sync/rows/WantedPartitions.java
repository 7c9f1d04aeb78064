package io.dateline.internal.sync.rows;

import io.dateline.Phase;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The partitions that a pass covers. It only spares a scan some work: the scan may still give rows of others.
 *
 * @param named every one of them, if their keys are known and few; otherwise empty
 */
public record WantedPartitions(Predicate<PartitionKey> test, List<PartitionKey> named) {
    /** Each is read by itself in every table and bucket, which for many accounts would take longer than a scan. */
    private static final int MOST_NAMED = 50;

    /** The partitions that have rows in some phases; empty if every partition may have. */
    public static Optional<WantedPartitions> of(Table table, Routes routes, Predicate<Phase> phases) {
        Predicate<Timeline> wanted = timeline ->
                timeline.segments().stream().map(Timeline.Segment::phase).anyMatch(phases);
        if (routes.distinct().stream().allMatch(wanted)) {
            return Optional.empty();
        }
        List<Optional<PartitionKey>> keys = routes.cohorts().stream().anyMatch(wanted)
                ? List.of()
                : routes.overrides().entrySet().stream()
                        .filter(override -> wanted.test(override.getValue()))
                        .limit(MOST_NAMED + 1)
                        .map(override -> table.accounts().partitionOf(override.getKey()))
                        .toList();
        boolean known = keys.size() <= MOST_NAMED && keys.stream().allMatch(Optional::isPresent);
        return Optional.of(new WantedPartitions(
                partition -> wanted.test(routes.of(table, partition)),
                known ? keys.stream().map(Optional::orElseThrow).toList() : List.of()));
    }

    /** The physical partitions to read in a table; empty if they must be searched for. */
    List<PhysicalPartitionKey> namedIn(PhysicalTable physical) {
        return physical.hasSlots()
                ? List.of()
                : named.stream()
                        .flatMap(partition -> physical.partitionsOf(partition, KeyRange.ALL, TimeRange.ALL).stream())
                        .toList();
    }
}
