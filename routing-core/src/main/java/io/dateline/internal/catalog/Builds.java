package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.ConfigurationException;
import io.dateline.Dialect;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Index;
import io.dateline.internal.store.StoreClient;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Asks a store whether an index or a view has taken in the rows that its table had when it was made. Methods block. */
record Builds(StoreClient store) {

    private static final String OF_INDEXES = "system.\"IndexInfo\"";
    private static final String OF_VIEWS = "system_distributed.view_build_status";

    /** Whether a read fails while the build is under way. Otherwise it would give a part of its answer. */
    boolean guards(AccessPath path) {
        return path instanceof Index && store.capabilities().dialect() == Dialect.CASSANDRA;
    }

    /**
     * One that exists while its table is empty has nothing to take in. That is the usual case, and it needs no permission
     * beyond the keyspace.
     *
     * @throws ConfigurationException if the role may not ask
     */
    boolean isComplete(TableMetadata table, StoredPath stored) {
        if (isEmpty(
                store,
                table.getName().asInternal(),
                table.getPartitionKey().get(0).getName().asInternal())) {
            return true;
        }
        try {
            return guards(stored.path())
                    ? isIndexBuilt(stored.name())
                    : isViewBuilt(stored.path() instanceof Index ? stored.name() + "_index" : stored.name());
        } catch (StoreException e) {
            if (!(e.getCause() instanceof UnauthorizedException)) {
                throw e;
            }
            throw new ConfigurationException(
                    "the role may not see whether it has been built. Run: GRANT SELECT ON %s TO <the role>"
                            .formatted(guards(stored.path()) ? OF_INDEXES : OF_VIEWS),
                    e);
        }
    }

    /** False too if that cannot be told. */
    static boolean isEmpty(StoreClient store, String table, String keyColumn) {
        String select =
                "SELECT %s FROM %s LIMIT 1".formatted(Ddl.quote(keyColumn), Ddl.qualified(store.keyspace(), table));
        try {
            return Futures.await(
                            store.control(table, store.controlStatement(select).setIdempotent(true)))
                    .isEmpty();
        } catch (StoreException tooManyTombstonesOrDown) {
            return false;
        }
    }

    /** Each node knows only of its own share, so all that this session is connected to are asked. */
    private boolean isIndexBuilt(String index) {
        List<CompletableFuture<List<Row>>> answers = nodes().stream()
                .filter(node -> node.getOpenConnections() > 0 && node.getDistance() != NodeDistance.IGNORED)
                .map(node -> store.control(
                        index,
                        store.fromAnyNode("SELECT index_name FROM " + OF_INDEXES
                                        + " WHERE table_name = ? AND index_name = ?")
                                .setPositionalValues(List.of(store.keyspace(), index))
                                .setNode(node)))
                .toList();
        return !answers.isEmpty()
                && answers.stream().noneMatch(rows -> Futures.await(rows).isEmpty());
    }

    /** Datacenters that hold no replica of the keyspace have nothing to build. */
    private boolean isViewBuilt(String view) {
        Set<UUID> done = Futures.await(store.control(
                        view,
                        store.fromAnyNode("SELECT host_id, status FROM " + OF_VIEWS
                                        + " WHERE keyspace_name = ? AND view_name = ?")
                                .setPositionalValues(List.of(store.keyspace(), view))))
                .stream()
                .filter(row -> "SUCCESS".equals(row.getString(1)))
                .map(row -> row.getUuid(0))
                .collect(Collectors.toSet());
        Map<String, String> replication =
                store.schema().cached().map(KeyspaceMetadata::getReplication).orElse(Map.of());
        boolean everywhere = !replication.getOrDefault("class", "").endsWith("NetworkTopologyStrategy");
        return nodes().stream()
                .filter(node -> everywhere || replication.containsKey(node.getDatacenter()))
                .allMatch(node -> done.contains(node.getHostId()));
    }

    private Collection<Node> nodes() {
        return store.session().getMetadata().getNodes().values();
    }
}
