package io.dateline.internal.control.gates;

import io.dateline.internal.catalog.SchemaWatcher;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.membership.Expirations;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.MigrationSettings;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the tables of one process share, for one keyspace's control tables. */
public final class ControlPlane implements AutoCloseable {
    private final ControlTables tables;
    private final MigrationSettings settings;
    private final Workers workers;
    private final PeriodicTasks tasks;
    private final Membership membership;
    private final Expirations expirations;
    private final SchemaWatcher schemas;
    private final Map<String, SharedState> open = new ConcurrentHashMap<>();
    private final GroupDecisions groups;

    /** Joins the other instances, which blocks. */
    public ControlPlane(
            StoreClient store, MigrationSettings settings, LeaseTerms terms, Workers workers, PeriodicTasks tasks) {
        this.tables = new ControlTables(store);
        this.settings = settings;
        this.workers = workers;
        this.tasks = tasks;
        this.membership = new Membership(tables, settings, terms, workers.blocking(), tasks);
        this.expirations = new Expirations(membership);
        this.schemas = new SchemaWatcher(settings.poll(), tasks);
        this.groups = new GroupDecisions(tables, membership, Collections.unmodifiableMap(open), settings.poll());
    }

    public ControlTables tables() {
        return tables;
    }

    public MigrationSettings settings() {
        return settings;
    }

    public Workers workers() {
        return workers;
    }

    public Clock clock() {
        return workers.clock();
    }

    public PeriodicTasks tasks() {
        return tasks;
    }

    public Membership membership() {
        return membership;
    }

    public Expirations expirations() {
        return expirations;
    }

    public SchemaWatcher schemas() {
        return schemas;
    }

    public GroupDecisions groups() {
        return groups;
    }

    public void add(SharedState table) {
        open.put(table.owner(), table);
    }

    public void remove(SharedState table) {
        open.remove(table.owner(), table);
    }

    public Collection<SharedState> openTables() {
        return List.copyOf(open.values());
    }

    /** How often a table is looked at when nothing calls for it. The tables take turns, one in each upkeep. */
    public Duration routine() {
        return settings.upkeep().multipliedBy(Math.max(1, open.size()));
    }

    @Override
    public void close() {
        membership.close();
    }
}
