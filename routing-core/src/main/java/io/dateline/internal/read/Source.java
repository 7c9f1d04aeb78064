package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A stream of rows that is pulled without blocking. One thread at a time drives a whole tree of sources: the caller's
 * own in a blocking read, and a worker in an asynchronous one. Driver threads only complete the futures it waits on.
 */
interface Source {

    /** Sends the first requests, if that has not been done. Polling does so too. */
    void start();

    /** The next row, or null if there is none for now. Throws if a request failed. */
    @Nullable
    Cells poll();

    /** After a poll that gave null: what to wait for before the next, or null if there are no more rows. */
    @Nullable
    CompletableFuture<?> blockedOn();
}
