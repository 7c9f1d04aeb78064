package io.dateline.internal.control.agent;

import io.dateline.ConfigurationException;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.Steps;
import io.dateline.internal.control.membership.Registrations;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.AuditEntry;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This instance's part in the record: it registers, serves by the routes that it reads, says how far it has come, and
 * takes any step that has become possible. Requests never wait for it, but for the one case in {@link #vouch}.
 */
public final class TableAgent {
    private static final Logger LOG = LoggerFactory.getLogger(TableAgent.class);
    private static final int QUICK_POLLS = 10;

    private final SharedState shared;
    private final Workers workers;
    private final LiveRoutes routes;
    private final SyncRoutes syncRoutes;
    private final Duration poll;
    private final Runnable onNewRoutes;
    private final Object looking = new Object();
    private @Nullable CompletableFuture<Void> nextLook;

    private volatile String id = Registrations.newId();
    private volatile RouteRecord state = RouteRecord.NONE;
    private volatile Standing standing = Standing.UNREGISTERED;
    private volatile Deadline lease = Deadline.in(Duration.ZERO);
    private volatile TargetView target = new TargetView(0, Long.MIN_VALUE, null);
    private volatile boolean heldBySilence;
    private Deadline hurry = Deadline.in(Duration.ZERO);
    private Deadline nextBeat = Deadline.in(Duration.ZERO);
    private Registrations.@Nullable Beat lastBeat;
    private boolean closing;

    private enum Standing {
        /** There were no control tables, so every row was in LEGACY. */
        UNREGISTERED,
        REGISTERED,
        EVICTED,
        CLOSED
    }

    /** What this instance last learned of the target, as its heartbeat reports it. */
    public record TargetView(
            long prepared, long floor, @Nullable String problem) {}

    public TableAgent(SharedState shared, Workers workers, Runnable onNewRoutes) {
        this.shared = shared;
        this.workers = workers;
        this.poll = shared.settings().poll();
        this.onNewRoutes = onNewRoutes;
        this.routes = new LiveRoutes(shared.table().name(), shared.settings().writeDeadline(), this::vouch);
        this.syncRoutes = new SyncRoutes(routes);
    }

    public String id() {
        return id;
    }

    public LiveRoutes routes() {
        return routes;
    }

    public SyncRoutes syncRoutes() {
        return syncRoutes;
    }

    /** The record as last read. */
    public RouteRecord state() {
        return state;
    }

    public boolean isRegistered() {
        return standing == Standing.REGISTERED;
    }

    public boolean isHeldBySilence() {
        return heldBySilence;
    }

    public TargetView target() {
        return target;
    }

    public void report(TargetView view) {
        target = view;
    }

    /** Registers if there is anywhere to, and only then reads the routes: an instance that serves is always counted. */
    public synchronized void join() {
        if (standing == Standing.REGISTERED || standing == Standing.CLOSED) {
            return;
        }
        Deadline renewed = Deadline.in(shared.unregisteredLease());
        if (!shared.tables().exist()) {
            lease = renewed;
            return;
        }
        Definition.store(shared.catalogs(), shared.settings());
        shared.members().register(id, shared.table().spec().fixedRoutes() != null, poll);
        RouteRecord read = standing == Standing.EVICTED
                ? voidVerification()
                : shared.records().read();
        if (read.map().any(stage -> stage.phase().isAtLeast(Phase.SHADOW_READ))) {
            routes.revoke("the routes changed before this instance had registered. Repeat the request.");
        }
        serve(read);
        standing = Standing.REGISTERED;
    }

    /** One round. Gives the wait before the next, which is short while a step is settling. */
    public synchronized Duration poll() {
        join();
        if (standing != Standing.REGISTERED) {
            return shared.unregisteredPoll();
        }
        follow(shared.records().read());
        Gates gates = new Gates(shared, state);
        if (gates.members().stream().noneMatch(member -> member.id().equals(id))) {
            rejoin();
            return Duration.ZERO;
        }
        for (Registrations.Member member : gates.members()) {
            if (member.isDeadNeighbour()) {
                evict(member, id, "its process on this host has ended");
                return Duration.ZERO;
            }
        }
        heldBySilence = gates.members().stream().anyMatch(Registrations.Member::isSilent);
        if (!Steps.advance(gates, id).head().equals(state.head())) {
            follow(shared.records().update(current -> Steps.advance(new Gates(shared, current), id)));
            return Duration.ZERO;
        }
        boolean busy = state.map().any(Stage::moves) || state.head().settledVersion() < state.version();
        return busy && !hurry.hasPassed() ? poll.dividedBy(QUICK_POLLS) : poll;
    }

    /** One round of a process that serves nothing, and so only reads the record. Gives the wait before the next. */
    public synchronized Duration observe() {
        RouteRecord read = shared.records().read();
        if (read.version() != state.version()) {
            serve(read);
        } else {
            take(read);
        }
        return poll;
    }

    public void evict(Registrations.Member member, String by, String reason) {
        shared.records()
                .update(current -> current.noting(
                                by, AuditEntry.Action.EVICTION, "Instance " + member.id() + ": " + reason)
                        .voiding(ResolvedScope.ROUTED, by, "the evicted instance may have left a write in one store"));
        shared.members().remove(member.id());
    }

    /** Deregisters. The caller has stopped serving. */
    public synchronized void leave() {
        Standing was = standing;
        standing = Standing.CLOSED;
        routes.revoke("Dateline has been closed.");
        if (was != Standing.CLOSED && shared.tables().exist()) {
            if (was == Standing.EVICTED
                    || (was == Standing.REGISTERED
                            && shared.members().list().stream()
                                    .noneMatch(member -> member.id().equals(id)))) {
                voidVerification();
            }
            shared.members().remove(id);
        }
    }

    /** Refuses new requests for good. The heartbeat goes on while those under way finish. */
    public synchronized void refuseRequests() {
        closing = true;
        routes.refuse("Dateline has been closed.");
    }

    private void follow(RouteRecord read) {
        try {
            if (read.version() != state.version()) {
                serve(read);
                hurry = Deadline.in(poll.multipliedBy(5));
            } else {
                take(read);
            }
        } catch (ConfigurationException misfit) {
            // It keeps to the routes that it has, which holds the next step up, and says why.
            beat(misfit.getMessage());
            throw misfit;
        }
        beat(target.problem());
    }

    private void serve(RouteRecord read) {
        if (read.version() < state.version()) {
            throw new ConfigurationException(
                    shared.table().name(),
                    "its record in %s went back from version %d to %d, as if it had been deleted. Restore it, or restart every instance."
                            .formatted(ControlTables.ROUTES, state.version(), read.version()));
        }
        read.checkShape(shared.table());
        take(read);
        if (!closing) {
            routes.serve(read.version(), read.map().routes(Stage::phase));
        }
    }

    private void take(RouteRecord read) {
        RecordHead.Target named = read.head().target();
        boolean news = read.version() != state.version()
                || !Objects.equals(named, state.head().target());
        shared.catalogs().target().expect(named == null ? null : named.catalog());
        syncRoutes.follow(read.map());
        state = read;
        if (news) {
            onNewRoutes.run();
        }
    }

    private void beat(@Nullable String problem) {
        TargetView view = target;
        Registrations.Beat beat =
                new Registrations.Beat(routes.oldestVersion(), view.prepared(), view.floor(), problem, shared.now());
        if (nextBeat.hasPassed() || !beat.timeless().equals(lastBeat)) {
            shared.members().beat(id, beat);
            lastBeat = beat.timeless();
            nextBeat = Deadline.in(poll.dividedBy(2));
        }
    }

    private void rejoin() {
        routes.revoke("this instance was evicted, and is registering again. Repeat the request.");
        standing = Standing.EVICTED;
        LOG.error(
                "Table {}: instance {} was evicted while it ran, so its writes may have missed a store. Verify the table again.",
                shared.table().name(),
                id);
        id = Registrations.newId();
        lastBeat = null;
        join();
    }

    private RouteRecord voidVerification() {
        return shared.records()
                .update(current ->
                        current.voiding(ResolvedScope.ROUTED, id, "an instance was evicted while it still served"));
    }

    /**
     * An instance that is not registered is not waited for, so it must know that there is still no record. Polling keeps
     * that knowledge fresh. Only after a stall does a write wait for one more look.
     */
    private CompletableFuture<Void> vouch() {
        if (standing != Standing.UNREGISTERED || !lease.hasPassed()) {
            return Futures.done();
        }
        // Writes share a look that has yet to begin. One already under way may have been made too early for them.
        synchronized (looking) {
            if (nextLook == null) {
                nextLook = CompletableFuture.runAsync(this::look, workers.blocking());
            }
            return nextLook.copy();
        }
    }

    private synchronized void look() {
        synchronized (looking) {
            nextLook = null;
        }
        if (lease.hasPassed()) {
            join();
        }
    }
}
