package io.dateline.internal.engine;

import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.JobRequest;
import io.dateline.internal.sync.JobService;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.fleet.FleetJobs;
import io.dateline.migration.MigrationSettings;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * This process's membership and jobs in each keyspace that holds routes. That is legacy's, and the target's once a table
 * has no legacy there. Thread-safe.
 */
final class ControlStores implements JobService, AutoCloseable {
    private final MigrationSettings settings;
    private final LeaseTerms terms;
    private final Workers workers;
    private final PeriodicTasks tasks;
    private final boolean serves;
    private final List<Joined> joined = new CopyOnWriteArrayList<>();

    /** A keyspace that has been left is kept for the list of the jobs that ended there. */
    private record Joined(ControlPlane plane, FleetJobs jobs, AtomicBoolean left) {
        void leave() {
            if (left.compareAndSet(false, true)) {
                jobs.close();
                plane.close();
            }
        }
    }

    /** Takes whether the process is one of the application's instances. */
    ControlStores(MigrationSettings settings, LeaseTerms terms, Workers workers, PeriodicTasks tasks, boolean serves) {
        this.terms = terms;
        this.settings = settings;
        this.workers = workers;
        this.tasks = tasks;
        this.serves = serves;
    }

    /** Joins the keyspace that holds a table's routes, unless that has been done. Blocks. */
    synchronized SharedState join(TableLocator.Location location) {
        StoreClient store = location.catalogs().home();
        ControlPlane plane = joined.stream()
                .filter(each -> !each.left().get()
                        && each.plane().tables().store().schema().isSameKeyspaceAs(store))
                .findFirst()
                .orElseGet(() -> {
                    ControlPlane fresh = new ControlPlane(store, settings, terms, workers, tasks);
                    Joined added = new Joined(fresh, new FleetJobs(fresh, serves), new AtomicBoolean());
                    joined.add(added);
                    return added;
                })
                .plane();
        SharedState shared = SharedState.of(location.catalogs(), plane, location.stays());
        plane.add(shared);
        return shared;
    }

    /** From now on this instance can run the table's jobs. */
    void add(SyncTable table) {
        of(table.shared().plane()).jobs().add(table);
    }

    /** Leaves a keyspace that has no table and no job any more. Says whether it is still needed for a job alone. */
    synchronized boolean leaveIfUnused(ControlPlane plane) {
        Joined keyspace = of(plane);
        boolean unused = plane.openTables().isEmpty();
        if (unused && keyspace.jobs().isIdle()) {
            keyspace.leave();
        }
        return unused && !keyspace.left().get();
    }

    /** The ids of a table's running jobs, as last seen. */
    List<String> running(String table) {
        return known(List.of(table), false, "").stream()
                .map(Job::status)
                .filter(status -> !status.state().hasEnded())
                .map(JobStatus::id)
                .toList();
    }

    @Override
    public <R> Job<R> start(JobRequest request, List<SyncTable> tables) {
        return of(tables.get(0).shared().plane()).jobs().start(request, tables);
    }

    @Override
    public List<Job<?>> list(List<SyncTable> tables, String by) {
        tables.stream()
                .map(table -> table.shared().plane())
                .distinct()
                .forEach(plane -> of(plane).jobs().refresh());
        return known(tables.stream().map(SyncTable::name).toList(), false, by);
    }

    @Override
    public List<Job<?>> listOwn(SyncTable table, String by) {
        return known(List.of(table.name()), true, by);
    }

    /** Call before the tables close, since the jobs need them. */
    void closeJobs() {
        joined.stream()
                .filter(each -> !each.left().get())
                .forEach(each -> each.jobs().close());
    }

    @Override
    public void close() {
        joined.forEach(Joined::leave);
    }

    private List<Job<?>> known(List<String> tables, boolean onlyOwn, String by) {
        return joined.stream()
                .flatMap(each -> each.jobs().list(tables, onlyOwn, by).stream())
                .toList();
    }

    private Joined of(ControlPlane plane) {
        return joined.stream()
                .filter(each -> each.plane().equals(plane))
                .findFirst()
                .orElseThrow();
    }
}
