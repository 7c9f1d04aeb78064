package io.dateline.oracle;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.List;

/** The keyspaces and sessions that migrations running side by side share. Each has tables of its own. */
final class MigrationStores implements AutoCloseable {
    final CassandraVersion version;
    final CqlSession legacy;
    final CqlSession twin;
    final CqlSession target;
    private final List<TestKeyspace> keyspaces;

    MigrationStores(CassandraVersion version) {
        this.version = version;
        this.keyspaces = List.of(
                SharedNodes.legacy(version).newKeyspace(),
                SharedNodes.legacy().newKeyspace(),
                SharedNodes.target().newKeyspace());
        List<CqlSession> sessions = keyspaces.stream()
                .map(keyspace -> connect(keyspace.node(), keyspace.name()))
                .toList();
        this.legacy = sessions.get(0);
        this.twin = sessions.get(1);
        this.target = sessions.get(2);
    }

    /** The session keeps no schema metadata, which it would read again for every migration's every change. */
    static CqlSession connect(Endpoint node, String keyspace) {
        return node.sessionBuilder()
                .withKeyspace(keyspace)
                .withConfigLoader(Endpoint.driverConfig()
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .build())
                .build();
    }

    @Override
    public void close() {
        List.of(legacy, twin, target).forEach(CqlSession::close);
        keyspaces.forEach(TestKeyspace::close);
    }
}
