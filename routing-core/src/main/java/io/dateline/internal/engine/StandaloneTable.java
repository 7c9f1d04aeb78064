package io.dateline.internal.engine;

import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.Observer;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.shadow.ShadowStatistics;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.JobSettings;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.TableSync;
import io.dateline.internal.sync.job.Throttle;
import io.dateline.internal.sync.unit.RowMender;
import io.dateline.internal.write.Outcome;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.time.ZoneId;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Syncs a table from the {@link Definition} that the application stored. It does not register, so no step waits for it. */
public final class StandaloneTable implements SyncWorker {
    private final Workers workers = new Workers(Clock.systemUTC());
    private final Catalogs catalogs;
    private final ControlStores stores;
    private final TableControl control;
    private final @Nullable Supplier<ConfigurationException> withoutAccounts;

    /** Takes the table's name as typed, and looks for its account function in the context class loader. */
    public StandaloneTable(Store legacy, Store target, String table) {
        Connector toLegacy = new Connector(Role.LEGACY, legacy, null);
        StoreClient store = toLegacy.connect();
        Definition definition = Definition.read(store, table);
        TableSpec.Builder spec = definition.spec();
        this.withoutAccounts = StoredAccounts.addTo(spec, definition);
        TableLocator.Location location = new TableLocator(
                        toLegacy,
                        new Connector(Role.TARGET, target, toLegacy),
                        true,
                        new Catalogs.Environment(workers.clock(), definition.limits(), workers))
                .locate(TableConfig.of(spec.build()));
        this.catalogs = location.catalogs();
        this.stores = new ControlStores(
                definition.settings(),
                LeaseTerms.of(definition.settings()),
                workers,
                PeriodicTasks.on(workers.blocking()),
                false);
        try {
            this.control = TableControl.observe(
                    stores.join(location),
                    new ShadowStatistics(definition.table(), Observer.NONE, workers.clock())::figures,
                    gates -> new RowMender(catalogs, gates));
        } catch (RuntimeException e) {
            stores.close();
            throw e;
        }
    }

    @Override
    public ZoneId zone() {
        return catalogs.table().spec().zone();
    }

    @Override
    public Sync sync(Dispatcher dispatcher) {
        SyncTable table = new SyncTable(control, (pass, unit) -> {
            checkAccounts((Assignment) pass);
            return dispatcher.dispatch(pass, unit);
        });
        return new TableSync(() -> table, JobSettings.of(stores, SyncOptions.DEFAULT));
    }

    @Override
    public Outcome run(Pass pass, SyncWorker.Unit unit) {
        Assignment assignment = (Assignment) pass;
        try {
            checkAccounts(assignment);
            control.readRoutes();
            return assignment.run(
                    (io.dateline.internal.sync.unit.Unit) unit,
                    catalogs,
                    control.syncGates(),
                    Throttle.ofOneUnit(assignment.options()));
        } catch (StoreException e) {
            return unit.failed(String.valueOf(e.getMessage()));
        } catch (DatelineException e) {
            return SyncWorker.haltJob("A worker ended the job. " + e.getMessage());
        }
    }

    @Override
    public void close() {
        stores.closeJobs();
        control.close();
        stores.close();
    }

    private void checkAccounts(Assignment assignment) {
        if (assignment.byAccount() && withoutAccounts != null) {
            throw withoutAccounts.get();
        }
    }
}
