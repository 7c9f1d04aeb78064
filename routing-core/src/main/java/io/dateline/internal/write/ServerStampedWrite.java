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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A write to rows in LEGACY by an application that has the nodes stamp its writes, as one with unreliable clocks does.
 * Without timestamps of their own, two changes to one row keep their order only if the second is sent after the first.
 */
final class ServerStampedWrite {
    private final List<StagedWrite> rounds = new ArrayList<>();

    ServerStampedWrite(Table table, Side legacy, List<Change> changes) {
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

    CompletableFuture<Void> send(RequestOptions options, Deadline deadline) {
        return Futures.forEach(rounds, 1, round -> round.send(options, deadline));
    }
}
