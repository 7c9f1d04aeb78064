package io.dateline.internal.route;

import io.dateline.Phase;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Gives requests the routes in force, without waiting on a store. */
public interface RouteSource {

    Routes current();

    /** Takes the current routes for a write. No route change settles until the lease is closed. */
    Lease beginWrite();

    interface Lease extends AutoCloseable {
        Routes routes();

        /**
         * The store that decides a write whose effect depends on what these rows hold. It is empty while instances may
         * disagree on that, or while neither store is known to have every row.
         */
        Optional<Role> decider(Table table, PartitionKey partition, TimeRange times);

        /**
         * Completes once this instance may rely on its routes for rows in these phases, and fails if it cannot. A write
         * calls it before it is sent, and again before its caller is told that the stores have it.
         */
        CompletableFuture<Void> confirm(Set<Phase> phases);

        @Override
        void close();
    }
}
