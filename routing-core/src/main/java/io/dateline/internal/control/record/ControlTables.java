package io.dateline.internal.control.record;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.mirror.JournalTable;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.Replicas;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The control tables of one keyspace, which all its routed tables share. Methods block. */
public final class ControlTables {
    public static final String ROUTES = "dateline_routes";
    public static final String LISTS = "dateline_control";
    public static final String LEDGER = "dateline_sync_ledger";

    /** The owner of the rows that belong to no one table. */
    public static final String FLEET = "/";

    private static final Duration AGE_TTL = Duration.ofDays(365);

    private final StoreClient store;
    private volatile boolean exist;
    private volatile long foundAt;

    public ControlTables(StoreClient store) {
        this.store = store;
    }

    public StoreClient store() {
        return store;
    }

    /** The documents of one type, which are changed by compare-and-set. */
    public <T> SharedDocuments<T> documents(Class<T> type) {
        return new SharedDocuments<>(store, ROUTES, type, ControlList.FORMAT);
    }

    public ControlList list(String owner, String name) {
        return new ControlList(this, owner, name);
    }

    /** Looks in the schema until they are found, and can be used. */
    public boolean exist() {
        List<String> all = List.of(ROUTES, LISTS, JournalTable.NAME);
        if (!exist
                && Futures.await(store.schema().tableNames()).containsAll(all)
                && all.stream().allMatch(store.schema()::isUsable)) {
            found();
        }
        return exist;
    }

    /**
     * For at least how long the tables have existed. What an earlier process knew of that is kept in a row's TTL, which
     * no skew between clocks can shorten.
     */
    public Duration age() {
        Duration own = Duration.ofNanos(System.nanoTime() - foundAt);
        ControlList age = list(FLEET, "age");
        List<Row> rows = age.select("TTL(format) AS left");
        if (rows.isEmpty()) {
            age.put("tables", "body", "", AGE_TTL);
            return own;
        }
        return Collections.max(List.of(own, AGE_TTL.minusSeconds(rows.get(0).getInt("left") + 1L)));
    }

    /** Creates those that are missing, or prints their statements if the table's settings forbid that. */
    public synchronized void create(TableConfig spec) {
        if (exist) {
            return;
        }
        Set<String> existing = Futures.await(store.schema().tableNames());
        Map<String, String> ddl = new LinkedHashMap<>();
        ddl.put(JournalTable.NAME, JournalTable.createCql(store.keyspace()));
        ddl.put(
                LISTS,
                "CREATE TABLE IF NOT EXISTS " + Ddl.qualified(store.keyspace(), LISTS)
                        + " (name text, list text, id text, format int, body text, "
                        + "beat text, data blob, PRIMARY KEY ((name, list), id)) WITH comment = 'dateline' "
                        // Every copy job and instance leaves a tombstone, and too many would fail the gates' reads.
                        + "AND gc_grace_seconds = 10800");
        ddl.put(ROUTES, documents(Object.class).createTableCql());
        List<String> missing = new ArrayList<>(ddl.entrySet().stream()
                .filter(entry -> !existing.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList());
        if (!missing.isEmpty() && !spec.upkeep().createTables()) {
            // The first job would ask for the ledger, which is better asked for along with the others.
            if (!existing.contains(LEDGER)) {
                missing.add(ledgerCql());
            }
            throw store.schema().needsTables(spec.name(), missing);
        }
        store.schema()
                .apply(
                        ROUTES,
                        missing.stream()
                                .map(store.schema()::withDialectProperties)
                                .toList());
        ddl.keySet().forEach(store.schema()::awaitActive);
        found();
    }

    /** As {@link #create}, for the table of sync's ledger, which is made when a job first needs it. */
    public void createLedger(TableConfig spec) {
        if (!spec.upkeep().createTables()
                && !Futures.await(store.schema().tableNames()).contains(LEDGER)) {
            throw store.schema().needsTables(spec.name(), List.of(ledgerCql()));
        }
        store.schema().ensureTable(LEDGER, ledgerCql());
    }

    private String ledgerCql() {
        return "CREATE TABLE IF NOT EXISTS " + Ddl.qualified(store.keyspace(), LEDGER)
                + " (name text, entry text, format int, body text, PRIMARY KEY (name, entry)) WITH comment = 'dateline'";
    }

    /** Why nothing that instances share can be changed now, if too few replicas are up for that. */
    public Optional<String> shortage() {
        try {
            if (exist()) {
                documents(Object.class).read(FLEET, store.replicas().inEveryDatacenter());
            }
            return Optional.empty();
        } catch (StoreException e) {
            return Optional.of(Replicas.shortage(e)
                    .map(few ->
                            ("The %s store holds the routes, and too few of its replicas are up: %s needs %d, and has %d. Requests go "
                                            + "on, but moves, rollbacks and jobs need a quorum in every datacenter, and a verification needs "
                                            + "every replica of both stores. Bring the nodes back, or remove a lost datacenter from the "
                                            + "keyspace's replication.")
                                    .formatted(
                                            store.role(), few.getConsistencyLevel(), few.getRequired(), few.getAlive()))
                    .orElseThrow(() -> e));
        }
    }

    private synchronized void found() {
        if (!exist) {
            foundAt = System.nanoTime();
            exist = true;
        }
    }
}
