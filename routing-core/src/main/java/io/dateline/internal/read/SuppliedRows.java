package io.dateline.internal.read;

import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Step;
import io.dateline.internal.query.Ordering;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A leaf of a plan whose rows come from the user's code, which runs on threads that may block. */
final class SuppliedRows implements Source {
    private static final int ROWS_PER_TURN = 1000;

    private final Requests requests;
    private final Executor executor;
    private final Supplier<List<Cells>> read;
    private final boolean inTurns;
    private Iterator<Cells> rows = Collections.emptyIterator();
    private @Nullable CompletableFuture<List<Cells>> pending;
    private boolean more = true;

    /** A supplied legacy, and the threads for its lookups, which are few so that one query cannot flood it. */
    record Access(SuppliedLegacy legacy, Executor lookups, Executor scans) {
        private static final int LOOKUPS_AT_ONCE = 10;

        Access(SuppliedLegacy legacy, Workers workers) {
            this(legacy, workers.blocking(LOOKUPS_AT_ONCE), workers.blocking());
        }

        Source lookup(Step.Lookup lookup, Ordering order, Requests requests) {
            Table table = lookup.table().logical();
            Supplier<List<Cells>> find = () ->
                    legacy
                            .find(Lists.lazily(lookup.partitions(), PhysicalPartitionKey::logical), lookup.times())
                            .stream()
                            .filter(row -> lookup.ranges().stream().anyMatch(range -> range.holds(table, row)))
                            .sorted(order)
                            .toList();
            return new SuppliedRows(requests, lookups, find, false);
        }

        Source scan(Requests requests) {
            SuppliedLegacy.Everything everything = legacy.all();
            requests.whenCancelled(() -> scans.execute(everything::close));
            Supplier<List<Cells>> turn = () -> {
                List<Cells> rows = everything.next(ROWS_PER_TURN);
                if (rows.size() < ROWS_PER_TURN) {
                    everything.close();
                }
                return rows;
            };
            return new SuppliedRows(requests, scans, turn, true);
        }
    }

    private SuppliedRows(Requests requests, Executor executor, Supplier<List<Cells>> read, boolean inTurns) {
        this.requests = requests;
        this.executor = executor;
        this.read = read;
        this.inTurns = inTurns;
    }

    @Override
    public void start() {
        if (more && pending == null) {
            pending = requests.track(() -> CompletableFuture.supplyAsync(read, executor));
        }
    }

    @Override
    public @Nullable Cells poll() {
        while (!rows.hasNext()) {
            start();
            if (pending == null || !pending.isDone()) {
                return null;
            }
            List<Cells> turn = Futures.await(pending);
            pending = null;
            more = inTurns && turn.size() == ROWS_PER_TURN;
            rows = turn.iterator();
        }
        return rows.next();
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return pending;
    }
}
