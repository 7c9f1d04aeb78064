package io.dateline.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.Version;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.Dialect;
import io.dateline.internal.concurrent.Futures;
import java.time.Duration;
import java.util.UUID;

/**
 * Gives all instances that create a table at once the same id for it. Otherwise each creation can choose its own, and
 * the rows written under the id that loses are gone after a restart. An id serves one creation only: a table that is
 * made again under its old id can get the old rows back from commit logs, hints and Paxos state. Methods block.
 */
final class TableIds {
    static final String TABLE = "dateline_table_ids";

    private static final int FORMAT = 1;
    private static final Duration LIFE = Duration.ofMinutes(10);
    /** A node can report agreement on the schema just before it learns of a change. */
    private static final Duration SPREADING = Duration.ofSeconds(5);

    private final StoreClient store;
    private final SharedDocuments<Reserved> documents;

    /** A table's id, until a time on the wall clock. Stored as JSON. */
    record Reserved(UUID id, boolean created, long until) {}

    TableIds(StoreClient store) {
        this.store = store;
        this.documents = new SharedDocuments<>(store, TABLE, Reserved.class, FORMAT);
    }

    /** Other stores serialize schema changes, and so does a cluster of one node from Cassandra 4.0 on. */
    static boolean areNeededIn(StoreClient store) {
        return store.capabilities().dialect() == Dialect.CASSANDRA
                && (store.session().getMetadata().getNodes().size() > 1
                        || store.schema().version().compareTo(Version.V4_0_0) < 0);
    }

    /** The id of this table itself comes from its name. Old rows that came back to it would have expired. */
    String createTableCql() {
        return withId(
                documents.createTableCql(), UUID.nameUUIDFromBytes((store.keyspace() + "." + TABLE).getBytes(UTF_8)));
    }

    static String withId(String createTable, UUID id) {
        return createTable + " AND id = '" + id + "'";
    }

    /** If the table was created a moment ago and is not seen, waits to learn whether it is on its way or was dropped. */
    UUID reserve(String table) {
        while (true) {
            long now = System.currentTimeMillis();
            Reserved reserved = documents
                    .update(
                            table,
                            current -> current.filter(held -> held.until() > now)
                                    .orElseGet(() -> new Reserved(Uuids.timeBased(), false, now + LIFE.toMillis())))
                    .value();
            if (!reserved.created()
                    || Futures.await(store.schema().tableNames()).contains(table)) {
                return reserved.id();
            }
            Futures.pause(Duration.ofMillis(100));
        }
    }

    /** Lets a reservation lapse, once the nodes agree that they have the table. */
    void release(String table, UUID id) {
        documents.update(
                table,
                current -> current.filter(held -> held.created() || !held.id().equals(id))
                        .orElse(new Reserved(id, true, System.currentTimeMillis() + SPREADING.toMillis())));
    }
}
