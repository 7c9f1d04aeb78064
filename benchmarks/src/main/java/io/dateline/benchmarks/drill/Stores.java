package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Application.Address;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.Endpoint;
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
     * @param proxies one for each seat; none for a cluster, whose peers a driver would reach around them
     */
    record Site(String name, List<CassandraNode> nodes, TestKeyspace keyspace, List<FaultProxy> proxies) {
        static Site on(String name, List<CassandraNode> nodes) {
            CassandraNode first = nodes.get(0);
            return new Site(
                    name,
                    nodes,
                    first.newKeyspace(),
                    Stream.generate(() -> FaultProxy.to(first))
                            .limit(nodes.size() == 1 ? Fleet.SEATS : 0)
                            .toList());
        }

        Address address(int seat) {
            List<? extends Endpoint> endpoints = proxies.isEmpty() ? nodes : List.of(proxies.get(seat));
            return new Address(
                    endpoints.stream().map(Endpoint::hostAndPort).toList(),
                    nodes.get(0).datacenter(),
                    keyspace.name());
        }
    }

    static Stores start(Setup setup) {
        boolean shared = setup == Setup.SHORT;
        CompletableFuture<Site> target = CompletableFuture.supplyAsync(
                () -> Site.on("target", shared ? List.of(SharedNodes.target()) : durable(1)));
        Site legacy =
                Site.on("legacy", shared ? List.of(SharedNodes.legacy()) : durable(setup == Setup.CLUSTER ? 3 : 1));
        legacy.nodes()
                .get(0)
                .session()
                .execute("CREATE TABLE " + legacy.keyspace() + "." + Events.NAME + " " + Events.COLUMNS);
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

    /** Without hints, a node that was down comes back behind, with rows that the others have deleted. */
    private static List<CassandraNode> durable(int nodes) {
        return CassandraNode.builder()
                .durable()
                .setting("hinted_handoff_enabled", false)
                .setting("read_request_timeout", "2s")
                .setting("write_request_timeout", "2s")
                .setting("range_request_timeout", "2s")
                .startCluster(nodes)
                .nodes();
    }
}
