package io.dateline.internal.control;

import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.moves.FixedRoute;
import io.dateline.internal.control.moves.Mover;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.migration.AuditEntry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a table's settings against its record and its target, and brings the record into line with a fixed route. */
final class StartUp {
    private static final Logger LOG = LoggerFactory.getLogger(StartUp.class);

    private final SharedState shared;
    private final TableAgent agent;
    private final Workers workers;
    private final Table table;
    private final @Nullable FixedRoute fixed;
    private RecordHead.@Nullable Target provided;
    private volatile boolean hasStoredDefinition;

    StartUp(SharedState shared, TableAgent agent) {
        this.shared = shared;
        this.agent = agent;
        this.workers = shared.plane().workers();
        this.table = shared.table();
        TableConfig.FixedRoutes routes = table.spec().fixedRoutes();
        this.fixed = routes == null || shared.stays() ? null : new FixedRoute(shared, routes);
    }

    /** What the target was given; null if it is not needed, or was not reached. */
    RecordHead.@Nullable Target provided() {
        return provided;
    }

    /** Leaves the instance registered, unless the table has no target, route or record. */
    void run(boolean hasTarget) {
        RouteRecord state = shared.records().read();
        state.checkShape(table);
        shared.catalogs().lastGenerationsTables().ifPresent(this::provideAhead);
        if (shared.stays()) {
            agent.poll();
            return;
        }
        RecordHead.Target named = state.head().target();
        shared.catalogs().target().expect(named == null ? null : named.catalog());
        if (state.head().retired() == null) {
            withLegacy(state, hasTarget);
        }
        agent.poll();
        storeDefinition();
    }

    /** Waits for the steps of a fixed route. Every phase on the way is safe to serve in, so it never fails. */
    void awaitFixedRoute() {
        if (fixed == null || agent.state().head().retired() != null) {
            return;
        }
        Deadline deadline = Deadline.in(shared.settings().startupWait());
        if (awaitSteps(deadline) && fixed.isUnfinished(agent.state())) {
            // An instance that began without control tables writes to legacy alone until its lease ends.
            Duration left = shared.membership()
                    .unregisteredLease()
                    .minus(shared.tables().age());
            Futures.pause(left.isNegative() ? Duration.ZERO : left);
            // One that registered meanwhile was not there when the step settled.
            while (!isServedEverywhere()) {
                if (deadline.hasPassed()) {
                    LOG.warn(
                            "Table {}: serving in SHADOW_READ, since an instance has yet to take that step. The next start-up applies the fixed route again.",
                            table.name());
                    return;
                }
                Futures.pause(shared.membership().unregisteredPoll().dividedBy(20));
            }
            shared.records().update(current -> fixed.finish(current, agent.id()));
            agent.poll();

            awaitSteps(deadline);
        }
    }

    private boolean isServedEverywhere() {
        long awaited = shared.records().read().map().latest(Stage::awaitedVersion);
        return shared.members().listAll().stream()
                .allMatch(member -> member.progress().version() >= awaited);
    }

    /** Gives whether the rows came to rest. */
    private boolean awaitSteps(Deadline deadline) {
        while (agent.state().map().any(agent.state()::isUnderWay)) {
            if (deadline.hasPassed() || agent.isHeldBySilence()) {
                Gates gates = Gates.view(shared, shared.records().update(this::gated));
                Mover.progress(gates, gates.state().map().stages(stage -> true))
                        .ifPresent(hold -> LOG.warn(
                                "Table {}: serving before its fixed route is reached. The instances go on with the steps that are recorded. {}",
                                table.name(),
                                hold.reason()));
                return false;
            }
            Futures.pause(Duration.ofMillis(5));
        }
        return true;
    }

    /**
     * Makes a fixed route that is held up stop at the gate after all. Its {@code confirm} token vouched only for the rows
     * as they were at start-up. Writes made since then reach one store, and would be hidden when the route goes on.
     */
    private RouteRecord gated(RouteRecord state) {
        RouteRecord gated = state.withMap(state.map()
                .withStages(stage ->
                        stage.crossesGate() && !stage.verifiable() ? stage.headingFor(stage.goal(), false) : stage));
        if (gated.version() == state.version()) {
            return state;
        }
        String detail = "It is held up while writes reach only one store, so it will stop at the gate. "
                + "A restart then applies it again.";
        LOG.warn("Table {}: its fixed route no longer skips the gate. {}", table.name(), detail);
        return gated.noting(agent.id(), AuditEntry.Action.FIXED_ROUTE, detail);
    }

