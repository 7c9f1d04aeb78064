package io.dateline.internal.sync.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Schemas;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.testkit.CassandraCluster;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.RecordingSession;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read at a later time must write nothing, on replicas that disagree and a table that always speculates. */
@Tag("slow")
class LaterReadTest {
    private static final int ROWS = 20;

    @ParameterizedTest
    @EnumSource(names = {"V4_0", "V5_0"})
    void itRepairsNothingWhereAReadByKeyAtQuorumErasesRows(CassandraVersion version) {
        try (CassandraCluster cluster = CassandraNode.builder()
                .version(version)
                .durable()
                .setting("hinted_handoff_enabled", false)
                .startCluster(3)) {
            CqlSession session = cluster.newKeyspace().session();
            session.execute(
                    "CREATE TABLE t (k int, c int, tags set<int>, PRIMARY KEY (k, c)) WITH speculative_retry = 'ALWAYS'");
            cluster.nodes().get(2).kill();
            for (int k = 0; k < ROWS; k++) {
                session.execute(
                        SimpleStatement.newInstance("INSERT INTO t (k, c, tags) VALUES (?, 1, {1}) USING TTL 5000", k)
                                .setNode(nodeOf(session, cluster.nodes().get(0)))
                                .setConsistencyLevel(ConsistencyLevel.QUORUM));
            }
            cluster.nodes().get(2).restart();
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> {
                session.getMetadata()
                        .getNodes()
                        .values()
                        .forEach(node -> session.execute(SimpleStatement.newInstance("SELECT * FROM t WHERE k = -1")
                                .setNode(node)
                                .setConsistencyLevel(ConsistencyLevel.ALL)));
                return true;
            });
            List<Integer> before = rowsOnEachNode(session);
            assertThat(before).as("the replicas disagree").contains(0, ROWS);

            RecordingSession recording = RecordingSession.of(session);
            StoreClient store = new Connector(Role.LEGACY, Store.of(recording), null).connect();
            TableSpec spec = TableSpec.builder("t").build();
            Schema schema = Schemas.inLegacy(spec, store);
            PhysicalTable physical = new PhysicalTable(
                    new Table(spec, schema, CodecRegistry.DEFAULT),
                    new PhysicalTable.Address(Role.LEGACY, store.keyspace(), "t", TimeRange.ALL),
                    schema,
                    1,
                    Limits.DEFAULT);
            long later = Instant.now().getEpochSecond() + 6000;
            recording.clear();
            for (int k = 0; k < ROWS; k++) {
                StoredRow.Place place = new StoredRow.Place(physical, List.of(CqlValues.integer(k)));
                assertThat(LaterRead.ask(
                                        store,
                                        new LaterRead.Question(
                                                place, List.of(List.of(CqlValues.integer(1))), List.of(2), later))
                                .join())
                        .isEmpty();
            }
            // The same statements again, after all that a retry policy could do to them.
            for (Statement<?> sent : recording.statements()) {
                session.execute(sent.setConsistencyLevel(ConsistencyLevel.ALL));
            }
            assertThat(recording.statements()).hasSize(ROWS);
            assertThat(rowsOnEachNode(session)).isEqualTo(before);

            // The control: the test can see the damage that it looks for.
            for (int k = 0; k < ROWS; k++) {
                session.execute(SimpleStatement.newInstance("SELECT * FROM t WHERE k = ?", k)
                        .setNode(nodeOf(session, cluster.nodes().get(2)))
                        .setConsistencyLevel(ConsistencyLevel.QUORUM)
                        .setNowInSeconds((int) later));
            }
            assertThat(session.execute(SimpleStatement.newInstance("SELECT tags FROM t")
                                    .setConsistencyLevel(ConsistencyLevel.ALL))
                            .all())
                    .filteredOn(row -> !row.isNull(0))
                    .hasSizeLessThan(ROWS);
        }
    }

    /** A scan at ONE, which is answered by the node that is asked. */
    private static List<Integer> rowsOnEachNode(CqlSession session) {
        return session.getMetadata().getNodes().values().stream()
                .map(node -> (int) session
                        .execute(SimpleStatement.newInstance("SELECT tags FROM t")
                                .setNode(node)
                                .setConsistencyLevel(ConsistencyLevel.ONE))
                        .all()
                        .stream()
                        .filter(row -> !row.isNull(0))
                        .count())
                .toList();
    }

    private static Node nodeOf(CqlSession session, CassandraNode node) {
        return session.getMetadata().getNodes().values().stream()
                .filter(known -> ((InetSocketAddress) known.getEndPoint().resolve()).getPort()
                        == node.contactPoint().getPort())
                .findFirst()
                .orElseThrow();
    }
}
