package io.dateline.internal.plan;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.TimeRange;
import java.util.ArrayList;
import java.util.List;

/**
 * Some partitions' rows in one physical table.
 *
 * @param owned the time for which routes and layout make this table the one to read
 * @param wanted the part of that time which the query asks for
 * @param partitions in key order
 */
record Slice(
        PhysicalTable table, TimeRange owned, TimeRange wanted, List<PartitionKey> partitions, List<KeyRange> ranges) {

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
}
