package io.dateline.internal.control.agent;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.SharedReload;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Expirations;
import io.dateline.internal.control.membership.Membership;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether this instance's {@linkplain Membership lease} still covers a request to one table, and renews it if
 * not. A request is refused only if that fails.
 *
 * <p>A rollback can make reads in READ_TARGET stale, so their lease is short. Everything else can go wrong only after a
 * step forward or a verification, which wait out the long one. Rows in TARGET can renew in the target, so they are served
 * while legacy is down.
 */
final class RequestLease {
    private final SharedState shared;
    private final Membership membership;
    private final long targetReadNanos;
    private final long requestNanos;
    private final long unregisteredNanos;
    private final SharedReload<Boolean> joins;
    private final SharedReload<Boolean> inTarget;
    private volatile @Nullable String registeredAs;
    private volatile Membership.Lease held;
    private volatile Membership.@Nullable Lease heldInTarget;

    /** Takes what registers the instance under its present id, and reads the routes. */
    RequestLease(SharedState shared, Runnable join) {
        this.shared = shared;
        this.membership = shared.membership();
        this.targetReadNanos = TimeUnit.MILLISECONDS.toNanos(membership.terms().targetReads());
        this.requestNanos = TimeUnit.MILLISECONDS.toNanos(membership.terms().requests());
        this.unregisteredNanos = membership.unregisteredLease().toNanos();
        this.held = new Membership.Lease(null, System.nanoTime() - requestNanos - unregisteredNanos);
        Executor threads = shared.plane().workers().blocking();
        this.joins = new SharedReload<>(
                () -> {
                    join.run();
                    return true;
                },
                threads);
        this.inTarget = new SharedReload<>(this::renewInTarget, threads);
    }

    /** The id under which steps wait for this instance; null if it has not registered. */
    @Nullable
    String registeredAs() {
        return registeredAs;
    }

    /** Call once the routes have been read after registering. */
    void registered(String id) {
        registeredAs = id;
    }

    /** Whether the lease covers every request. */
    boolean isFresh() {
        Membership.Lease lease = latest();
        return isWithin(lease, lease.id() == null ? unregisteredNanos : targetReadNanos);
    }

    CompletableFuture<Void> forRead(Set<Phase> phases) {
        return confirm(phases, phases.contains(Phase.READ_TARGET) ? targetReadNanos : requestNanos);
    }

    /** The first step of a new record waits only briefly for instances that have not found the control tables. */
    CompletableFuture<Void> forWrite(Set<Phase> phases) {
        return confirm(phases, latest().id() == null ? unregisteredNanos : requestNanos);
    }

    private CompletableFuture<Void> confirm(Set<Phase> phases, long term) {
        if (isWithin(latest(), term) || phases.isEmpty()) {
            return Futures.done();
        }
        if (shared.catalogs().legacy() == null || !phases.equals(Set.of(Phase.TARGET))) {
            return renew();
        }
        Membership.Lease lease = heldInTarget;
        return lease != null && isWithin(lease, term) && Objects.equals(lease.id(), registeredAs)
                ? Futures.done()
                : inTarget.afterNow().thenCompose(renewed -> renewed ? Futures.done() : renew());
    }

    /** Renews the lease. A renewal that began after the request did covers that request, however long it takes to answer. */
    private CompletableFuture<Void> renew() {
        return Futures.all(List.of(membership
                .renew()
                .thenCompose(
                        lease -> Objects.equals(lease.id(), registeredAs) ? completedFuture(true) : joins.afterNow())
                .exceptionallyCompose(error -> failedFuture(refusal(Futures.unwrap(error))))));
    }

    private boolean renewInTarget() {
        Membership.Lease lease = new Membership.Lease(registeredAs, System.nanoTime());
        String id = lease.id();
        boolean renewed =
                id != null && !Expirations.isMarkedIn(shared.catalogs().target().store(), id);
        if (renewed) {
            heldInTarget = lease;
        }
        return renewed;
    }

    /** The latest lease under the id that is registered for this table. One under a new id counts once that is registered. */
    @SuppressWarnings("ReferenceEquality") // Each reading makes a new lease.
    private Membership.Lease latest() {
        Membership.Lease lease = membership.lease();
        Membership.Lease known = held;
        if (lease == known || !Objects.equals(lease.id(), registeredAs)) {
            return known;
        }
        held = lease;
        return lease;
    }

    private Throwable refusal(Throwable error) {
        return error instanceof StoreException failure
                ? new StoreException(
                        "Table %s: this instance's routes may be out of date, and it cannot confirm them. %s"
                                .formatted(shared.table().name(), failure.getMessage()),
                        failure.getCause(),
                        shared.tables().store().role().asStores())
                : error;
    }

    private static boolean isWithin(Membership.Lease lease, long nanos) {
        return System.nanoTime() - lease.begunNanos() < nanos;
    }
}
