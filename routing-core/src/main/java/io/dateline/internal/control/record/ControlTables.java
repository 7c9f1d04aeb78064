package io.dateline.internal.control.record;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.mirror.JournalTable;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.StoredJson;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Creates the control tables, and holds the lists that one logical table keeps in them, each a partition: its
 * instances, copy jobs, audit entries, and the parts of routes too large for one cell. Methods block.
 */
public final class ControlTables {
    public static final String ROUTES = "dateline_routes";
    public static final String LISTS = "dateline_control";
    static final int FORMAT = 1;
    private static final int AGE_TTL = (int) Duration.ofDays(365).toSeconds();

    private final Table table;
    private final StoreClient store;
    private final String owner;
    private final String cql;
    private final SharedDocuments<RouteStore.Document> documents;
    private volatile boolean exist;
    private volatile long foundAt;

    public ControlTables(Table table, StoreClient store) {
        this.table = table;
        this.store = store;
        // The target may be legacy's own keyspace, where the record from before retirement still stands.
        this.owner = table.spec().legacyRetired() ? table.name() + "/retired" : table.name();
        this.cql = Ddl.qualified(store.keyspace(), LISTS);
        this.documents = new SharedDocuments<>(store, ROUTES, RouteStore.Document.class, FORMAT);
    }

    /** The name under which this table's rows are kept. */
    public String owner() {
        return owner;
    }

    SharedDocuments<RouteStore.Document> documents() {
        return documents;
    }

    /** Looks in the schema until they are found. */
    public boolean exist() {
        if (!exist) {
            boolean all =
                    Futures.await(store.schema().tableNames()).containsAll(List.of(ROUTES, LISTS, JournalTable.NAME));
            if (all) {
                found();
            }
        }
        return exist;
    }

    /**
     * For at least how long the tables have existed. What an earlier process knew of that is kept in a row's TTL, which
     * no skew between clocks can shorten.
     */
    public Duration age() {
        Duration own = Duration.ofNanos(System.nanoTime() - foundAt);
        String where = " WHERE name = '/' AND list = 'age' AND id = 'tables'";
        List<Row> rows = run("SELECT TTL(format) FROM " + cql + where);
        if (rows.isEmpty()) {
            run("UPDATE " + cql + " USING TTL ? SET format = ?" + where, AGE_TTL, FORMAT);
            return own;
        }
        return Collections.max(
                List.of(own, Duration.ofSeconds(AGE_TTL - rows.get(0).getInt(0) - 1L)));
    }

    public void create() {
        Set<String> existing = Futures.await(store.schema().tableNames());
        Map<String, String> ddl = new LinkedHashMap<>();
        ddl.put(JournalTable.NAME, JournalTable.createCql(store.keyspace()));
        ddl.put(
                LISTS,
                "CREATE TABLE IF NOT EXISTS " + cql + " (name text, list text, id text, format int, body text, "
                        + "beat text, data blob, PRIMARY KEY ((name, list), id)) WITH comment = 'dateline' "
                        // Every copy job and instance leaves a tombstone, and too many would fail the gates' reads.
                        + "AND gc_grace_seconds = 10800");
        ddl.put(ROUTES, documents.createTableCql());
        List<String> missing = ddl.entrySet().stream()
                .filter(entry -> !existing.contains(entry.getKey()))
                .map(entry -> store.schema().withDialectProperties(entry.getValue()))
                .toList();
        if (!missing.isEmpty() && !table.spec().upkeep().createTables()) {
            throw new ConfigurationException(
                    table.name(),
                    "create-tables is off, and the %s store needs these statements:\n%s;"
                            .formatted(store.role(), String.join(";\n", missing)));
        }
        store.schema().apply(ROUTES, missing);
        ddl.keySet().forEach(store.schema()::awaitActive);
        found();
    }

    /** The first items of a list, with the columns id, body, beat and data. */
    public List<Row> read(String list, int limit) {
        if (!exist()) {
            return List.of();
        }
        List<Row> rows = run(
                "SELECT id, format, body, beat, data FROM " + cql + " WHERE name = ? AND list = ? LIMIT " + limit,
                owner,
                list);
        for (Row row : rows) {
            if (row.getInt("format") > FORMAT) {
                throw new ConfigurationException(
                        table.name(),
                        "%s has a row of format %d, but this release reads up to %d. Upgrade Dateline."
                                .formatted(LISTS, row.getInt("format"), FORMAT));
            }
        }
        return rows;
    }

    public List<Row> read(String list) {
        return read(list, Integer.MAX_VALUE);
    }

    /** Sets one column of an item, for a time; for good if that is zero. */
    public void write(String list, String id, String column, Object value, Duration life) {
        run(
                "UPDATE " + cql + " USING TTL ? SET format = ?, " + column
                        + " = ? WHERE name = ? AND list = ? AND id = ?",
                Math.toIntExact(life.plusMillis(999).toSeconds()),
                FORMAT,
                value,
                owner,
                list,
                id);
    }

    public void delete(String list, String id) {
        run("DELETE FROM " + cql + " WHERE name = ? AND list = ? AND id = ?", owner, list, id);
    }

    public void delete(String list) {
        run("DELETE FROM " + cql + " WHERE name = ? AND list = ?", owner, list);
    }

    public static String toJson(Object value) {
        return StoredJson.write(value);
    }

    public <T> T fromJson(@Nullable String json, Class<T> type) {
        try {
            return StoredJson.read(json, type);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    CorruptDataException unreadable(@Nullable Exception cause) {
        return new CorruptDataException(
                "Table %s: a row of %s table %s.%s is missing or cannot be read"
                        .formatted(table.name(), store.role(), store.keyspace(), LISTS),
                cause);
    }

    private synchronized void found() {
        if (!exist) {
            foundAt = System.nanoTime();
            exist = true;
        }
    }

    private List<Row> run(String statement, Object... values) {
        return Futures.await(
                store.control(LISTS, store.controlStatement(statement, values).setIdempotent(true)));
    }
}
