package io.dateline.internal.control;

import io.dateline.DatelineException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.moves.SpotCheck;
import io.dateline.internal.control.moves.TableMigration;
import io.dateline.internal.control.moves.Verifications;
import io.dateline.internal.control.upkeep.JournalUpkeep;
import io.dateline.internal.control.upkeep.ReadRoutes;
import io.dateline.internal.control.upkeep.RecordGuard;
import io.dateline.internal.control.upkeep.SchemaRepairs;
import io.dateline.internal.control.upkeep.SchemaUpkeep;
import io.dateline.internal.control.upkeep.TargetUpkeep;
import io.dateline.internal.mirror.JournalReplayer;
import io.dateline.internal.mirror.Marker;
import io.dateline.internal.mirror.Mender;
import io.dateline.internal.mirror.MirrorSender;
import io.dateline.internal.mirror.TargetMirror;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Mirror;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowReport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Everything that decides one table's routes on one instance, and carries writes to the target while it may be sick.
 *
 * <p>The rule that all of it serves: at any moment, the instances hold a row in at most two neighbouring phases, and
 * any two neighbouring phases are safe together. So rows move one phase at a time, and take the next step only when
 * every registered instance has the last one and has finished the writes that it began before.
 */
public final class TableControl implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableControl.class);

    private final SharedState shared;
    private final Supplier<ShadowReport> shadowReads;
    private final Workers workers;
    private final TableAgent agent;
    private final SchemaRepairs schemaRepairs;
    private final TargetMirror mirror;
    private final JournalReplayer replayer;
    private final JournalUpkeep journalUpkeep;
    private final List<PeriodicTasks.Handle> upkeep = new CopyOnWriteArrayList<>();
    private final List<PeriodicTasks.Handle> polling = new CopyOnWriteArrayList<>();

    private TableControl(
            SharedState shared,
            Supplier<ShadowReport> shadowReads,
            Function<SyncGates, Mender> menders,
            Workers workers) {
        this.shared = shared;
        this.shadowReads = shadowReads;
        this.workers = workers;
        this.agent = new TableAgent(shared, workers, () -> upkeep.forEach(PeriodicTasks.Handle::wake));
        this.schemaRepairs = new SchemaRepairs(shared, agent);
        shared.catalogs().target().guardWith(new RecordGuard(shared, agent));
        MirrorSender sender =
                new MirrorSender(shared.catalogs(), () -> agent.state().head().providedFrom(), workers);
        Mender mender = menders.apply(syncGates());
        Marker marker = new Marker(shared.journal(), mender, workers);
        this.mirror =
                new TargetMirror(shared.table(), sender, shared.journal(), marker, mender, shared.settings(), workers);
        this.replayer = new JournalReplayer(
                shared.catalogs()::presentTable, shared.journal(), sender, marker, mender, agent.routes());
        this.journalUpkeep = new JournalUpkeep(shared, agent, marker, replayer);
    }

    /**
     * Checks the table against its record, applies its fixed route, and begins to follow the record. Blocks.
     *
     * @param store where the control tables are: legacy, or the target once legacy is retired
     * @param hasTarget whether a target was configured, which shows that a migration is meant
     */
    public static TableControl start(
            Catalogs catalogs,
            StoreClient store,
            boolean hasTarget,
            MigrationSettings settings,
            Supplier<ShadowReport> shadowReads,
            Function<SyncGates, Mender> menders,
            Workers workers,
            PeriodicTasks tasks) {
        TableControl plane = new TableControl(
                SharedState.in(store, catalogs, settings, workers.clock(), tasks), shadowReads, menders, workers);
        try {
            StartUp startUp = new StartUp(plane.shared, plane.agent, workers);
            startUp.run(hasTarget);
            plane.startTasks(tasks, new TargetUpkeep(plane.shared, plane.agent, startUp.provided()));
            startUp.awaitFixedRoute(plane::wake);
            return plane;
        } catch (RuntimeException e) {
            plane.close();
            throw e;
        }
    }

    /** Follows the record without registering or taking steps, for a process that serves no requests. Blocks. */
    public static TableControl observe(
            Catalogs catalogs,
            StoreClient store,
            MigrationSettings settings,
            Supplier<ShadowReport> shadowReads,
            Function<SyncGates, Mender> menders,
            Workers workers,
            PeriodicTasks tasks) {
        TableControl plane = new TableControl(
                SharedState.in(store, catalogs, settings, workers.clock(), tasks), shadowReads, menders, workers);
        plane.readRoutes();
        plane.polling.add(tasks.start(
                "observing the routes of table " + catalogs.table().name(), settings.poll(), plane.agent::observe));
        return plane;
    }

    /** Brings an {@linkplain #observe observer} up to date. Blocks. */
    public void readRoutes() {
        agent.observe();
    }

    public RouteSource routes() {
        return agent.routes();
    }

    public Mirror mirror() {
        return mirror;
    }

    public Migration migration() {
        return migration(SpotCheck.NONE);
    }

    /** Takes what samples the stores before a move through a gate. */
    public Migration migration(SpotCheck spotCheck) {
        return new TableMigration(shared, agent, spotCheck, () -> mirror.counts(replayer), shadowReads, this::wake);
    }

    public Supplier<Routes> routesForReads() {
        return new ReadRoutes(agent, schemaRepairs);
    }

    public SchemaRepairs schemaRepairs() {
        return schemaRepairs;
    }

    public SyncGates syncGates() {
        return new Verifications(shared, agent);
    }

    /** Finishes the writes under way, their mirrors and what it can of the journal, and then deregisters. */
    @Override
    public void close() {
        upkeep.forEach(PeriodicTasks.Handle::stop);
        Deadline deadline = Deadline.in(shared.settings().writeDeadline());
        try {
            mirror.awaitAligned(deadline);
            replayOnceMore(deadline);
            agent.refuseRequests();
            while (!agent.routes().isDrained()) {
                Futures.pause(Duration.ofMillis(5));
            }
            mirror.drain(Deadline.in(shared.settings().writeDeadline()));
            journalUpkeep.handOverMarks();
            polling.forEach(PeriodicTasks.Handle::stop);
            agent.leave();
            shared.journal().close();
        } catch (DatelineException e) {
            LOG.warn(
                    "Table {}: instance {} may still be registered. If it holds a step up, evict it: {}",
                    shared.table().name(),
                    agent.id(),
                    e.getMessage());
        } finally {
            polling.forEach(PeriodicTasks.Handle::stop);
        }
    }

    private void startTasks(PeriodicTasks tasks, TargetUpkeep targetUpkeep) {
        String of = " of table " + shared.table().name();
        Duration poll = shared.settings().poll();
        polling.add(tasks.start("following the routes" + of, poll, agent::poll));
        upkeep.add(tasks.start("replaying the journal" + of, poll, journalUpkeep::turn));
        upkeep.add(tasks.start("keeping up the tables" + of, poll.multipliedBy(3), () -> {
            TableAgent.TargetView before = agent.target();
            Duration wait = targetUpkeep.turn();
            if (!agent.target().equals(before)) {
                polling.forEach(PeriodicTasks.Handle::wake);
            }
            return wait;
        }));
        // Apart, so that a target that is down does not delay what is learnt from legacy.
        SchemaUpkeep schemas = new SchemaUpkeep(shared, agent);
        upkeep.add(tasks.start("watching legacy's schema" + of, poll, schemas::followLegacy));
        upkeep.add(tasks.start("watching the target's schema" + of, poll, schemas::followTarget));
        wake();
    }

    private void wake() {
        polling.forEach(PeriodicTasks.Handle::wake);
        upkeep.forEach(PeriodicTasks.Handle::wake);
    }

    /** The entries are safe where they are, but this may be the last instance to run for a while. */
    private void replayOnceMore(Deadline deadline) {
        if (replayer.isIdle() || mirror.counts(replayer).breakerOpen()) {
            return;
        }
        try {
            Futures.await(CompletableFuture.supplyAsync(journalUpkeep::turn, workers.blocking())
                    .orTimeout(deadline.remainingNanos(), TimeUnit.NANOSECONDS));
        } catch (DatelineException e) {
            LOG.info(
                    "Table {}: the journal is left to the next instance: {}",
                    shared.table().name(),
                    e.getMessage());
        }
    }
}
