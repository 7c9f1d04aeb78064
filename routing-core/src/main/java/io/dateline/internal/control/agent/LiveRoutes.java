package io.dateline.internal.control.agent;

import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes that this instance serves by, and the count of writes still under way by earlier ones. */
public final class LiveRoutes implements RouteSource {
    private static final Logger LOG = LoggerFactory.getLogger(LiveRoutes.class);

    private final String table;
    private final Duration writeDeadline;
    private final Function<Set<Phase>, CompletableFuture<Void>> instanceLease;
    private final Deque<Epoch> draining = new ArrayDeque<>();
    private volatile Epoch current = new Epoch(0, RouteMap.LEGACY, Routes.LEGACY);
    private volatile long settledVersion;
    private Set<Phase> logged = Set.of();

    /** The time for which one version is served. It is itself the lease of every write that began in it. */
    private final class Epoch implements Lease {
        final long version;
        final RouteMap map;
        final Routes routes;
        final AtomicInteger writes = new AtomicInteger();
        volatile @Nullable String revoked;
        /** Once the epoch has ended: when the deadline of its last write passes. */
        Deadline over = Deadline.in(Duration.ZERO);

        Epoch(long version, RouteMap map, Routes routes) {
            this.version = version;
            this.map = map;
            this.routes = routes;
        }

        @Override
        public Routes routes() {
            return routes;
        }

        @Override
        public Optional<Role> decider(Table logical, PartitionKey partition, TimeRange times) {
            List<Stage> stages = map.stages(logical.accounts().of(partition), times);
            return stages.stream()
                    .findFirst()
                    .map(Stage::decider)
                    .filter(first -> stages.stream()
                            .allMatch(stage -> stage.decider() == first && stage.canDecide(settledVersion)));
        }

        @Override
        public CompletableFuture<Void> confirm(Set<Phase> phases) {
            return instanceLease.apply(phases).thenRun(this::checkStillValid);
        }

        void checkStillValid() {
            String reason = revoked;
            if (reason != null) {
                throw new StoreException("Table %s: %s".formatted(table, reason), null);
            }
        }

        @Override
        public void close() {
            writes.decrementAndGet();
        }
    }

    /** Takes what confirms the instance's lease for a write to rows in some phases. */
    LiveRoutes(String table, Duration writeDeadline, Function<Set<Phase>, CompletableFuture<Void>> instanceLease) {
        this.table = table;
        this.writeDeadline = writeDeadline;
        this.instanceLease = instanceLease;
    }

    @Override
    public Routes current() {
        Epoch epoch = current;
        epoch.checkStillValid();
        return epoch.routes;
    }

    @Override
    public Lease beginWrite() {
        while (true) {
            Epoch epoch = current;
            epoch.checkStillValid();
            epoch.writes.incrementAndGet();
            // Counted while it was still current, so whoever ends the epoch will see this write.
            if (epoch == current) {
                return epoch;
            }
            epoch.close();
        }
    }

    synchronized void serve(long version, RouteMap map) {
        replace(new Epoch(version, map, map.routes(Stage::phase)));
        Set<Phase> phases = current.routes.phases();
        if (!phases.equals(logged)) {
            logged = phases;
            LOG.info("Table {} is routed, and has rows in {}", table, phases);
        }
    }

    /** Takes the latest version that every instance is known to serve by. */
    void settled(long version) {
        settledVersion = version;
    }

    /** Refuses new requests until routes are served again. Writes under way may finish. */
    synchronized void refuse(String reason) {
        Epoch refusing = new Epoch(current.version, current.map, current.routes);
        refusing.revoked = reason;
        replace(refusing);
    }

    /** As {@link #refuse}, and no write under way is acknowledged. */
    synchronized void revoke(String reason) {
        refuse(reason);
        draining.forEach(epoch -> epoch.revoked = reason);
        draining.clear();
    }

    /** The oldest version under which a write may yet be acknowledged. */
    synchronized long oldestVersion() {
        return isDrained() ? current.version : draining.getFirst().version;
    }

    public synchronized boolean isDrained() {
        draining.removeIf(epoch -> epoch.writes.get() == 0 || epoch.over.hasPassed());
        return draining.isEmpty();
    }

    private void replace(Epoch next) {
        Epoch ended = current;
        current = next;
        ended.over = Deadline.in(writeDeadline);
        draining.add(ended);
    }
}
