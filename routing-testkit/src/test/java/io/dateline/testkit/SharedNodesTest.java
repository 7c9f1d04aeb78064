package io.dateline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedNodesTest {
    static final List<String> keyspacesUsed = new ArrayList<>();

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @RepeatedTest(2)
    void givesEachTestANewKeyspaceOnOneOfTwoClusters() {
        String name = cassandra.legacy().name();

        assertThat(name).isNotIn(keyspacesUsed);
        assertThat(exists(SharedNodes.legacy(), name)).isTrue();
        assertThat(exists(SharedNodes.target(), name)).isFalse();
        keyspacesUsed.add(name);
    }

    @AfterAll
    static void keyspacesWereDropped() {
        assertThat(keyspacesUsed).noneMatch(name -> exists(SharedNodes.legacy(), name));
    }

    @Test
    void cannotBeStopped() {
        assertThatThrownBy(SharedNodes.legacy()::kill).hasMessageContaining("shared with other tests");
        assertThatThrownBy(SharedNodes.target()::close).hasMessageContaining("shared with other tests");
    }

    @Test
    void attachesToARunningNode() {
        CassandraNode attached = SharedNodes.attach(SharedNodes.target().contactPoint());

        assertThat(attached.datacenter()).isEqualTo(SharedNodes.target().datacenter());
        assertThat(exists(attached, cassandra.target().name())).isTrue();
    }

    @Test
    void saysWhenANamedNodeIsDown() {
        try (FaultProxy proxy = FaultProxy.to(SharedNodes.legacy())) {
            proxy.cut();
            assertThatThrownBy(() -> SharedNodes.attach(proxy.contactPoint()))
                    .hasMessageContainingAll("DATELINE_TESTKIT_NODES", proxy.hostAndPort(), "remove the setting");
        }
    }

    @Test
    void readsTheSettingAsTyped() {
        assertThat(SharedNodes.parse(" 127.0.0.1:1 , localhost:2,\n"))
                .extracting(InetSocketAddress::getPort)
                .containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1:1", "127.0.0.1,127.0.0.1", "127.0.0.1:1,127.0.0.1:70000"})
    void refusesAMalformedSetting(String setting) {
        assertThatThrownBy(() -> SharedNodes.parse(setting)).hasMessageContainingAll(setting, "host:port,host:port");
    }

    @Test
    void keepsCassandraOffTheClassPath() {
        assertThatThrownBy(() -> Class.forName("org.apache.cassandra.service.CassandraDaemon"))
                .isInstanceOf(ClassNotFoundException.class);
    }

    private static boolean exists(CassandraNode node, String keyspace) {
        return node.session()
                        .execute("SELECT * FROM system_schema.keyspaces WHERE keyspace_name = ?", keyspace)
                        .one()
                != null;
    }
}
