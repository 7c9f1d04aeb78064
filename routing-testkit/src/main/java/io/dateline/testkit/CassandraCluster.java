package io.dateline.testkit;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * Nodes that form one cluster, from {@link CassandraNode.Builder#startCluster} or
 * {@link CassandraNode.Builder#startDatacenters}. The first is the contact point, and its datacenter is the local one.
 */
public final class CassandraCluster implements Endpoint, AutoCloseable {
    private final List<CassandraNode> nodes;

    CassandraCluster(List<CassandraNode> nodes) {
        this.nodes = nodes;
    }

    public List<CassandraNode> nodes() {
        return nodes;
    }

    @Override
    public InetSocketAddress contactPoint() {
        return nodes.get(0).contactPoint();
    }

    @Override
    public String datacenter() {
        return nodes.get(0).datacenter();
    }

    /** Creates a keyspace with a unique name, replicated to every node. */
    public TestKeyspace newKeyspace() {
        return nodes.get(0).newKeyspace();
    }

    @Override
    public void close() {
        nodes.forEach(CassandraNode::close);
    }
}
