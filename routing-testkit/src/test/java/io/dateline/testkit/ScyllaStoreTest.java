package io.dateline.testkit;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.servererrors.InvalidConfigurationInQueryException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ServerError;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScyllaStoreTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    final StrictStore store = StrictStore.scylla(cassandra.target().session());

    @BeforeAll
    static void createTable() {
        cassandra
                .target()
                .session()
                .execute("CREATE TABLE t (a int, b int, c int, v int, m map<int, int>, PRIMARY KEY ((a, b), c))");
    }

    @Test
    void isRecognisedAsScyllaOnly() {
        assertThat(store.execute("SELECT table_name FROM system_schema.tables"
                                + " WHERE keyspace_name = 'system' AND table_name = 'scylla_local'")
                        .map(row -> row.getString(0)))
                .containsExactly("scylla_local");
        assertThat(store.execute(
                        "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = 'system_schema_mcs'"))
                .isEmpty();
    }

    @Test
    void limitsPartitionAndClusteringProductsSeparately() {
        PreparedStatement select = store.prepare("SELECT count(*) FROM t WHERE a IN ? AND b IN ? AND c IN ?");

        assertThat(store.execute(select.bind(values(10), values(10), values(100)))
                        .map(row -> row.getLong(0)))
                .containsExactly(0L);
        assertThatThrownBy(() -> store.execute(select.bind(values(10), values(11), values(1))))
                .isInstanceOf(ServerError.class)
                .hasMessageContaining("Partition key cartesian product size 110");
        assertThatThrownBy(() -> store.execute("DELETE FROM t WHERE a = 1 AND b = 1 AND c IN ?", values(101)))
                .isInstanceOf(ServerError.class)
                .hasMessageContaining("Clustering key cartesian product size 101");
        assertThat(store.refusals()).isEqualTo(2);
    }

    @Test
    void refusesTimestampsFarAheadButNotOldOnes() {
        long now = MILLISECONDS.toMicros(System.currentTimeMillis());
        String update = "UPDATE t USING TIMESTAMP :at SET m = {1:2, 3:4}, v = :value WHERE a = 1 AND b = 1 AND c = 1";

        store.execute(update, 1L, 4);
        assertThatThrownBy(() -> store.execute(update, now + HOURS.toMicros(73), 4))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("3 days ahead");
    }

    @Test
    void refusesWriteTimesOfNonFrozenCollections() {
        assertThatThrownBy(() -> store.prepare("SELECT TTL(m) FROM t"))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("non-frozen column m");
    }

    @Test
    void lacksCassandrasOwnIndexesAndVectorSearch() {
        for (String cql : List.of(
                "CREATE INDEX ON t (v) USING 'sai'",
                "CREATE CUSTOM INDEX ON t (v) USING 'org.apache.cassandra.index.sasi.SASIIndex'",
                "SELECT v FROM t ORDER BY v ANN OF [1, 2] LIMIT 1")) {
            assertThatThrownBy(() -> store.execute(cql)).hasMessageContaining("ScyllaDB does not support");
        }
        assertThat(store.execute("CREATE INDEX ON t (v)").wasApplied()).isTrue();
    }

    @Test
    void mayLackTransactions() {
        String insert = "INSERT INTO t (a, b, c) VALUES (5, 5, 5) IF NOT EXISTS";
        assertThat(store.execute(insert).wasApplied()).isTrue();

        assertThatThrownBy(() -> store.tabletsWithoutTransactions().execute(insert))
                .hasMessageContaining("not yet supported with tablets");
    }

    @Test
    void acceptsItsOwnExtensions() {
        store.execute("INSERT INTO t (a, b, c, v) VALUES (2, 2, 2, 7) USING TIMEOUT 500ms AND TIMESTAMP 42");
        PreparedStatement select =
                store.prepare("SELECT WRITETIME(v) FROM t WHERE a = ? AND b = 2 BYPASS CACHE USING TIMEOUT 5s");

        assertThat(store.execute(select.bind(2)).map(row -> row.getLong(0))).containsExactly(42L);
    }

    @Test
    void throttlesAPartitionHoweverItsKeyIsWritten() {
        PreparedStatement insert = store.prepare("INSERT INTO t (a, b, c) VALUES (?, ?, 1)");
        store.partitionWriteRate(1).executeAsync(insert.bind(3, 3));

        assertThatThrownBy(() -> store.execute("DELETE FROM t WHERE b = 3 AND a = 3"))
                .isInstanceOf(InvalidConfigurationInQueryException.class)
                .hasMessageContaining("Per-partition rate limit reached");
        store.execute(insert.bind(3, 4));
        assertThat(store.throttles()).isEqualTo(1);
    }

    @Test
    void hasNoAsynchronousDdl() {
        assertThatThrownBy(store::tablesNeverActive).hasMessageContaining("Only Keyspaces");
    }

    private static List<Integer> values(int count) {
        return IntStream.range(100, 100 + count).boxed().toList();
    }
}
