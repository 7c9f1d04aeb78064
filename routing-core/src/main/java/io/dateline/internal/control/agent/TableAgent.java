package io.dateline.internal.control.agent;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.Steps;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.ResolvedScope;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This instance's part in one table's record: it registers, serves by the routes that it reads, says how far it has come,
 * and takes any step that has become possible. It reads the record when there is news of it, and while a move lasts.
 */
public final class TableAgent {
    private static final Logger LOG = LoggerFactory.getLogger(TableAgent.class);
    private static final int QUICK_POLLS = 10;
    private static final Duration LONGEST_BETWEEN_REPORTS = Duration.ofDays(1);

    private final SharedState shared;
    private final RequestLease lease;
    private final LiveRoutes routes;
    private final SyncRoutes syncRoutes;
    private final Duration poll;
    private final Runnable onNewRoutes;
    private volatile RouteRecord state = RouteRecord.NONE;
    private volatile TargetView target = new TargetView(0, Long.MIN_VALUE, null);
    private volatile long earlierFloor = Long.MIN_VALUE;
    private volatile boolean heldBySilence;
    private volatile boolean succeeded;
    private Deadline hurry = Deadline.in(Duration.ZERO);
    private Deadline nextReport = Deadline.in(Duration.ZERO);
    private Member.@Nullable Progress reported;
    private Standing standing = Standing.SERVING;
    private boolean passedOver;

    private enum Standing {
        SERVING,
        /** It takes no new request, and finishes those under way. */
        CLOSING,
        CLOSED
    }

    /** What this instance last learned of the target. */
    public record TargetView(
            long prepared, long floor, @Nullable String problem) {}

    public TableAgent(SharedState shared, Runnable onNewRoutes) {
        this.shared = shared;
        this.poll = shared.settings().poll();
        this.onNewRoutes = onNewRoutes;
        this.lease = new RequestLease(shared, this::join);
        this.routes = new LiveRoutes(shared.table().name(), shared.settings().writeDeadline(), lease::forWrite);
        this.syncRoutes = new SyncRoutes(routes);
    }

    public String id() {
        return shared.membership().id();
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
        return lease.registeredAs() != null;
    }

    public boolean isHeldBySilence() {
        return heldBySilence;
    }

    /** Whether the instance's lease covers every request. */
    public boolean hasFreshLease() {
        return lease.isFresh();
    }

    /** Completes once the instance's lease covers a read of rows in these phases. */
    public CompletableFuture<Void> leaseToRead(Set<Phase> phases) {
        return lease.forRead(phases);
    }

    public TargetView target() {
        return target;
    }

    public void report(TargetView view) {
        target = view;
    }

    /** Takes the retention floor that this instance keeps to in the last generation's tables, and says if it is new. */
    public boolean reportEarlierFloor(long floor) {
        boolean news = floor != earlierFloor;
        earlierFloor = floor;
        return news;
    }

    /** Lets a retirement settle. Until the instance serves the retired table, the next migration would not wait for it. */
    public void reportSuccession() {
        succeeded = true;
    }

    /** Registers if there is anywhere to, and only then reads the routes: an instance that serves is always counted. */
    public synchronized void join() {
        String id = id();
        String before = lease.registeredAs();
        if ((id.equals(before) && !passedOver)
                || standing == Standing.CLOSED
                || !shared.tables().exist()) {
            return;
        }
        shared.members().register(id, shared.table().spec().fixedRoutes() != null && !shared.stays(), shared.stays());
        passedOver |= before != null && !isListed(before, shared.members().list());
        RouteRecord read = passedOver ? voidVerification() : shared.records().read();
        boolean waitedFor = before != null && !passedOver;
        if (!waitedFor
                && read.version() != state.version()
                && (passedOver || read.map().any(stage -> stage.phase().isAtLeast(Phase.SHADOW_READ)))) {
            routes.revoke("the routes changed while this instance was not registered. Repeat the request.");
        }
        serve(read);
        reported = null;
        report(target.problem());
        if (before != null && !before.equals(id)) {
            shared.members().remove(before);
        }
        passedOver = false;
        lease.registered(id);
        onNewRoutes.run();
    }

