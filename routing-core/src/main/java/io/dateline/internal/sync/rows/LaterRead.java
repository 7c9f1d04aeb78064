package io.dateline.internal.sync.rows;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Dialect;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows as they will be at a later time, which is the only way to learn when a key expires, or before Cassandra 5
 * an element.
 *
 * <p><b>Such a read can destroy data.</b> A replica answers it with tombstones in place of the cells that would have
 * expired, and read repair would write those tombstones to any replica that disagrees. It is harmless only if one replica
 * alone is asked: at ONE, and by token range, since a read by partition key may speculate. So this class builds the
 * statement itself, and nothing can change it afterwards. No other code may set a statement's time.
 */
final class LaterRead {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    private LaterRead() {}

    /**
     * Some rows of one physical partition at one time.
     *
     * @param clusterings the rows' clustering keys, as many as an IN may have; none for the static row.
     *     A key with an empty value must come alone, since a server takes that for null in an IN list
     * @param columns what to read besides the clustering key
     * @param second since the epoch, by the store's clock
     */
    record Question(StoredRow.Place place, List<Clustering> clusterings, List<Integer> columns, long second) {}

    /** Whether the store takes a time with a read, and its replicas can be trusted to agree after a read of them all. */
    static boolean isPossible(StoreClient store, PhysicalTable physical) {
        boolean repairsReads = store.schema()
                .cached()
                .flatMap(keyspace -> keyspace.getTable(CqlIdentifier.fromInternal(physical.name())))
                .map(table -> table.getOptions().get(CqlIdentifier.fromInternal("read_repair")))
                .filter(option -> option.toString().equalsIgnoreCase("none"))
                .isEmpty();
        return store.capabilities().dialect() == Dialect.CASSANDRA
                && store.session().getContext().getProtocolVersion().getCode() >= ProtocolVersion.V5.getCode()
                && (repairsReads || store.topology().nodes() == 1);
    }

    /** Gives the values of each row that is there, its clustering key first. */
    static CompletableFuture<List<List<@Nullable ByteBuffer>>> ask(StoreClient store, Question question) {
        return read(store, question, null, new ArrayList<>());
    }

    private static CompletableFuture<List<List<@Nullable ByteBuffer>>> read(
            StoreClient store,
            Question question,
            @Nullable ByteBuffer pagingState,
            List<List<@Nullable ByteBuffer>> rows) {
        PhysicalPartitionKey partition = question.place().partition();
        List<ByteBuffer> wanted = partition.values();
        Supplier<CompletableFuture<? extends Statement<?>>> statement = () -> store.bind(
                        cql(question), values(question))
                .thenApply(builder -> unchangeable(builder.setIdempotence(true)
                        .setConsistencyLevel(ConsistencyLevel.ONE)
                        .setNowInSeconds(unsigned(question.second()))
                        .setNode(replica(store, partition))
                        .setTimeout(TIME_LIMIT)
                        .setPageSize(Math.min(
                                Capabilities.IN_VALUES + 1, store.limits().pageRows()))
                        .setPagingState(pagingState)
                        .build()));
        return store.execute(question.place().table().name(), statement, Deadline.in(TIME_LIMIT))
                .thenCompose(page -> {
                    for (Row row : page.currentPage()) {
                        List<@Nullable ByteBuffer> values = new ArrayList<>(row.size());
                        IntStream.range(0, row.size()).forEach(i -> values.add(row.getBytesUnsafe(i)));
                        // Another partition may have the same token.
                        if (values.subList(0, partition.size()).equals(wanted)) {
                            rows.add(values.subList(partition.size(), values.size()));
                        }
                    }
                    ByteBuffer more = page.getExecutionInfo().getPagingState();
                    return more == null ? completedFuture(rows) : read(store, question, more, rows);
                });
    }

    private static String cql(Question question) {
        PhysicalTable physical = question.place().table();
        Table table = physical.logical();
        boolean statics = question.clusterings().isEmpty();
        List<String> partition = physical.partitionCql();
        List<String> clustering = statics ? List.of() : physical.columnsCql(table.partitionSize(), table.keySize());
        List<String> selected = Lists.concat(partition, clustering);
        question.columns().forEach(column -> selected.add(physical.columnCql(column)));
        String select = "SELECT %s%s FROM %s WHERE token(%s) >= token(%s) AND token(%4$s) <= token(%5$s)"
                .formatted(
                        statics ? "DISTINCT " : "",
                        String.join(", ", selected),
                        physical.cql(),
                        String.join(", ", partition),
                        String.join(", ", Collections.nCopies(partition.size(), "?")));
        if (clustering.isEmpty()) {
            return select;
        }
        if (question.clusterings().size() == 1) {
            return select + " AND " + String.join(" = ? AND ", clustering) + " = ? ALLOW FILTERING";
        }
        String columns = clustering.size() == 1 ? clustering.get(0) : "(" + String.join(", ", clustering) + ")";
        return select + " AND " + columns + " IN ? ALLOW FILTERING";
    }

    private static List<ByteBuffer> values(Question question) {
        List<ByteBuffer> partition = question.place().partition().values();
        List<ByteBuffer> values = Lists.concat(partition, partition);
        if (question.clusterings().size() == 1) {
            return Lists.concat(values, question.clusterings().get(0).values());
        }
        List<@Nullable ByteBuffer> choices = new ArrayList<>();
        question.clusterings().forEach(key -> choices.add(key.size() == 1 ? key.get(0) : CqlValues.pack(key.values())));
        if (!choices.isEmpty()) {
            values.add(CqlValues.join(DataTypes.listOf(DataTypes.BLOB), choices));
        }
        return values;
    }

    /** Cassandra 5 reads the time as unsigned. The driver takes one such value to mean "the present". */
    private static int unsigned(long second) {
        return (int) second == Statement.NO_NOW_IN_SECONDS ? (int) (second + 1) : (int) second;
    }

    /**
     * The same coordinator for every read of a partition, so that the same replica answers and the answers can be
     * compared; null if none is known.
     */
    private static @Nullable Node replica(StoreClient store, PhysicalPartitionKey partition) {
        return store.session().getMetadata().getTokenMap().stream()
                .flatMap(tokens -> tokens
                        .getReplicas(CqlIdentifier.fromInternal(store.keyspace()), tokens.newToken(partition.toArray()))
                        .stream())
                .filter(node -> node.getOpenConnections() > 0 && node.getDistance() == NodeDistance.LOCAL)
                .min(Comparator.comparing(node -> String.valueOf(node.getHostId())))
                .orElse(null);
    }

    /** Every setter gives the statement back as it is, so that no retry policy can raise its consistency level. */
    private static BoundStatement unchangeable(BoundStatement statement) {
        return (BoundStatement) Proxy.newProxyInstance(
                BoundStatement.class.getClassLoader(),
                new Class<?>[] {BoundStatement.class},
                (self, method, arguments) ->
                        method.getName().startsWith("set") || method.getName().equals("copy")
                                ? self
                                : method.invoke(statement, arguments));
    }
}
