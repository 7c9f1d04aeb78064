package io.dateline.internal.write;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.Observer;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.store.Observation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the writes of one version of a table, each under a lease on its routes. No route change settles before they end. */
public record LeasedWriter(
        Catalogs catalogs,
        Table table,
        RouteSource routes,
        Mirror mirror,
        Duration timeLimit,
        Observer observer,
        Workers workers) {

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);

    /** Changes under a lease that has been confirmed, with the stores that must acknowledge them. */
    record Leased(LeasedWriter writer, RouteSource.Lease lease, RoutedChanges changes, Map<Role, Side> sides) {
        /** Throws while no store may decide. {@link #whileUndecided} then tries again, with a new lease. */
        Role decider(Change change) {
            return lease.decider(writer.table, change.partition(), change.times())
                    .orElseThrow(() -> new Undecided(writer.table.name()));
        }
    }

    private static final class Undecided extends RuntimeException {
        private static final long serialVersionUID = 1;

        Undecided(String table) {
            super(table, null, false, false);
        }
    }

    /**
     * Runs a request that writes to legacy alone, provided that every row of these tables is in LEGACY.
     *
     * @return null if some row is not
     */
    public static <T> @Nullable CompletableFuture<T> inLegacy(
            List<LeasedWriter> writers, Supplier<CompletableFuture<T>> send) {
        List<RouteSource.Lease> leases = new ArrayList<>(writers.size());
        Supplier<CompletableFuture<T>> all = null;
        try {
            Supplier<CompletableFuture<T>> nested = send;
            for (LeasedWriter writer : writers) {
                RouteSource.Lease lease = writer.routes.beginWrite();
                leases.add(lease);
                if (!lease.routes().isAllIn(Phase.LEGACY)) {
                    return null;
                }
                Supplier<CompletableFuture<T>> inner = nested;
                nested = () -> writer.confirmed(lease, lease.routes().phases(), Deadline.in(writer.timeLimit), inner);
            }
            all = nested;
        } finally {
            if (all == null) {
                leases.forEach(RouteSource.Lease::close);
            }
        }
        return Futures.attempt(all).whenComplete((result, error) -> leases.forEach(RouteSource.Lease::close));
    }

    /** Tries a write until some store may decide on its rows. It holds no lease meanwhile, since the wait is for a step to settle. */
    static <T extends @Nullable Object> CompletableFuture<T> whileUndecided(
            Workers workers, Deadline deadline, Supplier<CompletableFuture<T>> write) {
        return Futures.attempt(write).exceptionallyCompose(error -> {
            if (!(Futures.unwrap(error) instanceof Undecided undecided)) {
                return failedFuture(error);
            } else if (deadline.remainingNanos() > 2 * BETWEEN_LOOKS.toNanos()) {
                return workers.then(Futures.after(BETWEEN_LOOKS), later -> whileUndecided(workers, deadline, write));
            }
            return failedFuture(new StoreException(
                    ("Table %s: a conditional write or a change to a list was not sent, since its rows are passing from one store to the other. "
                                    + "Repeat it once their last step has settled. After a forced move, they must be verified too.")
                            .formatted(undecided.getMessage()),
                    new TimeoutException()));
        });
    }

    /** Begins on the caller's thread, and may complete on a driver's. */
    <T extends @Nullable Object> CompletableFuture<T> run(
            List<Change> changes, Deadline deadline, Function<Leased, CompletableFuture<T>> send) {
        RouteSource.Lease lease = routes.beginWrite();
        return Futures.attempt(() -> {
                    RoutedChanges routed = RoutedChanges.of(table, lease.routes(), changes);
                    return confirmed(
                            lease,
                            routed.byPhase().keySet(),
                            deadline,
                            () -> workers.then(
                                    catalogs.covering(table, routed.needs()),
                                    sides -> send.apply(new Leased(this, lease, routed, sides))));
                })
                .whenComplete((result, error) -> lease.close());
    }

    /** The lease is confirmed before the write is sent, and again before it is acknowledged. */
    private <T extends @Nullable Object> CompletableFuture<T> confirmed(
            RouteSource.Lease lease, Set<Phase> phases, Deadline deadline, Supplier<CompletableFuture<T>> send) {
        Observation observation =
                Observation.begin(observer, table.spec().qualifiedName(), Observer.Operation.WRITE, () -> phases);
        return workers.then(lease.confirm(phases), leased -> send.get())
                .thenCompose(result -> lease.confirm(phases).handle((leased, lost) -> {
                    checkAcknowledged(lease, phases, deadline, lost);
                    return result;
                }))
                .whenComplete((result, error) -> observation.end(error));
    }

    /** The cause is always a time-out, which tells the caller that the write may have been applied. */
    @SuppressWarnings("ReferenceEquality") // Routes are replaced only when they change.
    private void checkAcknowledged(
            RouteSource.Lease lease, Set<Phase> phases, Deadline deadline, @Nullable Throwable lost) {
        if (lost != null) {
            Throwable cause = Futures.unwrap(lost);
            throw new StoreException(
                    String.valueOf(cause.getMessage()),
                    new TimeoutException().initCause(cause),
                    cause instanceof StoreException failure ? failure.store() : null);
        }
        if (deadline.hasPassed() && !(phases.equals(Set.of(Phase.LEGACY)) && routes.current() == lease.routes())) {
            throw new StoreException(
                    "Table %s: a write took longer than %s, so it is not acknowledged. Repeat it."
                            .formatted(table.name(), timeLimit),
                    new TimeoutException());
        }
    }
}
