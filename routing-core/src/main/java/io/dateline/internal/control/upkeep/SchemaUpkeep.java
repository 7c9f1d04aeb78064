package io.dateline.internal.control.upkeep;

import io.dateline.internal.catalog.SchemaWatcher;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.Optional;

/** Follows the changes of schema that the process's {@link SchemaWatcher} reports, off the request path. */
public final class SchemaUpkeep {
    private final SharedState shared;
    private final TableAgent agent;
    private final PeriodicTasks.Handle legacyTask;
    private final PeriodicTasks.Handle targetTask;
    private final Runnable onLegacyChange;
    private final Runnable onTargetChange;
    private Deadline fullLook;
    private long routesSeen;
    private boolean stopped;

    /** The two stores have a task each, so that a target that is down does not delay what is learnt from legacy. */
    public SchemaUpkeep(SharedState shared, TableAgent agent) {
        this.shared = shared;
        this.agent = agent;
        this.fullLook = Deadline.in(shared.plane().routine());
        String of = " of table " + shared.table().name();
        PeriodicTasks tasks = shared.plane().tasks();
        this.targetTask = tasks.start(
                "watching the target's schema" + of, shared.settings().poll(), this::followTarget);
        this.legacyTask =
                tasks.start("watching legacy's schema" + of, shared.settings().poll(), this::followLegacy);
        this.onLegacyChange = legacyTask::wake;
        this.onTargetChange = targetTask::wake;
        if (shared.catalogs().legacy() != null) {
            shared.plane().schemas().add(shared.catalogs().home(), onLegacyChange);
        }
    }

    /** New routes may allow a change that the target was waiting for. */
    public void onNewRoutes() {
        targetTask.wake();
    }

    public synchronized void stop() {
        stopped = true;
        legacyTask.stop();
        targetTask.stop();
        shared.plane().schemas().remove(onLegacyChange);
        shared.plane().schemas().remove(onTargetChange);
    }

    /** Now and then it looks although the schema's version is the same, in case it was misled by a node that lagged. */
    private Duration followLegacy() {
        SourceCatalog legacy = shared.catalogs().legacy();
        if (legacy != null && fullLook.hasPassed()) {
            legacy.refresh();
            fullLook = Deadline.in(shared.plane().routine());
        } else if (legacy != null) {
            legacy.follow();
        }
        targetTask.wake();
        return shared.plane().routine();
    }

    /** The target is left alone while every row is in LEGACY. */
    private Duration followTarget() {
        RouteRecord state = agent.state();
        boolean used = shared.served(state).any(Stage::routed);
        TargetCatalog target = shared.catalogs().target();
        watchTarget(used ? target.loaded().map(Side::store) : Optional.empty());
        // The end of a build changes no schema.
        boolean building = used
                && target.loaded().isPresent()
                && !target.pathStatus().building().isEmpty();
        if (used) {
            target.follow(building || state.version() != routesSeen);
            routesSeen = state.version();
        }
        return used
                        && (target.loaded().isEmpty()
                                || !target.pathStatus().building().isEmpty())
                ? shared.settings().poll()
                : shared.plane().routine();
    }

    private synchronized void watchTarget(Optional<StoreClient> store) {
        SchemaWatcher watcher = shared.plane().schemas();
        store.filter(needed -> !stopped)
                .ifPresentOrElse(needed -> watcher.add(needed, onTargetChange), () -> watcher.remove(onTargetChange));
    }
}
