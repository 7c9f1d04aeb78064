package io.dateline.internal.store;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.servererrors.CASWriteUnknownException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** A table of small JSON documents that all instances share, each changed by compare-and-set. */
public final class SharedDocuments<T> {
    private static final int ATTEMPTS = 20;
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofMillis(200));

    private final StoreClient store;
    private final String table;
    private final String tableCql;
    private final Class<T> type;
    private final int format;
    private final ToIntFunction<T> formatOf;

    /** A document, and the number of its revision, which counts from 1. */
    public record Versioned<T>(long version, T value) {}

    /** Takes the version of the documents' format. One with a later version is refused. */
    public SharedDocuments(StoreClient store, String table, Class<T> type, int format) {
        this(store, table, type, format, document -> format);
    }

    /** Also takes the version to write each document in, so that earlier releases can read those that allow it. */
    public SharedDocuments(StoreClient store, String table, Class<T> type, int format, ToIntFunction<T> formatOf) {
        this.formatOf = formatOf;
        this.store = store;
        this.table = table;
        this.tableCql = Ddl.qualified(store.keyspace(), table);
        this.type = type;
        this.format = format;
    }

    public boolean tableExists() {
        boolean listed = Futures.await(store.schema().tableNames()).contains(table);
        if (listed) {
            store.schema().awaitActive(table);
        }
        return listed;
    }

    public String createTableCql() {
        return "CREATE TABLE IF NOT EXISTS " + tableCql
                + " (name text PRIMARY KEY, version bigint, format int, body text) WITH comment = 'dateline'";
    }

    public void ensureTable() {
        store.schema().ensureTable(table, createTableCql());
    }

    /** A document's revision, or 0 if there is none. It is read at the level of the store's data, and not at quorum. */
    public long version(String name) {
        SimpleStatement select = store.controlStatement("SELECT version FROM " + tableCql + " WHERE name = ?", name)
                .setConsistencyLevel(store.readLevel(null))
                .setIdempotent(true);
        return Futures.await(store.control(table, select)).stream()
                .mapToLong(row -> row.getLong(0))
                .findFirst()
                .orElse(0);
    }

    /** Makes do with the local datacenter while another is down. */
    public Optional<Versioned<T>> read(String name) {
        return parse(name, store.controlEvenLocally(table, select(name)));
    }

    public Optional<Versioned<T>> read(String name, ConsistencyLevel level) {
        return parse(name, store.control(table, select(name).setConsistencyLevel(level)));
    }

    /** The names of all the documents. It scans the table. */
    public List<String> names() {
        SimpleStatement select =
                store.controlStatement("SELECT name FROM " + tableCql).setIdempotent(true);
        return Futures.await(store.controlEvenLocally(table, select)).stream()
                .map(row -> requireNonNull(row.getString(0)))
                .toList();
    }

    /** Writes a document that is never changed, and so needs no compare-and-set. */
    public void put(String name, T value, ConsistencyLevel level) {
        Futures.await(store.control(
                table,
                store.controlStatement(
                                "INSERT INTO " + tableCql + " (name, version, format, body) VALUES (?, 1, ?, ?)",
                                name,
                                formatOf.applyAsInt(value),
                                StoredJson.write(value))
                        .setConsistencyLevel(level)
                        .setIdempotent(true)));
    }

    /**
     * Changes a document, starting again if another instance got there first. A compare-and-set that timed out may
     * have been applied, so {@code change} may be given its own result, and should then return it as it is.
     */
    public Versioned<T> update(String name, Function<Optional<T>, T> change) {
        StoreException lastTimeout = null;
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            Optional<Versioned<T>> current = read(name);
            T next = change.apply(current.map(Versioned::value));
            if (current.isPresent() && current.get().value().equals(next)) {
                return current.get();
            }
            long version = current.map(Versioned::version).orElse(0L);
            try {
                if (compareAndSet(name, version, next)) {
                    return new Versioned<>(version + 1, next);
                }
            } catch (StoreException e) {
                if (!(e.getCause() instanceof WriteTimeoutException
                        || e.getCause() instanceof CASWriteUnknownException)) {
                    throw e;
                }
                lastTimeout = e;
            }
            Futures.pause(BACKOFF.jittered(attempt - 1));
        }
        throw new StoreException(
                "The %s store could not update '%s' in %s: too many concurrent changes"
                        .formatted(store.role(), name, table),
                lastTimeout);
    }

    /**
     * Replaces the revision {@code expected}, which is 0 where there is no document yet. A throttled attempt is repeated, so
     * this can give false although an earlier attempt was applied.
     */
    public boolean compareAndSet(String name, long expected, T value) {
        if (store.capabilities().isKeyspaces() && !name.equals(HomeRegion.DOCUMENT)) {
            HomeRegion.check(store, table);
        }
        String body = StoredJson.write(value);
        SimpleStatement statement = expected == 0
                ? store.controlStatement(
                        "INSERT INTO " + tableCql + " (name, version, format, body) VALUES (?, 1, ?, ?) IF NOT EXISTS",
                        name,
                        formatOf.applyAsInt(value),
                        body)
                : store.controlStatement(
                        "UPDATE " + tableCql + " SET version = ?, format = ?, body = ? WHERE name = ? IF version = ?",
                        expected + 1,
                        formatOf.applyAsInt(value),
                        body,
                        name,
                        expected);
        try {
            return Futures.await(new ControlCall(store, table, statement.setIdempotent(false), true).start())
                    .get(0)
                    .getBoolean(0);
        } catch (StoreException e) {
            if (e.getCause() instanceof InvalidQueryException refusal
                    && String.valueOf(refusal.getMessage()).contains("not yet supported with tablets")) {
                throw new ConfigurationException(
                        ("The %s store's keyspace %s has tablets, on which this release of ScyllaDB has no lightweight transactions, and %s needs "
                                        + "them. Upgrade to ScyllaDB 2025.4 or later, or use a keyspace that was created with tablets = {'enabled': false}.")
                                .formatted(store.role(), store.keyspace(), table),
                        e);
            }
            throw e;
        }
    }

    private SimpleStatement select(String name) {
        return store.controlStatement("SELECT version, format, body FROM " + tableCql + " WHERE name = ?", name)
                .setIdempotent(true);
    }

    private Optional<Versioned<T>> parse(String name, CompletableFuture<List<Row>> rows) {
        return Futures.await(rows).stream().findFirst().map(row -> parse(name, row));
    }

    private Versioned<T> parse(String name, Row row) {
        String where = "'%s' in %s table %s.%s".formatted(name, store.role(), store.keyspace(), table);
        if (row.getInt(1) > format) {
            throw new ConfigurationException("%s has format %d, but this release reads up to %d. Upgrade Dateline."
                    .formatted(where, row.getInt(1), format));
        }
        try {
            return new Versioned<>(row.getLong(0), StoredJson.read(row.getString(2), type));
        } catch (IOException e) {
            throw new CorruptDataException(where + " cannot be read", e);
        }
    }
}
