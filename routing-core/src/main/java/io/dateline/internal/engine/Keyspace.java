package io.dateline.internal.engine;

import static java.util.Objects.requireNonNull;

import io.dateline.Store;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.TableLocator;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import org.jspecify.annotations.Nullable;

/** One keyspace of legacy with its counterpart in the target, and this process's part in the migrations there. */
record Keyspace(@Nullable Connector legacy, Connector target, TableLocator locator, ControlStores stores) {

    /** Takes no target for new tables beside legacy's. */
    static Keyspace of(
            @Nullable Store legacy,
            @Nullable Store target,
            Engine.Options options,
            Workers workers,
            PeriodicTasks tasks) {
        Connector toLegacy = legacy == null ? null : new Connector(Role.LEGACY, legacy, null);
        Connector toTarget =
                new Connector(Role.TARGET, target != null ? target : besides(requireNonNull(legacy)), toLegacy);
        return new Keyspace(
                toLegacy,
                toTarget,
                new TableLocator(
                        toLegacy,
                        toTarget,
                        target != null,
                        new Catalogs.Environment(options.calendar(), options.limits(), workers)),
                new ControlStores(options.migration(), options.lease(), workers, tasks, true));
    }

    /** The store that the application's own session is connected to. */
    Connector own() {
        return legacy == null ? target : legacy;
    }

    private static Store besides(Store legacy) {
        Store store = Store.connecting(legacy.session())
                .withMaxInPartitions(legacy.maxInPartitions())
                .withMaxInProduct(legacy.maxInProduct());
        return legacy.keyspace() == null ? store : store.withKeyspace(legacy.keyspace());
    }
}
