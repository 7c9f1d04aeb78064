package io.dateline.testkit;

import static io.dateline.testkit.CassandraVersion.V3_11;
import static io.dateline.testkit.CassandraVersion.V4_0;
import static io.dateline.testkit.CassandraVersion.V5_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CassandraVersionTest {
    @Test
    void theLatestVersionIsTheSharedLegacyNode() {
        assertThat(SharedNodes.legacy(V5_0)).isSameAs(SharedNodes.legacy());
        assertThat(release(SharedNodes.legacy())).isEqualTo(V5_0.release());
    }

    @Test
    void refusesAClusterOfThreeEleven() {
        assertThatThrownBy(() -> CassandraNode.builder().version(V3_11).startCluster(2))
                .hasMessageContainingAll("3.11", "Start a single node");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"V3_11, 4", "V4_0, 5", "V4_1, 5"})
    void anEarlierVersionServesTheDriver(CassandraVersion version, int protocol) {
        CassandraNode node = SharedNodes.legacy(version);
        assertThat(SharedNodes.legacy(version)).isSameAs(node);
        assertThat(release(node)).isEqualTo(version.release());
        assertThatThrownBy(node::kill).hasMessageContaining("shared with other tests");

        try (TestKeyspace keyspace = node.newKeyspace()) {
            CqlSession session = keyspace.session();
            assertThat(session.getContext().getProtocolVersion().getCode()).isEqualTo(protocol);
            session.execute("CREATE TYPE place (name text)");
            session.execute("CREATE TABLE t (p int, c int, v text, tags set<text>, at place, PRIMARY KEY (p, c))");
            session.execute("CREATE INDEX ON t (v)");
            session.execute("CREATE MATERIALIZED VIEW by_c AS SELECT p, c FROM t"
                    + " WHERE p IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, p)");
            session.execute(
                    session.prepare("INSERT INTO t (p, c, v, tags, at) VALUES (?, ?, ?, ?, {name: ?}) IF NOT EXISTS")
                            .bind(1, 2, "v", Set.of("a"), "home"));
            session.execute("ALTER TABLE t ADD added int");

            Row row = session.execute(session.prepare("SELECT tags, at.name, toJson(v), TTL(v) FROM t WHERE p IN ?")
                            .bind(List.of(1, 2)))
                    .one();
            assertThat(row.getSet(0, String.class)).containsExactly("a");
            assertThat(row.getString(1)).isEqualTo("home");
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource(names = {"V3_11", "V4_0", "V4_1"})
    void anEarlierVersionKeepsItsRowsOverARestart(CassandraVersion version) {
        try (CassandraNode node =
                CassandraNode.builder().version(version).durable().start()) {
            TestKeyspace keyspace = node.newKeyspace();
            node.session().execute("CREATE TABLE " + keyspace + ".t (p int PRIMARY KEY)");
            node.session().execute("INSERT INTO " + keyspace + ".t (p) VALUES (1)");

            node.restart();

            try (CqlSession session = node.newSession()) {
                assertThat(session.execute("SELECT p FROM " + keyspace + ".t")).hasSize(1);
            }
        }
    }

    @Tag("slow")
    @Test
    void fourZeroFormsACluster() {
        try (CassandraCluster cluster = CassandraNode.builder().version(V4_0).startCluster(2);
                CqlSession session = cluster.newSession()) {
            assertThat(session.getMetadata().getNodes()).hasSize(2);
        }
    }

    private static String release(CassandraNode node) {
        return node.session()
                .execute("SELECT release_version FROM system.local")
                .one()
                .getString(0);
    }
}