    private void withLegacy(RouteRecord state, boolean hasTarget) {
        RouteMap intended = fixed == null ? state.map() : fixed.aim(state);
        boolean staysRouted = intended.any(stage -> stage.goal() != Phase.LEGACY);
        Optional<String> bypasses = staysRouted ? shared.unacknowledged() : Optional.empty();
        if (bypasses.isPresent()) {
            throw new ConfigurationException(table.name(), "its route is past LEGACY. " + bypasses.get());
        }
        if (intended.any(stage -> stage.phase() == Phase.LEGACY && stage.advances()) && !intended.equals(state.map())) {
            shared.unroutable().against(intended).ifPresent(reason -> {
                throw new ConfigurationException(table.name(), "its route would take rows out of LEGACY. " + reason);
            });
        }
        boolean mustReach = !intended.equals(state.map())
                && intended.any(stage -> stage.advances() && stage.goal().isAtLeast(Phase.HANDOVER));
        boolean reached = intended.any(Stage::routed) && reachTarget(mustReach, staysRouted);
        if (fixed != null) {
            // A rehearsal, so that a refusal comes before anything is created.
            fixed.apply(state, reached, agent.id());
        }
        if (hasTarget || fixed != null) {
            shared.createTables();
        }
        if (reached && staysRouted && (fixed != null || state.head().target() != null)) {
            boolean relied = fixed != null
                    && !intended.equals(state.map())
                    && intended.any(stage -> stage.goal().isAtLeast(Phase.HANDOVER));
            provide(intended.routedFrom().orElseThrow(), relied);
            List<String> unsupported =
                    provided != null && !intended.equals(state.map()) && intended.any(Stage::advances)
                            ? shared.unsupported()
                            : List.of();
            if (!unsupported.isEmpty()) {
                throw new ConfigurationException(
                        table.name(), "its route would take rows forward. " + String.join(" ", unsupported));
            }
        }
        if (hasTarget || fixed != null) {
            // Registered first, so that the steps cannot settle and be forgotten without this instance.
            agent.join();
            shared.records().update(current -> {
                RouteRecord next = shared.recorded(current);
                next = fixed == null ? next : fixed.apply(next, reached, agent.id());
                return provided == null || !next.map().any(Stage::routed) ? next : next.provided(table, provided);
            });
        }
    }

    /** Tables are made well ahead, so the instance can serve although it cannot make the next just now. */
    private void provideAhead(TargetCatalog tables) {
        tables.refresh();
        try {
            tables.provideAhead();
        } catch (StoreException e) {
            LOG.warn("Table {}: its coming tables are left to the next upkeep: {}", table.name(), e.getMessage());
        }
    }

    /** Only Spark needs it, so an instance serves without it until it is registered and every datacenter is up. Blocks. */
    void storeDefinition() {
        if (!hasStoredDefinition
                && !shared.stays()
                && agent.isRegistered()
                && shared.tables().shortage().isEmpty()) {
            Definition.store(shared.catalogs(), shared.settings());
            hasStoredDefinition = true;
        }
    }

    /**
     * A target that is down stops start-up only if a fixed route is about to depend on it. Otherwise the instance is
     * needed: to serve the rows that are in legacy, and to roll the others back.
     */
    private boolean reachTarget(boolean mustReach, boolean staysRouted) {
        CompletableFuture<Side> reading =
                CompletableFuture.supplyAsync(shared.catalogs().target()::refresh, workers.blocking());
        Duration patience = shared.settings().startupWait().dividedBy(3);
        try {
            Futures.await(mustReach ? reading : reading.orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS));
            return true;
        } catch (DatelineException e) {
            if (mustReach || (staysRouted && e instanceof ConfigurationException)) {
                throw e;
            }
            startWithoutTarget(e);
            return false;
        }
    }

    private void provide(long from, boolean required) {
        try {
            provided = shared.provide(from);
        } catch (StoreException e) {
            if (required) {
                throw e;
            }
            startWithoutTarget(e);
        }
    }

    private void startWithoutTarget(DatelineException cause) {
        LOG.warn(
                "Table {}: starting without the target, which is tried again in the background: {}",
                table.name(),
                cause.getMessage());
        agent.report(new TableAgent.TargetView(0, Long.MIN_VALUE, cause.getMessage()));
    }
}
