package io.dateline.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Store;
import io.dateline.internal.model.Role;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StuckRefreshTest {
    @Test
    void aRefreshThatFailedInAnOutageDoesNotHoldUpLaterOnes() {
        try (TestKeyspace keyspace = SharedNodes.target().newKeyspace();
                FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession session =
                        proxy.sessionBuilder().withKeyspace(keyspace.name()).build()) {
            StoreSchema schema = new Connector(Role.TARGET, Store.of(session), null)
                    .connect()
                    .schema();
            proxy.cut();
            await().until(() -> session.getMetadata().getNodes().values().stream()
                    .allMatch(node -> node.getOpenConnections() == 0));
            assertThat(session.refreshSchemaAsync()).failsWithin(Duration.ofSeconds(5));
            proxy.restore();
            keyspace.node().session().execute("CREATE TABLE " + keyspace + ".late (k int PRIMARY KEY)");

            await().atMost(Duration.ofSeconds(20))
                    .ignoreExceptions()
                    .until(() -> schema.refresh().getTable("late").isPresent());
        }
    }
}
