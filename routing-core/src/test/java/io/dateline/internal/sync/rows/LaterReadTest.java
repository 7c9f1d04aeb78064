package io.dateline.internal.sync.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Schemas;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.testkit.CassandraCluster;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.RecordingSession;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read at a later time must write nothing, on replicas that disagree and a table that always speculates. */
@Tag("slow")
class LaterReadTest {
    private static final int ROWS = 20;

    @ParameterizedTest
    @EnumSource(names = {"V4_0", "V5_0"})
    void itRepairsNothingWhereAReadByKeyAtAllErasesRows(CassandraVersion version) {
        try (CassandraCluster cluster = CassandraNode.builder().version(version).startCluster(3)) {

            CqlSession session = cluster.newKeyspace().session();
            session.execute(
                    "CREATE TABLE t (k int, c int, tags set<int>, PRIMARY KEY (k, c)) WITH speculative_retry = 'ALWAYS'");
            // Each row is on one replica, which then gets two more that lack it.
            replicate(session, 1);
            for (int k = 0; k < 2 * ROWS; k++) {
                session.execute("INSERT INTO t (k, c, tags) VALUES (?, 1, {1}) USING TTL 5000", k);
            }
            replicate(session, 3);

            RecordingSession recording = RecordingSession.of(session);
            StoreClient store = new Connector(Role.LEGACY, Store.of(recording), null).connect();
            TableSpec spec = TableSpec.builder("t").build();
            Schema schema = Schemas.inLegacy(TableConfig.of(spec), store);
            PhysicalTable physical = new PhysicalTable(
                    new Table(spec, schema, CodecRegistry.DEFAULT),
                    new PhysicalTable.Address(Role.LEGACY, store.keyspace(), "t", TimeRange.ALL),
                    schema,
                    1,
                    Limits.DEFAULT);
            long later = Instant.now().getEpochSecond() + 6000;
            recording.clear();
            for (int k = 0; k < ROWS; k++) {
                StoredRow.Place place = new StoredRow.Place(
                        physical, PhysicalPartitionKey.of(physical.logical(), List.of(CqlValues.integer(k))));
                assertThat(LaterRead.ask(
                                        store,
                                        new LaterRead.Question(
                                                place,
                                                List.of(new Clustering(List.of(CqlValues.integer(1)))),
                                                List.of(2),
                                                later))
                                .join())
                        .isEmpty();
            }
            // The same statements again, after all that a retry policy could do to them.
            for (Statement<?> sent : recording.statements()) {
                session.execute(sent.setConsistencyLevel(ConsistencyLevel.ALL));
            }
            assertThat(recording.statements()).hasSize(ROWS);

            // The other rows are the control: they show that the replicas disagree, and what a repair then does.
            for (int k = ROWS; k < 2 * ROWS; k++) {
                session.execute(SimpleStatement.newInstance("SELECT * FROM t WHERE k = ?", k)
                        .setConsistencyLevel(ConsistencyLevel.ALL)
                        .setNowInSeconds((int) later));
            }

            assertThat(session.execute(SimpleStatement.newInstance("SELECT k, tags FROM t")
                                    .setConsistencyLevel(ConsistencyLevel.ALL))
                            .all())
                    .filteredOn(row -> !row.isNull(1))
                    .extracting(row -> row.getInt(0))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, ROWS).boxed().toList());
        }
    }

    private static void replicate(CqlSession session, int replicas) {
        session.execute("ALTER KEYSPACE %s WITH replication = {'class': 'SimpleStrategy', 'replication_factor': %d}"
                .formatted(session.getKeyspace().orElseThrow(), replicas));
        await().atMost(Duration.ofMinutes(1)).until(session::checkSchemaAgreement);
    }
}
