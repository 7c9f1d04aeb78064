package io.dateline.internal.engine;

import io.dateline.Observer;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.model.Table;
import io.dateline.internal.read.Reader;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.session.Analyzer;
import io.dateline.internal.session.SessionTable;
import io.dateline.internal.shadow.ShadowReads;
import io.dateline.internal.shadow.ShadowStatistics;
import io.dateline.internal.sync.AccountSearch;
import io.dateline.internal.sync.JobSettings;
import io.dateline.internal.sync.Sampler;
import io.dateline.internal.sync.SchemaRepair;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.TableSync;
import io.dateline.internal.sync.unit.RowMender;
import io.dateline.internal.write.LeasedWriter;
import io.dateline.internal.write.Writer;
import io.dateline.migration.Migration;
import java.util.List;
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
        SessionTable session,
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
        ShadowStatistics statistics =
                new ShadowStatistics(catalogs.table().spec().qualifiedName(), observer, options.clock());
        SharedState shared = stores.join(location);
        Analyzer analyzer = new Analyzer(catalogs, options.limits());
        shared.unroutable().declare(analyzer::declared);
        shared.uses().declare(analyzer::declaredUses);
        TableControl control = TableControl.start(
                shared,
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
        Results results = new Results(reader, catalogs.retries(), readRoutes, shadow, observer, workers);
        Function<Table, LeasedWriter> leased = table -> new LeasedWriter(
                catalogs,
                table,
                control.routes(),
                control.mirror(),
                options.migration().writeDeadline(),
                observer,
                workers);
        LongAdder writes = new LongAdder();
        return new ServedTable(
                catalogs,
                control,
                results,
                table -> new Writer(leased.apply(table), readRoutes, reader, options.limits()),
                shadow,
                sync,
                control.migration(
                        new Sampler(catalogs, control.syncGates()),
                        scope -> AccountSearch.inDryRun(List.of(catalogs), scope),
                        () -> stores.running(name)),
                new SessionTable(
                        analyzer,
                        readRoutes,
                        results,
                        leased,
                        shared.unroutable(),
                        shared.uses(),
                        write -> track(writes, write)),
                writes);
    }

    /** Counts a write until it ends. One that has several steps needs these parts for all of them. */
    void track(CompletableFuture<?> write) {
        track(writes, write);
    }

    private static void track(LongAdder writes, CompletableFuture<?> write) {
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
