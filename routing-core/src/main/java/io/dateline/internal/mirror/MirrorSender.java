package io.dateline.internal.mirror;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.StagedWrite;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes one attempt to apply to the target changes that legacy took a while ago. */
public final class MirrorSender {
    private final Catalogs catalogs;
    private final LongSupplier providedFrom;
    private final Workers workers;

    /** Takes the row time from which the target is known to have been given its tables. */
    public MirrorSender(Catalogs catalogs, LongSupplier providedFrom, Workers workers) {
        this.catalogs = catalogs;
        this.providedFrom = providedFrom;
        this.workers = workers;
    }

    /**
     * Compresses on the calling thread, which must not be a driver's, but does not wait.
     *
     * @return why the target cannot take some of them, by position, once it has the rest; fails if it is unwell
     */
    CompletableFuture<Map<Integer, String>> deliver(
            Table table, List<Change> changes, Batching batching, Deadline deadline) {
        TimeRange times = Change.span(changes);
        if (times.from() < providedFrom.getAsLong()) {
            // A delete would succeed for want of a table, and leave no tombstone.
            return failedFuture(new StoreException(
                    "Table %s: the target does not have its tables yet".formatted(table.name()), null));
        }
        long known = catalogs.retries().known();
        return workers.then(
                        Futures.attempt(() -> catalogs.side(Role.TARGET, table, times)),
                        side -> send(table, side, changes, batching, deadline))
                .exceptionallyCompose(error -> catalogs.retries()
                        .explains(error, known)
                        .thenCompose(changed -> failedFuture(changed ? outdated(table, error) : error)));
    }

    /** Hides the target's verdict on the statement, which is not one on the changes, so that they are not parked. */
    private static StoreException outdated(Table table, Throwable error) {
        return new StoreException(
                "Table %s: its schema changed while writes were on their way to the target (%s)"
                        .formatted(table.name(), Futures.unwrap(error).getMessage()),
                null);
    }

    private CompletableFuture<Map<Integer, String>> send(
            Table table, Side side, List<Change> changes, Batching batching, Deadline deadline) {
        Map<Integer, String> refused = new HashMap<>();
        StagedWrite staged;
        try {
            staged = stage(table, side, changes, batching);
        } catch (InvalidRequestException someRefused) {
            List<Change> rest = new ArrayList<>();
            for (int i = 0; i < changes.size(); i++) {
                try {
                    stage(table, side, List.of(changes.get(i)), batching);
                    rest.add(changes.get(i));
                } catch (InvalidRequestException e) {
                    refused.put(i, String.valueOf(e.getMessage()));
                }
            }
            staged = stage(table, side, rest, batching);
        }
        return staged.send(RequestOptions.DEFAULT, deadline).thenApply(done -> refused);
    }

    private StagedWrite stage(Table table, Side side, List<Change> changes, Batching batching) {
        long now = Timestamps.now();
        return new StagedWrite(
                table,
                side,
                changes.stream()
                        .filter(change -> change.times().to() > side.tables().floor())
                        .map(change -> aged(change, now))
                        .toList(),
                batching);
    }

    /**
     * Takes the time since a write off its TTL. One that has expired must still hide what it replaced, so it clears its
     * cells. Its TTL is then the shortest there is, for the row marker: none at all would mean "for ever".
     */
    static Change aged(Change change, long nowMicros) {
        if (!(change instanceof Change.Put put) || put.ttl() == 0) {
            return change;
        }
        long left = put.ttl()
                - Math.max(
                        0,
                        TimeUnit.MICROSECONDS.toSeconds(nowMicros - put.stamp().issuedAt()));
        List<@Nullable ByteBuffer> cells = new ArrayList<>(put.cells());
        if (left <= 0) {
            cells.replaceAll(cell -> StoreClient.isUnset(cell) ? cell : null);
        }
        return new Change.Put(put.key(), put.times(), cells, put.insert(), (int) Math.max(1, left), put.stamp());
    }
}
