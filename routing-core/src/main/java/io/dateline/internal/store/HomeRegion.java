package io.dateline.internal.store;

import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;

/**
 * The one Region of Amazon Keyspaces in which a table of {@link SharedDocuments} is changed. A compare-and-set excludes
 * others only within its Region, so in a multi-Region keyspace two could both succeed and one be lost. The first Region
 * to change a document is recorded in the same table. Stored as JSON.
 */
record HomeRegion(String name) {
    static final String DOCUMENT = "/region";
    private static final int FORMAT = 1;

    /** Throws unless the store is reached in that Region. Blocks. */
    static void check(StoreClient store, String table) {
        String own = String.valueOf(
                Futures.await(store.control(table, store.fromAnyNode("SELECT data_center FROM system.local")))
                        .get(0)
                        .getString(0));
        String home = new SharedDocuments<>(store, table, HomeRegion.class, FORMAT)
                .update(DOCUMENT, recorded -> recorded.orElse(new HomeRegion(own)))
                .value()
                .name();
        if (!home.equals(own)) {
            throw new StoreException(
                    ("The %s store is reached in the Region %s, and %s is changed only from %s, since a compare-and-set does not "
                                    + "exclude those of other Regions. An instance there must make this change. To make this Region the "
                                    + "one instead, first stop every instance in %4$s, and then run: DELETE FROM %s WHERE name = '%s';")
                            .formatted(
                                    store.role(), own, table, home, Ddl.qualified(store.keyspace(), table), DOCUMENT),
                    null,
                    store.role().asStores());
        }
    }
}
