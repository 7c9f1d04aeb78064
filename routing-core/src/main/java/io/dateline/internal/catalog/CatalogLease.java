package io.dateline.internal.catalog;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.SharedReload;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * How long a reading of the catalog shows that a later period still has no table. Another instance may record one at
 * any time, as when it has a longer {@code ahead}. It first claims the catalog and waits out a {@link #TERM}, and a
 * catalog that is claimed gives no lease.
 */
final class CatalogLease {
    static final Duration TERM = Duration.ofSeconds(3);

    private static final long RENEWAL_NANOS = TERM.toNanos() / 2;

    private final SharedReload<Side> renewals;
    private volatile Grant grant = new Grant(0, Deadline.in(Duration.ZERO), new AtomicBoolean());

    private record Grant(long version, Deadline end, AtomicBoolean renewing) {}

    /** Takes what reads the catalog's version again, and calls {@link #grant} if it may. */
    CatalogLease(Supplier<Side> renew, Executor executor) {
        this.renewals = new SharedReload<>(renew, executor);
    }

    /** Takes a deadline that was set before that version was read. */
    void grant(long version, Deadline end) {
        grant = new Grant(version, end, new AtomicBoolean());
    }

    /** The side of a version while its lease lasts, and otherwise the present one. Requests keep the lease renewed. */
    CompletableFuture<Side> confirm(long version, Side known) {
        Grant held = grant;
        long left = held.version() == version ? held.end().remainingNanos() : 0;
        if (left <= 0) {
            return renewals.afterNow();
        }
        if (left < RENEWAL_NANOS && held.renewing().compareAndSet(false, true)) {
            // If this fails, the request that finds the lease ended meets the same fault.
            var unused = renewals.afterNow();
        }
        return completedFuture(known);
    }
}
