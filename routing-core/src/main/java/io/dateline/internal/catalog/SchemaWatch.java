package io.dateline.internal.catalog;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.store.StoreClient;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells in one small query whether a store's schema is worth listing again. */
final class SchemaWatch {
    private @Nullable Object last;
    private @Nullable Object settled;

    /**
     * Runs {@code look} unless the schema is known to be as it was. It looks twice after each change, since the node
     * that gave the version may be ahead of the one that gives the listing. Blocks.
     */
    void ifChanged(StoreClient store, Runnable look) {
        Object version = store.capabilities().isKeyspaces() ? null : versionOf(store);
        synchronized (this) {
            if (version != null && version.equals(settled)) {
                return;
            }
        }
        look.run();
        synchronized (this) {
            settled = Objects.equals(version, last) ? version : null;
            last = version;
        }
    }

    private static @Nullable Object versionOf(StoreClient store) {
        return Futures.await(store.schema().local("(schema)", "SELECT schema_version FROM system.local"))
                .get(0)
                .getObject(0);
    }
}
