package io.dateline.internal.control;

import io.dateline.DatelineException;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.agent.SilentInstances;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.membership.InstanceFigures;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.membership.ShadowFigures;
import io.dateline.internal.control.moves.Mover;
import io.dateline.internal.control.moves.SpotCheck;
import io.dateline.internal.control.moves.TableMigration;
import io.dateline.internal.control.moves.Verifications;
import io.dateline.internal.control.upkeep.DetouredRoutes;
import io.dateline.internal.control.upkeep.FiguresUpkeep;
import io.dateline.internal.control.upkeep.GenerationUpkeep;
import io.dateline.internal.control.upkeep.JournalUpkeep;
import io.dateline.internal.control.upkeep.RecordGuard;
import io.dateline.internal.control.upkeep.SchemaRepairs;
import io.dateline.internal.control.upkeep.SchemaUpkeep;
import io.dateline.internal.control.upkeep.TargetUpkeep;
import io.dateline.internal.mirror.JournalReplayer;
import io.dateline.internal.mirror.Marker;
import io.dateline.internal.mirror.Mender;
import io.dateline.internal.mirror.MirrorSender;
import io.dateline.internal.mirror.TargetMirror;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.write.Mirror;
import io.dateline.migration.Migration;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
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
 * <p>The rule that all of it serves: at any moment, the instances that serve a row hold it in at most two neighbouring
 * phases, and any two neighbouring phases are safe together. So rows move one phase at a time, and take the next step only
 * when every registered instance has the last one and has finished the writes that it began before, or has lost its lease.
 */
