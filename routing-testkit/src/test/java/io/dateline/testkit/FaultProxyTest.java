package io.dateline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FaultProxyTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    final FaultProxy proxy = FaultProxy.to(SharedNodes.legacy());
    final CqlSession session =
            proxy.sessionBuilder().withKeyspace(cassandra.legacy().name()).build();

    @BeforeAll
    static void createTable() {
        cassandra.legacy().session().execute("CREATE TABLE t (p int PRIMARY KEY)");
    }

    @AfterEach
    void close() {
        session.close();
        proxy.close();
    }

    @Test
    void delaysRequestsInFlightTogether() {
        proxy.delay(Duration.ofMillis(500));
        long start = System.nanoTime();
        session.execute(insert(1));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(500));

        // One after another they would take 100 s, and so fail on the 30 s request timeout.
        CompletableFuture.allOf(IntStream.range(1000, 1200)
                        .mapToObj(p -> session.executeAsync(insert(p)).toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    @Test
    void deliversStalledRequestsOnRestore() {
        proxy.stall();
        assertTimesOut(insert(2));
        assertThat(isStored(2)).isFalse();

        proxy.restore();
        await().until(() -> isStored(2));
    }

    @Test
    void canStallTheAcknowledgementAlone() {
        proxy.stallResponses();
        assertTimesOut(insert(3));
        await().until(() -> isStored(3));
    }

    @Test
    void losesStalledRequestsInACut() {
        proxy.stall();
        assertTimesOut(insert(4));
        proxy.cut();
        proxy.restore();

        await().ignoreExceptions().until(() -> session.execute(insert(5)).wasApplied());
        assertThat(isStored(4)).isFalse();
    }

    @Test
    void staysBetweenSessionAndNodeAfterReconnecting() {
        for (int outage = 0; outage < 3; outage++) {
            proxy.cut();
            assertThatThrownBy(() -> session.execute(insert(6))).isInstanceOf(DriverException.class);
            await().during(Duration.ofMillis(300))
                    .until(() -> session.getMetadata().getNodes().values().stream()
                            .allMatch(node -> node.getOpenConnections() == 0));

            proxy.restore();
            await().ignoreExceptions().until(() -> session.execute(insert(7)).wasApplied());
        }
        assertThat(isStored(6)).isFalse();
    }

    private void assertTimesOut(SimpleStatement statement) {
        assertThatThrownBy(() -> session.execute(statement.setTimeout(Duration.ofMillis(200))))
                .isInstanceOf(DriverTimeoutException.class);
    }

    private static SimpleStatement insert(int p) {
        return SimpleStatement.newInstance("INSERT INTO t (p) VALUES (?)", p);
    }

    private static boolean isStored(int p) {
        return cassandra
                        .legacy()
                        .session()
                        .execute("SELECT p FROM t WHERE p = ?", p)
                        .one()
                != null;
    }
}
