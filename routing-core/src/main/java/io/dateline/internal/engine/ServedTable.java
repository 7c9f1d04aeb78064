package io.dateline.internal.engine;

import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.read.Reader;
import io.dateline.internal.shadow.ShadowReads;
import io.dateline.internal.sync.TableSync;

/** The parts of one open table. */
record ServedTable(
        OpenTable table,
        Catalogs catalogs,
        Reader reader,
        TableControl control,
        ShadowReads shadow,
        TableSync sync,
        PeriodicTasks.Handle schemaRepair) {

    void close() {
        schemaRepair.stop();
        shadow.close();
        sync.close();
        control.close();
    }
}
