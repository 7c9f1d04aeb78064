package io.dateline.internal.write;

import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A write to rows in LEGACY in statements that have no timestamp and no unset value, as the application made before.
 * Without timestamps of their own, two changes to one row keep their order only if the second is sent after the first.
 */
final class UnstampedWrite {
    private final List<StagedWrite> rounds = new ArrayList<>();

    UnstampedWrite(Table table, Side legacy, List<Change> changes) {
        Change.Stamp stamp = new Change.Stamp(Change.Stamp.BY_STORE, Timestamps.now());
        boolean hasStatics = table.schema().columns().stream().anyMatch(column -> column.kind() == Schema.Kind.STATIC);
        boolean byPartition = hasStatics
                || changes.stream().anyMatch(change -> !change.range().isRow(table));
        Map<RowKey, Integer> earlier = new HashMap<>();
        Lists.groups(
                        changes,
                        change -> earlier.merge(
                                change.partition()
                                        .row(
                                                byPartition
                                                        ? Clustering.NONE
                                                        : change.range().prefix())
                                        .canonical(table),
                                1,
                                Integer::sum))
                .values()
                .forEach(round -> rounds.add(new StagedWrite(
                        table,
                        legacy,
                        round.stream().map(change -> change.stamped(stamp)).toList(),
                        Batching.BULK)));
    }

    /**
     * An application with unreliable clocks has the nodes stamp its writes. A table in Keyspaces may take no timestamps
     * until it is altered for a migration, and protocol v3 has no unset values.
     */
    static boolean isNeededIn(Side legacy) {
        StoreClient store = legacy.store();
        return store.stampsWrites()
                || !store.hasUnsetValues()
                || (store.capabilities().isKeyspaces() && legacy.isApplicationsOwn());
    }

    CompletableFuture<Void> send(RequestOptions options, Deadline deadline) {
        return Futures.forEach(rounds, 1, round -> round.send(options, deadline));
    }
}
