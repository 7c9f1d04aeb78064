package io.dateline.internal.store;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.Version;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.internal.core.channel.DriverChannel;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import io.dateline.ConfigurationException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.Release;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads and changes a store's schema. All methods block, but for {@link #cached} and those that give a future. */
public final class StoreSchema {
    private static final Duration DDL_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration REFRESH_TIMEOUT = Duration.ofSeconds(30);
    private static final Backoff ACTIVE_POLLS = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(2));
    private static final Pattern CREATE_TABLE = Pattern.compile(
            "CREATE (?:TABLE|MATERIALIZED VIEW) IF NOT EXISTS \\S+\\.\"?(\\w+)\"? .* WITH .*", Pattern.DOTALL);
    private static final Pattern ASYNCHRONOUS = Pattern.compile(
            "(?:ALTER (TABLE)|CREATE TYPE IF NOT EXISTS) \\S+\\.(\"(?:[^\"]|\"\")+\"|\\w+) .*", Pattern.DOTALL);
    private static final String KEYSPACES_PROPERTIES =
            "CUSTOM_PROPERTIES = {'ttl': {'status': 'enabled'}, 'client_side_timestamps': {'status': 'enabled'}}";

    private final StoreClient store;
    private final Duration activeTimeout;

    StoreSchema(StoreClient store, Duration activeTimeout) {
        this.activeTimeout = activeTimeout;
        this.store = store;
    }

    /** The keyspace as the driver last saw it. */
    public Optional<KeyspaceMetadata> cached() {
        return store.session().getMetadata().getKeyspace(CqlIdentifier.fromInternal(store.keyspace()));
    }

    /** The keyspace as it is now, even if the session does not follow schema changes. */
    public KeyspaceMetadata refresh() {
        checkControlConnection();
        StuckRefresh.clear(store.session());
        Metadata metadata = Futures.await(store.session()
                .refreshSchemaAsync()
                .toCompletableFuture()
                .copy()
                .orTimeout(REFRESH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionallyCompose(error -> failedFuture(store.failure("(schema)", Futures.unwrap(error)))));
        return metadata.getKeyspace(CqlIdentifier.fromInternal(store.keyspace()))
                .orElseThrow(() -> new ConfigurationException(
                        ("The %s store has no keyspace %s. Create it with the replication you want, and keep it in the "
                                        + "driver's refreshed-keyspaces if you set those.")
                                .formatted(store.role(), store.keyspace())));
    }

    /** The names of the keyspace's tables, in one small query. */
    public CompletableFuture<Set<String>> tableNames() {
        return list("table_name", "tables")
                .thenApply(rows -> rows.stream().map(row -> row.getString(0)).collect(Collectors.toSet()));
    }

    /** The keyspace's rows in a table of {@code system_schema}. */
    public CompletableFuture<List<Row>> list(String columns, String table) {
        return local(
                "(schema)",
                "SELECT " + columns + " FROM system_schema." + table + " WHERE keyspace_name = ?",
                store.keyspace());
    }

    /** Whether two clients use one keyspace of one cluster. */
    public boolean isSameKeyspaceAs(StoreClient other) {
        return isKeyspaceOf(other.session(), other.keyspace());
    }

    /** Whether the store is this keyspace of a session's cluster. */
    public boolean isKeyspaceOf(CqlSession session, String keyspace) {
        return store.keyspace().equals(keyspace)
                && !Collections.disjoint(
                        store.session().getMetadata().getNodes().keySet(),
                        session.getMetadata().getNodes().keySet());
    }

    /** Adds the table properties that the dialect needs to a CREATE TABLE that has a WITH clause. */
    public String withDialectProperties(String createTable) {
        return store.capabilities().isKeyspaces() ? createTable + " AND " + KEYSPACES_PROPERTIES : createTable;
    }

    /** Creates one of Dateline's own tables unless it exists. The statement must have a WITH clause. */
    public void ensureTable(String name, String createTable) {
        if (!Futures.await(tableNames()).contains(name)) {
            apply(name, List.of(withDialectProperties(createTable)));
        }
        awaitActive(name);
    }

    /** The refusal to create tables where create-tables is off. The statements must have a WITH clause. */
    public ConfigurationException needsTables(String subject, Collection<String> createTables) {
        return new ConfigurationException(
                subject,
                "create-tables is off, and the %s store needs these statements:\n%s;"
                        .formatted(
                                store.role(),
                                createTables.stream()
                                        .map(this::withDialectProperties)
                                        .collect(Collectors.joining(";\n"))));
    }

    /** The oldest release of Cassandra that a node runs, or claims to. */
    public Version version() {
        return Versions.of(store.session()).oldest();
    }

    public Release release() {
        return new Release(store.capabilities().dialect(), version());
    }

    /** A table's row in the store's own schema, which has its options. */
    public Optional<Row> optionsOf(String table) {
        return Futures.await(local(
                        table,
                        "SELECT * FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        store.keyspace(),
                        table))
                .stream()
                .findFirst();
    }

    /**
     * Runs independent schema changes. Any number of instances may create the same tables at once. New types and altered
     * tables are usable on return, and a new table once it is {@linkplain #awaitActive active}.
     */
    public void apply(String subject, List<String> changes) {
        if (changes.stream().noneMatch(CREATE_TABLE.asMatchPredicate()) || !TableIds.areNeededIn(store)) {
            send(subject, changes);
            return;
        }
        TableIds ids = new TableIds(store);
        if (!Futures.await(tableNames()).contains(TableIds.TABLE)) {
            send(TableIds.TABLE, List.of(ids.createTableCql()));
        }
        Map<String, UUID> reserved = new HashMap<>();
        List<String> statements = new ArrayList<>();
        for (String change : changes) {
            Matcher creation = CREATE_TABLE.matcher(change);
            statements.add(
                    creation.matches()
                            ? TableIds.withId(change, reserved.computeIfAbsent(creation.group(1), ids::reserve))
                            : change);
        }
        send(subject, statements);
        if (store.session().checkSchemaAgreement()) {
            reserved.forEach(ids::release);
        }
    }

    /** The instances of a datacenter send their changes to the same node, so that they seldom cross. */
    private void send(String subject, List<String> changes) {
        if (changes.isEmpty()) {
            return;
        }
        checkControlConnection();
        Node coordinator = store.session().getMetadata().getNodes().entrySet().stream()
                .filter(node -> node.getValue().getOpenConnections() > 0)
                .filter(node -> node.getValue().getDistance() == NodeDistance.LOCAL)
                .min(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .orElse(null);
        int atOnce = Math.min(changes.size(), store.capabilities().concurrentDdl());
        store.schemaChanges().acquireUninterruptibly(atOnce);
        try {
            Futures.await(Futures.forEach(
                    changes,
                    atOnce,
                    cql -> store.control(
                            subject,
                            store.controlStatement(cql).setTimeout(DDL_TIMEOUT).setNode(coordinator))));
        } finally {
            store.schemaChanges().release(atOnce);
        }
        for (String change : changes) {
            Matcher begun = ASYNCHRONOUS.matcher(change);
            if (store.capabilities().isKeyspaces() && begun.matches()) {
                awaitStatus(
                        begun.group(1) == null ? "type" : "table",
                        CqlIdentifier.fromCql(begun.group(2)).asInternal(),
                        "status");
            }
        }
    }

    /** Waits until Keyspaces has made a table usable, and checks that it keeps TTLs and client timestamps. */
    public void awaitActive(String table) {
        if (store.capabilities().isKeyspaces()) {
            checkProperties(
                    table,
                    awaitStatus("table", table, "status, custom_properties").getObject(1));
        }
    }

    /** Whether a table that is listed takes statements, which in Keyspaces it does only some time later. Does not wait for that. */
    public boolean isUsable(String table) {
        return !store.capabilities().isKeyspaces()
                || statusOf("table", table, "status")
                        .filter(row -> !"CREATING".equalsIgnoreCase(row.getString(0)))
                        .isPresent();
    }

    /** Waits until Keyspaces has made a type usable. */
    public void awaitType(String type) {
        if (store.capabilities().isKeyspaces()) {
            awaitStatus("type", type, "status");
        }
    }

    private Row awaitStatus(String kind, String name, String columns) {
        Deadline deadline = Deadline.in(activeTimeout);
        for (int polls = 0; !deadline.hasPassed(); polls++) {
            Optional<Row> active =
                    statusOf(kind, name, columns).filter(row -> "ACTIVE".equalsIgnoreCase(row.getString(0)));
            if (active.isPresent()) {
                return active.get();
            }
            Futures.pause(ACTIVE_POLLS.pause(polls));
        }
        throw store.failure(name, new TimeoutException("the " + kind + " did not become ACTIVE"));
    }

    /** A table's or a type's row in the schema of Keyspaces. The first of the columns must be its status. */
    private Optional<Row> statusOf(String kind, String name, String columns) {
        String select = "SELECT %s FROM system_schema_mcs.%ss WHERE keyspace_name = ? AND %2$s_name = ?"
                .formatted(columns, kind);
        return Futures.await(local(name, select, store.keyspace(), name)).stream()
                .findFirst();
    }

    /**
     * After an outage, requests can succeed before the driver's control connection is back. A refresh of the schema
     * that begins then, as one does after every change, keeps all later ones of that session from ever ending.
     */
    private void checkControlConnection() {
        if (store.session().getContext() instanceof InternalDriverContext driver) {
            DriverChannel channel = driver.getControlConnection().channel();
            if (channel == null || isClosed(channel)) {
                throw store.failure("(schema)", new IllegalStateException("the driver has yet to reconnect"));
            }
        }
    }

    /** The future's class is Netty's, which the shaded driver of the Spark connector has under another name. */
    private static boolean isClosed(DriverChannel channel) {
        try {
            return ((Future<?>) DriverChannel.class.getMethod("closeFuture").invoke(channel)).isDone();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of the driver has no DriverChannel.closeFuture().", e);
        }
    }

    private void checkProperties(String table, @Nullable Object properties) {
        for (String property : List.of("ttl", "client_side_timestamps")) {
            if (!(properties instanceof Map<?, ?> all
                    && all.get(property) instanceof Map<?, ?> setting
                    && "enabled".equalsIgnoreCase(String.valueOf(setting.get("status"))))) {
                throw new ConfigurationException(
                        "The %s table %s needs %s. Run: ALTER TABLE %s WITH CUSTOM_PROPERTIES = {'%s': {'status': 'enabled'}}"
                                .formatted(
                                        store.role(),
                                        table,
                                        property,
                                        Ddl.qualified(store.keyspace(), table),
                                        property));
            }
        }
    }

    /** Asks one node about itself. */
    public CompletableFuture<List<Row>> local(String subject, String cql, Object... values) {
        return store.control(
                subject,
                store.controlStatement(cql, values)
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                        .setIdempotent(true));
    }
}
