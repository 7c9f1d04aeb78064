package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.Observer;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.session.SessionTable;
import io.dateline.internal.store.Connector;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table as a guest serves it by one definition, or by none. It is an instance of its own, so that the one for the next
 * definition can be registered before this one leaves. Methods block.
 */
final class GuestTable {
    /**
     * The application's first step waits only three of its polls for an instance that has found no control tables. That poll
     * is not known without a definition, so the lease that goes with this one is shorter than any is likely to need.
     */
    private static final MigrationSettings UNDEFINED = MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(100));

    private final OpenTable table;
    private final Succession succession;

    /** One keyspace's stores. Without a target of its own, the target is in legacy's keyspace. */
    record Stores(Connector legacy, Connector target, boolean hasTarget) {}

    private GuestTable(
            Keyspace keyspace,
            TableConfig spec,
            TableLocator.Location location,
            Engine.Options options,
            Workers workers) {
        // It is not for a guest to say that a migration is meant, so it opens as if it had no target.
        ControlStores stores = keyspace.stores();
        this.table = new OpenTable(keyspace, ServedTable.open(location, false, stores, options, workers), workers);
        this.succession = new Succession(
                table,
                generation ->
                        ServedTable.open(keyspace.locator().retired(spec, generation), false, stores, options, workers),
                stores);
        try {
            succession.turn();
        } catch (RuntimeException e) {
            succession.close();
            throw e;
        }
    }

    static GuestTable of(Stores stores, Definition definition, Workers workers) {
        TableSpec.Builder builder = definition.spec();
        StoredAccounts.addTo(builder, definition);
        TableConfig spec = TableConfig.of(builder.build());
        MigrationSettings settings = definition.settings();
        Engine.Options options = options(definition.limits(), settings, LeaseTerms.of(settings), workers);
        Keyspace keyspace = keyspace(stores, options, PeriodicTasks.on(workers.blocking()), workers);
        return open(keyspace, spec, keyspace.locator().locate(spec), options, workers);
    }

    /**
     * Serves a table in LEGACY, and holds any step out of it, as an instance with the settings from before a migration does.
     * Gives nothing for a table that Dateline cannot open, and that therefore no application routes.
     */
    static Optional<GuestTable> undefined(Stores stores, String name, Workers workers) {
        TableConfig spec = TableConfig.of(Definition.undefined(name).build());
        Engine.Options options = options(Limits.DEFAULT, UNDEFINED, LeaseTerms.of(MigrationSettings.DEFAULT), workers);
        Keyspace keyspace = keyspace(stores, options, atTheUsualPace(PeriodicTasks.on(workers.blocking())), workers);
        Catalogs catalogs = null;
        try {
            catalogs = keyspace.locator().locate(spec).catalogs();
            return Optional.of(open(keyspace, spec, new TableLocator.Location(catalogs, true), options, workers));
        } catch (ConfigurationException e) {
            CqlIdentifier inKeyspace =
                    CqlIdentifier.fromInternal(stores.legacy().connect().keyspace());
            String moved = RecordedRoutes.needingRoutes(stores.legacy().session(), inKeyspace, List.of(name))
                    .get(name);
            if (moved != null) {
                throw new ConfigurationException(
                        name,
                        moved + ", but the application has stored no definition of it here. Restart an instance of the "
                                + "application, which stores it, and try again.");
            } else if (catalogs != null) {
                throw e;
            }
            return Optional.empty();
        }
    }

    SessionTable session() {
        return table.served().session();
    }

    /** Finishes the writes under way, and deregisters. */
    void close() {
        ControlStores stores = table.keyspace().stores();
        stores.closeJobs();
        succession.close();
        stores.close();
    }

    private static GuestTable open(
            Keyspace keyspace,
            TableConfig spec,
            TableLocator.Location location,
            Engine.Options options,
            Workers workers) {
        try {
            return new GuestTable(keyspace, spec, location, options, workers);
        } catch (RuntimeException e) {
            keyspace.stores().close();
            throw e;
        }
    }

    private static Keyspace keyspace(Stores stores, Engine.Options options, PeriodicTasks tasks, Workers workers) {
        return new Keyspace(
                stores.legacy(),
                stores.target(),
                new TableLocator(
                        stores.legacy(),
                        stores.target(),
                        stores.hasTarget(),
                        new Catalogs.Environment(options.calendar(), options.limits(), workers)),
                new ControlStores(options.migration(), options.lease(), workers, tasks, true));
    }

    private static Engine.Options options(
            Limits limits, MigrationSettings settings, LeaseTerms lease, Workers workers) {
        return new Engine.Options(
                workers.clock(),
                workers.clock(),
                limits,
                settings,
                lease,
                ShadowSettings.DEFAULT,
                SyncOptions.DEFAULT,
                Observer.NONE,
                Map.of());
    }

    /** A write renews the short lease when it needs to, so the background work need not hurry. */
    private static PeriodicTasks atTheUsualPace(PeriodicTasks tasks) {
        Duration usual = MigrationSettings.DEFAULT.poll();
        return (name, pause, turn) -> tasks.start(name, Collections.max(List.of(pause, usual)), () -> {
            Duration wait = turn.get();
            return wait.isZero() ? wait : Collections.max(List.of(wait, usual));
        });
    }
}