public final class TableControl implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableControl.class);

    private final SharedState shared;
    private final Supplier<ShadowFigures> shadowReads;
    private final TableAgent agent;
    private final SchemaRepairs schemaRepairs;
    private final TargetMirror mirror;
    private final JournalReplayer replayer;
    private final JournalUpkeep journalUpkeep;
    private final List<Runnable> onNewRoutes = new CopyOnWriteArrayList<>();
    private final List<Runnable> stopUpkeep = new CopyOnWriteArrayList<>();
    private final List<Runnable> stopFollowing = new CopyOnWriteArrayList<>();

    private TableControl(SharedState shared, Supplier<ShadowFigures> shadowReads, Function<SyncGates, Mender> menders) {
        Workers workers = shared.plane().workers();
        this.shared = shared;
        this.shadowReads = shadowReads;
        this.agent = new TableAgent(shared, () -> onNewRoutes.forEach(Runnable::run));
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
     * @param hasTarget whether a target was configured, which shows that a migration is meant
     */
    public static TableControl start(
            SharedState shared,
            boolean hasTarget,
            Supplier<ShadowFigures> shadowReads,
            Function<SyncGates, Mender> menders) {
        TableControl control = new TableControl(shared, shadowReads, menders);
        try {

            StartUp startUp = new StartUp(shared, control.agent);
            startUp.run(hasTarget);
            control.startTasks(new TargetUpkeep(shared, control.agent, startUp.provided()));
            control.keepUp("storing the definition", shared.settings().upkeep(), () -> {
                startUp.storeDefinition();
                return shared.settings().upkeep();
            });
            startUp.awaitFixedRoute();
            return control;
        } catch (RuntimeException e) {
            control.close();
            throw e;
        }
    }

    /** Follows the record without registering or taking steps, for a process that serves no requests. Blocks. */
    public static TableControl observe(
            SharedState shared, Supplier<ShadowFigures> shadowReads, Function<SyncGates, Mender> menders) {
        TableControl control = new TableControl(shared, shadowReads, menders);
        control.readRoutes();
        control.start("observing the routes", shared.settings().poll(), control.agent::observe, control.stopFollowing);
        return control;
    }

    /** Brings an {@linkplain #observe observer} up to date. Blocks. */
    public void readRoutes() {
        agent.observe();
    }

    public SharedState shared() {
        return shared;
    }

    public RouteSource routes() {
        return agent.routes();
    }

    public ReadRoutes routesForReads() {
        return new DetouredRoutes(agent, schemaRepairs);
    }

    public Mirror mirror() {
        return mirror;
    }

    public MirrorCounts mirrorCounts() {
        return mirror.counts(replayer);
    }

    /** Takes what samples the stores before a move through a gate. */
    public Mover mover(SpotCheck spotCheck) {
        return new Mover(shared, agent, spotCheck);
    }

    /** Also takes what gives a dry run's warnings, and the ids of the table's running jobs. */
    public Migration migration(
            SpotCheck spotCheck, Function<Scope, List<String>> warnings, Supplier<List<String>> jobs) {
        return new TableMigration(shared, agent, mover(spotCheck), warnings, this::mirrorCounts, shadowReads, jobs);
    }

    public SchemaRepairs schemaRepairs() {
        return schemaRepairs;
    }

    public SyncGates syncGates() {
        return new Verifications(shared, agent);
    }

    /** What the target has become, if this instance has seen that legacy is retired. */
    public Optional<Generation> retiredTo() {
        return Optional.ofNullable(agent.state().head().retired());
    }

    /** Call once the retired table is open and takes the requests. */
    public void reportSuccession() {
        agent.reportSuccession();
        shared.membership().announce(shared.owner());
    }

    /** Runs a task until the table closes, and at once whenever the routes have changed. */
    public PeriodicTasks.Handle keepUp(String name, Duration pause, Supplier<Duration> turn) {
        PeriodicTasks.Handle task = start(name, pause, turn, stopUpkeep);
        onNewRoutes.add(task::wake);
        return task;
    }

    /** Finishes the writes under way, their mirrors and what it can of the journal, and then deregisters. */
    @Override
    public void close() {
        stopUpkeep.forEach(Runnable::run);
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
            stopFollowing.forEach(Runnable::run);
            agent.leave();
            shared.journal().close();
            shared.membership().announce(shared.journalTopic());
        } catch (DatelineException e) {
            LOG.warn(
                    "Table {}: instance {} could not deregister, and is passed once its lease has run out: {}",
                    shared.table().name(),
                    agent.id(),
                    e.getMessage());
        } finally {
            stopFollowing.forEach(Runnable::run);
            shared.plane().remove(shared);
        }
    }

    private void startTasks(TargetUpkeep targetUpkeep) {
        Duration poll = shared.settings().poll();
        Membership membership = shared.membership();
        PeriodicTasks.Handle following = start("following the routes", poll, agent::poll, stopFollowing);
        stopFollowing.add(membership.subscribe(shared.owner(), following::wake));
        PeriodicTasks.Handle passing =
                start("passing silent instances", poll, new SilentInstances(shared)::turn, stopUpkeep);
        stopUpkeep.add(membership.subscribe(shared.owner(), passing::wake));
        PeriodicTasks.Handle replaying = keepUp("replaying the journal", poll, journalUpkeep::turn);
        stopUpkeep.add(membership.subscribe(shared.journalTopic(), () -> {
            journalUpkeep.noteNews();
            replaying.wake();
        }));
        keepUp("keeping up the tables", poll.multipliedBy(3), () -> {
            TableAgent.TargetView before = agent.target();
            try {
                return targetUpkeep.turn();
            } finally {
                if (!agent.target().equals(before)) {
                    following.wake();
                }
            }
        });
        shared.catalogs()
                .lastGenerationsTables()
                .ifPresent(tables -> keepUp(
                        "keeping up the last generation",
                        poll.multipliedBy(3),
                        new GenerationUpkeep(shared, agent, tables)::turn));
        FiguresUpkeep figures =
                new FiguresUpkeep(shared, agent, () -> new InstanceFigures(mirrorCounts(), shadowReads.get()));
        start("reporting the figures", poll, figures::turn, stopUpkeep);
        keepUp("storing the statements that were noted", poll, () -> {
            if (agent.isRegistered()) {
                shared.unroutable().store();
                shared.uses().store();
            }
            return poll;
        });
        SchemaUpkeep schemas = new SchemaUpkeep(shared, agent);
        onNewRoutes.add(schemas::onNewRoutes);
        stopUpkeep.add(schemas::stop);
        following.wake();
        onNewRoutes.forEach(Runnable::run);
    }

    private PeriodicTasks.Handle start(String name, Duration pause, Supplier<Duration> turn, List<Runnable> stops) {
        PeriodicTasks.Handle task = shared.plane()
                .tasks()
                .start(name + " of table " + shared.table().name(), pause, turn);
        stops.add(task::stop);
        return task;
    }

    /** The entries are safe where they are, but this may be the last instance to run for a while. */
    private void replayOnceMore(Deadline deadline) {
        if (replayer.isIdle() || mirrorCounts().breakerOpen()) {
            return;
        }
        try {
            Futures.await(CompletableFuture.supplyAsync(
                            journalUpkeep::turn, shared.plane().workers().blocking())
                    .orTimeout(deadline.remainingNanos(), TimeUnit.NANOSECONDS));
        } catch (DatelineException e) {
            LOG.info(
                    "Table {}: the journal is left to the next instance: {}",
                    shared.table().name(),
                    e.getMessage());
        }
    }
}
