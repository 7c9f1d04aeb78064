package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.Version;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.internal.core.metadata.DefaultNode;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.SharedNodes;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class OldStoresTest {

    @Test
    void cassandra311GivesCollectionsOfRowsThatAnInNames() {
        try (Moving t = new Moving(
                CassandraVersion.V3_11,
                "CREATE TABLE t (k int, c int, tags set<int>, PRIMARY KEY (k, c))",
                "INSERT INTO t (k, c, tags) VALUES (1, 1, {1})",
                "INSERT INTO t (k, c, tags) VALUES (1, 2, {2})",
                "INSERT INTO t (k, c, tags) VALUES (1, 3, {3})")) {
            t.open();

            assertThat(t.table()
                            .list(Query.where(Condition.eq("k", 1), Condition.in("c", List.of(1, 3)))
                                    .orderBy(Order.desc("c"))))
                    .extracting(row -> row.getObject("tags").toString())
                    .containsExactly("[3]", "[1]");
        }
    }

    @Test
    void frozenCollectionsKeepTheirLifetimesWhereTtlIsRefusedForThem() throws Exception {
        try (CqlSession old = claiming("4.0.4");
                Moving t = new Moving(
                        CassandraVersion.V5_0,
                        "CREATE TABLE t (k int PRIMARY KEY, n int, f frozen<list<int>>)",
                        "INSERT INTO t (k, n, f) VALUES (1, 1, [1, 1, 2])",
                        "INSERT INTO t (k, n) VALUES (2, 2)",
                        "UPDATE t USING TTL 300 SET f = [3, 4] WHERE k = 2",
                        "INSERT INTO t (k, f) VALUES (3, []) USING TTL 600",
                        "INSERT INTO t (k, f) VALUES (4, [])")) {
            t.migrateWithoutRepair(t.open(old, t.target));

            t.assertEqualIn("k, n, f", 0, 200, 400, 700);
            assertThat(t.rowsIn(t.target, "writetime(f)", 0))
                    .as("it did not ask for write times")
                    .doesNotContainAnyElementsOf(t.rowsIn(t.legacy, "writetime(f)", 0));
        }
    }

    @Test
    void aNodeBeforeCassandra3IsRefused() throws Exception {
        try (CqlSession old = claiming("2.2.19");
                Moving t = new Moving(CassandraVersion.V5_0, "CREATE TABLE t (k int PRIMARY KEY)")) {
            assertThatThrownBy(() -> t.open(old, t.target))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("legacy store has a node of Cassandra 2.2.19, and Dateline needs 3.0.0");
        }
    }

    @Test
    void protocolV3ServesRowsInLegacyAndLetsNoneLeave() {
        try (CqlSession v3 = SharedNodes.legacy()
                        .sessionBuilder()
                        .withConfigLoader(Endpoint.driverConfig()
                                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V3")
                                .build())
                        .build();
                Moving t = new Moving(CassandraVersion.V5_0, "CREATE TABLE t (k int PRIMARY KEY, a int, b int)")) {
            Sync sync = t.open(v3, t.target);
            t.table()
                    .write(List.of(
                            Mutation.insert(Map.of("k", 1, "b", 9)),
                            Mutation.delete(Condition.eq("k", 1)),
                            Mutation.insert(Map.of("k", 1, "a", 1))));

            assertThat(t.table().list(Query.all()))
                    .singleElement()
                    .extracting(row -> row.getFormattedContents())
                    .isEqualTo("[k:1, a:1, b:NULL]");
            assertThatThrownBy(() -> sync.preflight(Scope.all()).await()).hasMessageContaining("uses protocol V3");
            assertThatThrownBy(() -> t.move(Phase.DUAL_WRITE)).hasMessageContaining("uses protocol V3");
        }
    }

    /** A session on which a node of today seems to run a release that the testkit does not start. */
    private static CqlSession claiming(String version) throws ReflectiveOperationException {
        CqlSession session = SharedNodes.legacy().newSession();
        Field reported = DefaultNode.class.getDeclaredField("cassandraVersion");
        reported.setAccessible(true);
        for (Node node : session.getMetadata().getNodes().values()) {
            reported.set(node, Version.parse(version));
        }
        return session;
    }
}
