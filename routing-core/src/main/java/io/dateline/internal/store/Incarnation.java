package io.dateline.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What changes when a table loses all its rows at once.
 *
 * @param id differs once the table has been dropped and made again
 * @param truncatedAt the millisecond of its last TRUNCATE; 0 if there was none
 */
public record Incarnation(String id, long truncatedAt) {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /**
     * The keyspace's tables, by name. Each node keeps its own record of truncations, and a new node has none, so all that
     * are connected are asked. One answer is enough to succeed. Blocks.
     */
    public static Map<String, Incarnation> read(StoreClient store) {
        List<CompletableFuture<Map<String, Incarnation>>> answers = new ArrayList<>();
        if (!store.capabilities().isKeyspaces()) {
            store.session().getMetadata().getNodes().values().stream()
                    .filter(node -> node.getOpenConnections() > 0)
                    .forEach(node -> answers.add(ask(store, node)));
        }
        if (answers.isEmpty()) {
            answers.add(ask(store, null));
        }
        Futures.await(Futures.all(answers.stream()
                .map(answer -> answer.handle((tables, failure) -> true))
                .toList()));
        List<CompletableFuture<Map<String, Incarnation>>> given = answers.stream()
                .filter(answer -> !answer.isCompletedExceptionally())
                .toList();
        Map<String, Incarnation> latest = new HashMap<>();
        for (CompletableFuture<Map<String, Incarnation>> answer : given.isEmpty() ? answers : given) {
            Futures.await(answer)
                    .forEach((name, table) -> latest.merge(
                            name, table, (one, other) -> other.truncatedAt > one.truncatedAt ? other : one));
        }
        return latest;
    }

    private static CompletableFuture<Map<String, Incarnation>> ask(StoreClient store, @Nullable Node node) {
        return select(
                        store,
                        node,
                        "SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = ?",
                        store.keyspace())
                .thenCombine(truncations(store, node), (tables, truncations) -> {
                    Map<String, Incarnation> byName = new HashMap<>();
                    for (Row table : tables) {
                        UUID id = table.getUuid(1);
                        byName.put(
                                table.getString(0),
                                new Incarnation(String.valueOf(id), truncations.getOrDefault(id, 0L)));
                    }
                    return byName;
                });
    }

    /** The millisecond of each table's last truncation, by its id. Keyspaces has no TRUNCATE. */
    private static CompletableFuture<Map<UUID, Long>> truncations(StoreClient store, @Nullable Node node) {
        return switch (store.capabilities().dialect()) {
            case CASSANDRA ->
                select(store, node, "SELECT truncated_at FROM system.local WHERE key = 'local'")
                        .thenApply(Incarnation::inCassandra);
            case SCYLLADB ->
                select(store, node, "SELECT DISTINCT table_uuid, truncated_at FROM system.truncated")
                        .exceptionallyCompose(error -> failedFuture(withGrant(store, Futures.unwrap(error))))
                        .thenApply(rows -> rows.stream()
                                .filter(row -> !row.isNull(1))
                                .collect(Collectors.toMap(
                                        row -> row.getUuid(0),
                                        row -> requireNonNull(row.getInstant(1)).toEpochMilli())));
            case KEYSPACES -> completedFuture(Map.of());
        };
    }

    /** Each record is a commit log position, followed by the time. */
    private static Map<UUID, Long> inCassandra(List<Row> local) {
        Map<UUID, Long> times = new HashMap<>();
        local.forEach(row -> requireNonNull(row.getMap(0, UUID.class, ByteBuffer.class))
                .forEach((id, record) -> times.put(id, record.getLong(record.limit() - Long.BYTES))));
        return times;
    }

    private static Throwable withGrant(StoreClient store, Throwable failure) {
        return failure.getCause() instanceof UnauthorizedException
                ? new StoreException(
                        ("The %s store does not let this role see which tables have been truncated, so no verification could "
                                        + "be trusted. Run there: GRANT SELECT ON system.truncated TO <the role>;")
                                .formatted(store.role()),
                        failure.getCause(),
                        store.role().asStores())
                : failure;
    }

    private static CompletableFuture<List<Row>> select(
            StoreClient store, @Nullable Node node, String cql, Object... values) {
        return store.control(
                "(schema)",
                store.controlStatement(cql, values)
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                        .setNode(node)
                        .setTimeout(TIMEOUT)
                        .setIdempotent(true));
    }
}
