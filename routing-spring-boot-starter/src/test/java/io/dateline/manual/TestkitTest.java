package io.dateline.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import io.dateline.testkit.CassandraCluster;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The examples of the manual's page on testing. */
class TestkitTest {
    // region extension
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void storesAPosition() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE position (vehicle text PRIMARY KEY)");
        legacy.execute("INSERT INTO position (vehicle) VALUES ('van-1')");
        assertThat(legacy.execute("SELECT vehicle FROM position")).hasSize(1);
    }
    // endregion

    @Test
    void cutsAStore() {
        // region proxy
        try (FaultProxy proxy = FaultProxy.to(SharedNodes.target());
                CqlSession target = proxy.newSession()) {
            proxy.cut();
            assertThatThrownBy(() -> target.execute("SELECT key FROM system.local"))
                    .isInstanceOf(DriverException.class);
        }
        // endregion
    }

    @Test
    void standsInForKeyspaces() {
        // region strict
        StrictStore target = StrictStore.keyspaces(cassandra.target().session());
        assertThatThrownBy(() -> target.execute("TRUNCATE position")).isInstanceOf(DriverException.class);
        assertThat(target.refusals()).isOne();
        // endregion
    }

    /** Only compiled: the testkit's own tests pay for starting a cluster. */
    static void killsANode() {
        // region cluster
        try (CassandraCluster cluster = CassandraNode.builder().durable().startCluster(3)) {
            cluster.newKeyspace(); // replication factor 3
            cluster.nodes().get(2).kill(); // as kill -9
            cluster.nodes().get(2).restart(); // same ports and data
        }
        // endregion
    }
}
