package io.dateline.internal.engine;

import io.dateline.Observer;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.model.Table;
import io.dateline.internal.read.Reader;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.shadow.ShadowReads;
import io.dateline.internal.shadow.ShadowStatistics;
import io.dateline.internal.sync.JobSettings;
import io.dateline.internal.sync.Sampler;
import io.dateline.internal.sync.SchemaRepair;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.TableSync;
import io.dateline.internal.sync.unit.RowMender;
import io.dateline.internal.write.Writer;
import io.dateline.migration.Migration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** The parts that serve one table during one migration. Retiring its legacy replaces them. */
record ServedTable(
        Catalogs catalogs,
        TableControl control,
        Results results,
        Function<Table, Writer> writers,
        ShadowReads shadow,
        SyncTable sync,
        Migration migration,
        LongAdder writes) {

    /** Checks the table against its record, and begins to follow that. Blocks. */
    static ServedTable open(
            TableLocator.Location location,
            boolean hasTarget,
            ControlStores stores,
            Engine.Options options,
            Workers workers) {
        Catalogs catalogs = location.catalogs();
        String name = catalogs.table().name();
        Observer observer = options.observer();
        ShadowStatistics statistics = new ShadowStatistics(name, observer, options.clock());
        TableControl control = TableControl.start(
                stores.join(location),
                hasTarget || catalogs.legacy() == null,
                statistics::figures,
                gates -> new RowMender(catalogs, gates));
        Reader reader = new Reader(catalogs, options.calendar(), options.limits(), workers);
        ReadRoutes readRoutes = control.routesForReads();
        ShadowReads shadow = new ShadowReads(
                options.shadowReads(), reader, control.syncGates(), control::mirrorCounts, statistics, workers);
        SyncTable sync = new SyncTable(control, null);
        stores.add(sync);
        SchemaRepair repair = new SchemaRepair(
                new TableSync(() -> sync, JobSettings.of(stores, options.sync())), control.schemaRepairs());
        control.keepUp("repairing after changes of schema", options.migration().poll(), repair::turn);
        return new ServedTable(
                catalogs,
                control,
                new Results(reader, catalogs.retries(), readRoutes, shadow, observer, workers),
                table -> new Writer(
                        catalogs,
                        table,
                        control.routes(),
                        readRoutes,
                        control.mirror(),
                        reader,
                        options.limits(),
                        options.migration().writeDeadline(),
                        observer,
                        workers),
                shadow,
                sync,
                control.migration(new Sampler(catalogs, control.syncGates()), () -> stores.running(name)),
                new LongAdder());
    }

    /** Counts a write until it ends. One that has several steps needs these parts for all of them. */
    void track(CompletableFuture<?> write) {
        writes.increment();
        write.whenComplete((done, error) -> writes.decrement());
    }

    boolean hasWritesUnderWay() {
        return writes.sum() > 0;
    }

    void close() {
        shadow.close();
        control.close();
    }
}
