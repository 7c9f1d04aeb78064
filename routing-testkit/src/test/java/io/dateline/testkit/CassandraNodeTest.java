package io.dateline.testkit;

import static io.dateline.testkit.ChildJvms.connect;
import static io.dateline.testkit.ChildJvms.java;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CassandraNodeTest {
    @Test
    void durableClusterSurvivesKillingAndRestartingANode() {
        try (CassandraCluster cluster = CassandraNode.builder().durable().startCluster(3);
                TestKeyspace keyspace = cluster.newKeyspace()) {
            CqlSession session = keyspace.session();
            CassandraNode victim = cluster.nodes().get(2);
            assertThat(session.getMetadata().getNodes()).hasSize(3);
            assertThatThrownBy(() -> FaultProxy.to(victim)).hasMessageContaining("has peers");
            session.execute("CREATE TABLE t (p int PRIMARY KEY)");
            eventually(() -> session.execute(at(ConsistencyLevel.ALL, "INSERT INTO t (p) VALUES (1)")));

            victim.kill();
            eventually(() -> session.execute(at(ConsistencyLevel.QUORUM, "INSERT INTO t (p) VALUES (2)")));

            victim.restart();
            try (CqlSession fresh = victim.newSession()) {
                eventually(() -> assertThat(fresh.execute(at(ConsistencyLevel.ALL, "SELECT p FROM " + keyspace + ".t")))
                        .hasSize(2));
            }

            cluster.nodes().subList(0, 2).forEach(CassandraNode::kill);
            eventually(() ->
                    assertThat(session.execute("SELECT p FROM t WHERE p = 1")).hasSize(1));
        }
    }

    @Test
    void failedStartQuotesCassandra() {
        assertThatThrownBy(
                        () -> CassandraNode.builder().setting("no_such_key", 1).start())
                .hasMessageContainingAll("stopped while starting", "no_such_key");
    }

    @Test
    void failedStartQuotesTheJvm() {
        assertThatThrownBy(() ->
                        CassandraNode.builder().jvmOptions("-XX:+NoSuchOption").start())
                .hasMessageContainingAll("stopped while starting", "NoSuchOption");
    }

    @Test
    void endsAndDeletesItsDataWhenItsParentIsKilled(@TempDir Path temp) throws IOException {
        Process parent =
                java(Parent.class, temp.toString()).redirectErrorStream(true).start();
        try {
            InetSocketAddress node = NodeConfig.loopback(
                    Integer.parseInt(parent.inputReader(UTF_8).readLine()));
            connect(node);
            assertThat(temp).isNotEmptyDirectory();

            parent.toHandle().destroyForcibly();

            await().untilAsserted(() -> assertThatThrownBy(() -> connect(node)).isInstanceOf(ConnectException.class));
            assertThat(temp).isEmptyDirectory();
        } finally {
            parent.destroyForcibly();
        }
    }

    static final class Parent {
        public static void main(String[] args) throws IOException {
            System.out.println(CassandraNode.start().contactPoint().getPort());
            System.in.readAllBytes();
        }
    }

    private static SimpleStatement at(ConsistencyLevel level, String cql) {
        return SimpleStatement.newInstance(cql).setConsistencyLevel(level);
    }

    /** Schema changes, deaths and returns each take a moment to reach every node. */
    private static void eventually(ThrowingRunnable step) {
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptionsInstanceOf(DriverException.class)
                .untilAsserted(step);
    }
}
