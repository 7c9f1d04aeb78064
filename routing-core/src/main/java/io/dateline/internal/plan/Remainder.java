package io.dateline.internal.plan;

import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Ordering;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Partitions, and what is left to read of each. Reading only this is what makes a late page as cheap as the first. */
public record Remainder(List<PartitionKey> partitions, List<KeyRange> ranges) {

    /** What follows a cursor's row, in key order: the partitions before its own, its own, and those after. */
    static List<Remainder> of(BoundQuery query, @Nullable Cells position) {
        List<PartitionKey> partitions = query.selection().partitions();
        if (position == null || query.delivery() instanceof Delivery.Any) {
            return List.of(new Remainder(partitions, query.selection().ranges()));
        }
        Clustering clustering = position.key(query.table()).clustering();
        int own = firstPartitionFrom(query, position);
        int next = search(query, position) >= 0 ? own + 1 : own;
        // In partition order no clustering column leads, so nothing is left of earlier partitions, and all of later
        // ones.
        int leading =
                query.delivery() instanceof Delivery.ByClustering by ? Math.min(by.columns(), clustering.size()) : 0;
        // A column cannot have both a range and a condition for its index. Rows that come twice are dropped later.
        int usable = Math.min(
                clustering.size(),
                query.selection().firstIndexedColumn() - query.table().partitionSize());
        Clustering shared = clustering.prefix(Math.min(leading, usable));
        return List.of(
                new Remainder(partitions.subList(0, own), after(query, shared, usable < leading)),
                new Remainder(
                        partitions.subList(own, next),
                        after(query, clustering.prefix(usable), usable < clustering.size())),
                new Remainder(partitions.subList(next, partitions.size()), after(query, shared, true)));
    }

    /** The index of the first selected partition that is not before a row's. */
    static int firstPartitionFrom(BoundQuery query, Cells row) {
        int found = search(query, row);
        return found < 0 ? -found - 1 : found;
    }

    private static int search(BoundQuery query, Cells row) {
        Table table = query.table();
        Ordering byPartition =
                new Ordering(Ordering.byKey(table, 0, false).keys().subList(0, table.partitionSize()));
        return Collections.binarySearch(Lists.lazily(query.selection().partitions(), Cells::of), row, byPartition);
    }

    private static List<KeyRange> after(BoundQuery query, Clustering clustering, boolean inclusive) {
        return query.selection().ranges().stream()
                .flatMap(range ->
                        range
                                .after(
                                        query.table(),
                                        clustering,
                                        inclusive,
                                        query.delivery().reversed())
                                .stream())
                .toList();
    }
}
