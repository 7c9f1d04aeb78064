package io.dateline.internal.route;

import java.util.concurrent.CompletableFuture;

/** Gives requests the routes in force, without waiting on a store. */
public interface RouteSource {

    Routes current();

    /** Takes the current routes for a write. No route change settles until the lease is closed. */
    Lease beginWrite();

    interface Lease extends AutoCloseable {
        Routes routes();

        /**
         * Called after the stores have a write and before its caller is told so.
         *
         * @throws DatelineException if the write must not be acknowledged
         */
        void checkStillValid();

        /** As {@link #checkStillValid}, after any wait that an instance needs to be sure of its routes. */
        CompletableFuture<Void> confirm();

        @Override
        void close();
    }
}
