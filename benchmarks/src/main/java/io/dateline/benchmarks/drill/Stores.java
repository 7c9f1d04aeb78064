package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Launch.Address;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The two stores of a drill. */
record Stores(Site legacy, Site target, boolean shared) implements AutoCloseable {
    /**
     * One store.
     *
     * @param nodes one for each datacenter, beginning with the application's
     * @param proxies one for each seat, in front of the first node
     */
    record Site(String name, List<CassandraNode> nodes, TestKeyspace keyspace, List<FaultProxy> proxies) {
        static Site on(String name, List<CassandraNode> nodes) {
            CassandraNode first = nodes.get(0);
            return new Site(
                    name,
                    nodes,
                    first.newKeyspace(),
                    Stream.generate(() -> FaultProxy.to(first))
                            .limit(Fleet.SEATS)
                            .toList());
        }

        Address address(int seat) {
            FaultProxy proxy = proxies.get(seat);
            return new Address(proxy.hostAndPort(), proxy.datacenter(), keyspace.name());
        }
    }

    static Stores start(Setup setup) {
        boolean shared = setup == Setup.SHORT;
        CompletableFuture<Site> target = CompletableFuture.supplyAsync(() -> Site.on(
                "target", List.of(shared ? SharedNodes.target() : durable().start())));
        Site legacy = Site.on("legacy", legacyNodes(setup));
        String index = Permits.INDEX + (setup == Setup.CASSANDRA3 ? "" : " USING 'sai'");
        List.of(Events.SCHEMA, Permits.SCHEMA, index, Cargoes.SCHEMA, Tallies.SCHEMA)
                .forEach(legacy.keyspace().session()::execute);
        return new Stores(legacy, target.join(), shared);
    }

    @Override
    public void close() {
        for (Site site : List.of(legacy, target)) {
            site.proxies().forEach(FaultProxy::close);
            if (shared) {
                site.keyspace().close();
            } else {
                site.nodes().forEach(CassandraNode::close);
            }
        }
    }

    private static List<CassandraNode> legacyNodes(Setup setup) {
        return switch (setup) {
            case SHORT -> List.of(SharedNodes.legacy());
            case SINGLE -> List.of(durable().start());
            case CASSANDRA3 -> List.of(durable().version(CassandraVersion.V3_11).start());
            // Without hints, a datacenter that was down comes back behind, with rows that the other has deleted.
            case DATACENTERS ->
                durable()
                        .setting("hinted_handoff_enabled", false)
                        .setting("read_request_timeout", "2s")
                        .setting("write_request_timeout", "2s")
                        .setting("range_request_timeout", "2s")
                        .jvmOptions("-Dcassandra.fd_initial_value_ms=1000", "-Dcassandra.fd_max_interval_ms=2000")
                        .startDatacenters(1, 1)
                        .nodes();
        };
    }

    private static CassandraNode.Builder durable() {
        return CassandraNode.builder().durable().jvmOptions("-Xms1g");
    }
}
