package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.Node;
import io.dateline.Dialect;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What changes when a table loses all its rows at once.
 *
 * @param id differs once the table has been dropped and made again
 * @param truncatedAt the millisecond of its last TRUNCATE; 0 if there was none, or the store keeps no record
 */
public record Incarnation(String id, long truncatedAt) {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /**
     * The keyspace's tables, by name. Each node keeps its own record of truncations, and a new node has none, so all that
     * are connected are asked. One answer is enough to succeed. Blocks.
     */
    public static Map<String, Incarnation> read(StoreClient store) {
        List<CompletableFuture<Map<String, Incarnation>>> answers = new ArrayList<>();
        if (store.capabilities().dialect() == Dialect.CASSANDRA) {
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
        CompletableFuture<List<Row>> local = store.capabilities().dialect() == Dialect.CASSANDRA
                ? select(store, node, "SELECT truncated_at FROM system.local WHERE key = ?", "local")
                : CompletableFuture.completedFuture(List.of());
        return select(
                        store,
                        node,
                        "SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = ?",
                        store.keyspace())
                .thenCombine(local, (tables, own) -> {
                    Map<UUID, ByteBuffer> records = new HashMap<>();
                    own.forEach(
                            row -> records.putAll(Objects.requireNonNull(row.getMap(0, UUID.class, ByteBuffer.class))));
                    Map<String, Incarnation> byName = new HashMap<>();
                    for (Row table : tables) {
                        // A record is a commit log position, followed by the time.
                        ByteBuffer record = records.get(table.getUuid(1));
                        long truncatedAt = record == null ? 0 : record.getLong(record.limit() - Long.BYTES);
                        byName.put(table.getString(0), new Incarnation(String.valueOf(table.getUuid(1)), truncatedAt));
                    }
                    return byName;
                });
    }

    private static CompletableFuture<List<Row>> select(StoreClient store, @Nullable Node node, String cql, String key) {
        return store.control(
                "(schema)",
                store.controlStatement(cql, key)
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                        .setNode(node)
                        .setTimeout(TIMEOUT)
                        .setIdempotent(true));
    }
}
