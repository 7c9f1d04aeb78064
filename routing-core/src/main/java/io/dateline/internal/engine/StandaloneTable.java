package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.Observer;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.model.Role;
import io.dateline.internal.shadow.ShadowStatistics;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.Dispatcher;
import io.dateline.internal.sync.TableSync;
import io.dateline.internal.sync.unit.RowMender;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.sync.Sync;
import java.time.Clock;
import java.time.ZoneId;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table as seen by a process that only syncs it, from the {@link Definition} that the application stored. It serves no
 * requests, so it does not register: no step waits for it, and its death needs no eviction. Methods block.
 */
public final class StandaloneTable implements AutoCloseable {
    private final Workers workers = new Workers(Clock.systemUTC());
    private final Catalogs catalogs;
    private final TableControl control;
    private final @Nullable Supplier<ConfigurationException> withoutAccounts;

    /** Takes the table's name as typed, and looks for its account function in the context class loader. */
    public StandaloneTable(Store legacy, Store target, String table) {
        Connector toLegacy = new Connector(Role.LEGACY, legacy, null);
        StoreClient store = toLegacy.connect();
        Definition definition = Definition.read(store, table);
        TableSpec.Builder spec = definition.spec();
        this.withoutAccounts = addAccountFunction(definition, spec);
        this.catalogs = Catalogs.withLegacy(
                spec.build(),
                store,
                new Connector(Role.TARGET, target, toLegacy),
                workers.clock(),
                definition.limits(),
                workers);
        this.control = TableControl.observe(
                catalogs,
                store,
                definition.settings(),
                new ShadowStatistics(definition.table(), Observer.NONE, workers.clock())::report,
                gates -> new RowMender(catalogs, gates),
                workers,
                PeriodicTasks.on(workers.blocking()));
    }

    /** Where the table's days begin. */
    public ZoneId zone() {
        return catalogs.table().spec().zone();
    }

    /** The table's jobs, with their units run elsewhere. */
    public Sync sync(Dispatcher dispatcher) {
        return TableSync.of(catalogs, control.migration(), control.syncGates(), workers)
                .dispatching((assignment, unit) -> {
                    checkAccounts(assignment);
                    return dispatcher.run(assignment, unit);
                });
    }

    /** Runs a unit of another outpost's job. */
    public UnitResult run(Assignment assignment, Unit unit) {
        checkAccounts(assignment);
        control.readRoutes();
        return assignment.run(unit, catalogs, control.syncGates());
    }

    @Override
    public void close() {
        control.close();
    }

    private void checkAccounts(Assignment assignment) {
        if (assignment.byAccount() && withoutAccounts != null) {
            throw withoutAccounts.get();
        }
    }

    /** Gives the refusal for jobs that need the function, if it cannot be had. Other jobs never call it. */
    private static @Nullable Supplier<ConfigurationException> addAccountFunction(
            Definition definition, TableSpec.Builder spec) {
        if (definition.accountFunction() == null) {
            return null;
        }
        String className = definition.accountFunction().className();
        String remedy =
                "Make it a public class with a public no-argument constructor and no instance fields, and restart the application";
        if (className != null) {
            try {
                spec.account(instantiate(className));
                return null;
            } catch (ReflectiveOperationException | LinkageError | ClassCastException e) {
                remedy = "Put %s on the job's class path (%s)".formatted(className, e);
            }
        }
        String reason = "this job treats accounts differently, and the application's account function is not here. "
                + remedy + ", or run the job inside the application.";
        Supplier<ConfigurationException> refusal = () -> new ConfigurationException(definition.table(), reason);
        spec.account(key -> {
            throw refusal.get();
        });
        return refusal;
    }

    @SuppressWarnings("unchecked") // the application passed an instance of this class as such a function
    private static Function<Row, String> instantiate(String className) throws ReflectiveOperationException {
        return Class.forName(className, false, Thread.currentThread().getContextClassLoader())
                .asSubclass(Function.class)
                .getConstructor()
                .newInstance();
    }
}