    /** One round. Gives the wait before the next, which is short while a step is settling. */
    public synchronized Duration poll() {
        join();
        if (!isRegistered() || standing == Standing.CLOSED) {
            return shared.plane().routine();
        }
        follow(shared.records().read());
        List<Member> members = shared.members().list();
        if (!isListed(requireNonNull(lease.registeredAs()), members)) {
            LOG.warn(
                    "Table {}: instance {} was passed over while it ran, and registers again",
                    shared.table().name(),
                    id());
            passedOver = true;
            join();
            return Duration.ZERO;
        }
        heldBySilence = members.stream().anyMatch(Member::silent);
        boolean busy = state.map().any(Stage::moves) || state.head().settledVersion() < state.version();
        boolean hasLeftTarget = state.head().target() != null && !state.map().any(Stage::routed);
        if ((busy || hasLeftTarget)
                && !Steps.advance(Gates.of(shared, state), id()).head().equals(state.head())) {
            follow(shared.records().update(current -> Steps.advance(Gates.of(shared, current), id())));
            return Duration.ZERO;
        }
        if (busy) {
            return hurry.hasPassed() ? poll : poll.dividedBy(QUICK_POLLS);
        }
        // An instance of an earlier release does not announce its changes, so the record is read at every poll.
        return members.stream().anyMatch(Member::isOutdated)
                ? poll
                : shared.plane().routine();
    }

    /** One round of a process that serves nothing, and so only reads the record. Gives the wait before the next. */
    public synchronized Duration observe() {
        take(shared.records().read());
        return poll;
    }

    /** Deregisters. The caller has stopped serving. */
    public synchronized void leave() {
        Standing was = standing;
        standing = Standing.CLOSED;
        routes.revoke("Dateline has been closed.");
        String registered = lease.registeredAs();
        if (was != Standing.CLOSED && shared.tables().exist()) {
            if (passedOver
                    || (registered != null
                            && !isListed(registered, shared.members().list()))) {
                voidVerification();
            }
            Stream.of(id(), registered).filter(Objects::nonNull).distinct().forEach(shared.members()::remove);
        }
    }

    /** Refuses new requests for good. Progress is still reported while those under way finish. */
    public synchronized void refuseRequests() {
        if (standing == Standing.SERVING) {
            standing = Standing.CLOSING;
        }
        routes.refuse("Dateline has been closed.");
    }

    private void follow(RouteRecord read) {
        try {
            if (read.version() != state.version()) {
                hurry = Deadline.in(poll.multipliedBy(5));
            }
            take(read);
        } catch (ConfigurationException misfit) {
            // It keeps to the routes that it has, which holds the next step up, and says why.
            report(misfit.getMessage());
            throw misfit;
        }
        report(target.problem());
    }

    private void take(RouteRecord read) {
        if (read.version() != state.version()) {
            serve(read);
        } else {
            remember(read);
        }
    }

    private void serve(RouteRecord read) {
        String name = shared.table().name();
        if (read.version() < state.version()) {
            throw new ConfigurationException(
                    name,
                    "its record in %s went back from version %d to %d, as if it had been deleted. Restore it, or restart every instance."
                            .formatted(ControlTables.ROUTES, state.version(), read.version()));
        }
        if (shared.stays() && read.map().any(stage -> stage.phase() != Phase.LEGACY)) {
            throw new ConfigurationException(
                    name,
                    "its next migration has begun, and this instance has the settings from before. Give it those of the other instances.");
        }
        read.checkShape(shared.table());
        remember(read);
        if (standing == Standing.SERVING) {
            routes.serve(read.version(), shared.served(read));
        }
    }

    private void remember(RouteRecord read) {
        RecordHead.Target named = read.head().target();
        boolean news = read.version() != state.version()
                || !Objects.equals(named, state.head().target());
        if (!shared.stays()) {
            shared.catalogs().target().expect(named == null ? null : named.catalog());
        }
        syncRoutes.follow(read.map());
        routes.settled(read.head().settledVersion());
        state = read;
        if (news) {
            onNewRoutes.run();
        }
    }

    private void report(@Nullable String problem) {
        TargetView view = target;
        long version = Math.min(
                routes.oldestVersion(),
                state.head().retired() == null || succeeded ? Long.MAX_VALUE : state.version() - 1);
        Member.Progress progress =
                new Member.Progress(version, view.prepared(), view.floor(), earlierFloor, problem, 0);
        if (nextReport.hasPassed() || !progress.equals(reported)) {
            shared.members().report(id(), progress.at(shared.now()));
            reported = progress;
            nextReport = Deadline.in(LONGEST_BETWEEN_REPORTS);
        }
    }

    private RouteRecord voidVerification() {
        return shared.records()
                .update(current ->
                        current.voiding(ResolvedScope.ROUTED, id(), "an instance was evicted while it still served"));
    }

    private static boolean isListed(String id, List<Member> members) {
        return members.stream().anyMatch(member -> member.id().equals(id));
    }
}
