package io.dateline.internal.control;

import io.dateline.DatelineException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.mirror.Courier;
import io.dateline.internal.mirror.Marker;
import io.dateline.internal.mirror.Mender;
import io.dateline.internal.mirror.Replayer;
import io.dateline.internal.mirror.TargetMirror;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Workers;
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
public final class ControlPlane implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControlPlane.class);

    private final Shared shared;
    private final Supplier<ShadowReport> shadowReads;
    private final Workers workers;
    private final Follower follower;
    private final ColumnDrops columnDrops;
    private final TargetMirror mirror;
    private final Replayer replayer;
    private final JournalUpkeep journalUpkeep;
    private final List<Chores.Chore> upkeep = new CopyOnWriteArrayList<>();
    private final List<Chores.Chore> polling = new CopyOnWriteArrayList<>();

    private ControlPlane(
            Shared shared, Supplier<ShadowReport> shadowReads, Function<Gatekeeper, Mender> menders, Workers workers) {
        this.shared = shared;
        this.shadowReads = shadowReads;
        this.workers = workers;
        this.follower = new Follower(shared, workers, () -> upkeep.forEach(Chores.Chore::wake));
        this.columnDrops = new ColumnDrops(shared, follower);
        shared.catalogs().target().guardWith(new RouteCustody(shared, follower));
        Courier courier =
                new Courier(shared.catalogs(), () -> follower.state().head().providedFrom(), workers);
        Mender mender = menders.apply(gatekeeper());
        Marker marker = new Marker(shared.journal(), mender, workers);
        this.mirror =
                new TargetMirror(shared.table(), courier, shared.journal(), marker, mender, shared.settings(), workers);
        this.replayer = new Replayer(
                shared.catalogs()::presentTable, shared.journal(), courier, marker, mender, follower.routes());
        this.journalUpkeep = new JournalUpkeep(shared, follower, marker, replayer);
    }

    /**
     * Checks the table against its record, applies its fixed route, and begins to follow the record. Blocks.
     *
     * @param store where the control tables are: legacy, or the target once legacy is retired
     * @param hasTarget whether a target was configured, which shows that a migration is meant
     */
    public static ControlPlane start(
            Catalogs catalogs,
            StoreClient store,
            boolean hasTarget,
            MigrationSettings settings,
            Supplier<ShadowReport> shadowReads,
            Function<Gatekeeper, Mender> menders,
            Workers workers,
            Chores chores) {
        ControlPlane plane = new ControlPlane(
                Shared.in(store, catalogs, settings, workers.clock(), chores), shadowReads, menders, workers);
        try {
            StartUp startUp = new StartUp(plane.shared, plane.follower, workers);
            startUp.run(hasTarget);
            plane.startChores(chores, new TargetUpkeep(plane.shared, plane.follower, startUp.provided()));
            startUp.awaitFixedRoute(plane::wake);
            return plane;
        } catch (RuntimeException e) {
            plane.close();
            throw e;
        }
    }

    /** Follows the record without registering or taking steps, for a process that serves no requests. Blocks. */
    public static ControlPlane observe(
            Catalogs catalogs,
            StoreClient store,
            MigrationSettings settings,
            Supplier<ShadowReport> shadowReads,
            Function<Gatekeeper, Mender> menders,
            Workers workers,
            Chores chores) {
        ControlPlane plane = new ControlPlane(
                Shared.in(store, catalogs, settings, workers.clock(), chores), shadowReads, menders, workers);
        plane.readRoutes();
        plane.polling.add(chores.start(
                "observing the routes of table " + catalogs.table().name(), settings.poll(), plane.follower::observe));
        return plane;
    }

    /** Brings an {@linkplain #observe observer} up to date. Blocks. */
    public void readRoutes() {
        follower.observe();
    }

    public RouteSource routes() {
        return follower.routes();
    }

    public Mirror mirror() {
        return mirror;
    }

    public Migration migration() {
        return migration(SpotCheck.NONE);
    }

    /** Takes what samples the stores before a move through a gate. */
    public Migration migration(SpotCheck spotCheck) {
        return new Operator(shared, follower, spotCheck, () -> mirror.counts(replayer), shadowReads, this::wake);
    }

    public ColumnDrops columnDrops() {
        return columnDrops;
    }

    public Gatekeeper gatekeeper() {
        return new Verifications(shared, follower);
    }

    /** Finishes the writes under way, their mirrors and what it can of the journal, and then deregisters. */
    @Override
    public void close() {
        upkeep.forEach(Chores.Chore::stop);
        Deadline deadline = Deadline.in(shared.settings().writeDeadline());
        try {
            mirror.awaitAligned(deadline);
            replayOnceMore(deadline);
            follower.refuseRequests();
            while (!follower.routes().isDrained()) {
                Futures.pause(Duration.ofMillis(5));
            }
            mirror.drain(Deadline.in(shared.settings().writeDeadline()));
            journalUpkeep.handOverMarks();
            polling.forEach(Chores.Chore::stop);
            follower.leave();
            shared.journal().close();
        } catch (DatelineException e) {
            LOG.warn(
                    "Table {}: instance {} may still be registered. If it holds a step up, evict it: {}",
                    shared.table().name(),
                    follower.id(),
                    e.getMessage());
        } finally {
            polling.forEach(Chores.Chore::stop);
        }
    }

    private void startChores(Chores chores, TargetUpkeep targetUpkeep) {
        String of = " of table " + shared.table().name();
        Duration poll = shared.settings().poll();
        polling.add(chores.start("following the routes" + of, poll, follower::poll));
        upkeep.add(chores.start("replaying the journal" + of, poll, journalUpkeep::turn));
        upkeep.add(chores.start("keeping up the tables" + of, poll.multipliedBy(3), () -> {
            Follower.TargetView before = follower.target();
            Duration wait = targetUpkeep.turn();
            if (!follower.target().equals(before)) {
                polling.forEach(Chores.Chore::wake);
            }
            return wait;
        }));
        // Apart, so that a target that is down does not delay what is learnt from legacy.
        SchemaUpkeep schemas = new SchemaUpkeep(shared, follower);
        upkeep.add(chores.start("watching legacy's schema" + of, poll, schemas::followLegacy));
        upkeep.add(chores.start("watching the target's schema" + of, poll, schemas::followTarget));
        wake();
    }

    private void wake() {
        polling.forEach(Chores.Chore::wake);
        upkeep.forEach(Chores.Chore::wake);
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
