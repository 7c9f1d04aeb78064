package io.dateline.testkit;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.datastax.oss.driver.api.core.CqlSession;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A real Apache Cassandra node in a child JVM, on free loopback ports. It ends when it is closed or when this JVM ends,
 * however that happens. Tests that need not kill a node should use {@link SharedNodes}.
 */
public final class CassandraNode implements Endpoint, AutoCloseable {
    private final InetSocketAddress contactPoint;
    private final String datacenter;
    /** Null for a shared node, which is not the caller's to stop. */
    private final @Nullable NodeProcess process;

    /** Every member of the cluster, this node included. */
    private final List<CassandraNode> cluster;

    private @Nullable CqlSession session;

    private CassandraNode(NodeProcess process, List<CassandraNode> cluster) {
        this.contactPoint = process.config().contactPoint();
        this.datacenter = process.config().datacenter();
        this.process = process;
        this.cluster = cluster;
    }

    /** A shared node. */
    CassandraNode(InetSocketAddress contactPoint, String datacenter, @Nullable CqlSession session) {
        this.contactPoint = contactPoint;
        this.datacenter = datacenter;
        this.process = null;
        this.cluster = List.of(this);
        this.session = session;
    }

    /** Starts a single-node cluster and returns once it serves CQL. */
    public static CassandraNode start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public InetSocketAddress contactPoint() {
        return contactPoint;
    }

    @Override
    public String datacenter() {
        return datacenter;
    }

    /** The node's own session, with no keyspace set. Do not close it. */
    public synchronized CqlSession session() {
        if (session == null || session.isClosed()) {
            session = newSession();
        }
        return session;
    }

    /** Creates a keyspace with a unique name, replicated to every node of this cluster. */
    public TestKeyspace newKeyspace() {
        boolean canBeKilled = process != null;
        return TestKeyspace.create(this, replication(), canBeKilled);
    }

    /** Ends the process as {@code kill -9} does, and keeps its data for {@link #restart()}. */
    public void kill() {
        ownProcess().kill();
    }

    /**
     * Starts the node again on the same ports and data, killing it first if it is running. Returns once it serves CQL
     * and the rest of its cluster sees it. Open sessions reconnect by themselves shortly afterwards.
     */
    public void restart() {
        kill();
        ownProcess().launch();
        List<NodeProcess> running = cluster.stream()
                .map(CassandraNode::ownProcess)
                .filter(NodeProcess::isRunning)
                .toList();
        ownProcess().awaitReady(running.size());
        running.forEach(member -> member.awaitReady(running.size()));
    }

    /** Ends the process and deletes its data. */
    @Override
    public synchronized void close() {
        NodeProcess own = ownProcess();
        if (session != null) {
            session.close();
        }
        own.delete();
    }

    @Override
    public String toString() {
        return "Cassandra at " + hostAndPort();
    }

    /** A view of this node that cannot stop it. */
    CassandraNode shared() {
        return new CassandraNode(contactPoint, datacenter, null);
    }

    boolean isStopped() {
        return process != null && !process.isRunning();
    }

    boolean hasLocalPeers() {
        return cluster.stream()
                        .filter(node -> node.datacenter.equals(datacenter))
                        .count()
                > 1;
    }

    /** One running node of each datacenter but this node's. */
    Collection<CassandraNode> remoteCoordinators() {
        return cluster.stream()
                .filter(node -> !node.datacenter.equals(datacenter) && !node.isStopped())
                .collect(toMap(CassandraNode::datacenter, node -> node, (first, later) -> first))
                .values();
    }

    /** The replication, in CQL, that puts each row on every node. */
    private String replication() {
        Map<String, Long> sizes = cluster.stream().collect(groupingBy(CassandraNode::datacenter, counting()));
        if (sizes.size() == 1) {
            return "{'class': 'SimpleStrategy', 'replication_factor': " + cluster.size() + "}";
        }
        return sizes.entrySet().stream()
                .map(size -> "'" + size.getKey() + "': " + size.getValue())
                .collect(joining(", ", "{'class': 'NetworkTopologyStrategy', ", "}"));
    }

    private NodeProcess ownProcess() {
        if (process == null) {
            throw new IllegalStateException(this + " is shared with other tests and cannot be stopped."
                    + " Put a FaultProxy in front of it, or start a node of your own with CassandraNode.start().");
        }
        return process;
    }

    /** Options for new nodes. */
    public static final class Builder {
        private final Map<String, Object> settings = new LinkedHashMap<>();
        private final List<String> jvmOptions = new ArrayList<>();
        private CassandraVersion version = CassandraVersion.V5_0;
        private boolean durable;

        private Builder() {}

        /**
         * Chooses the version, which is 5.0 by default. The first start of an earlier one runs Maven to fetch its jars.
         * Cassandra 3.11 runs only as a single node.
         */
        public Builder version(CassandraVersion version) {
            this.version = version;
            return this;
        }

        /**
         * Syncs the commit log before each acknowledgement, so that {@link CassandraNode#kill()} loses nothing. Without
         * this a killed node may lose its last ten seconds of rows and schema changes.
         */
        public Builder durable() {
            durable = true;
            return this;
        }

        /** Sets a top-level key of {@code cassandra.yaml}. The value's string form is read as YAML. */
        public Builder setting(String name, Object value) {
            settings.put(name, value);
            return this;
        }

        /**
         * Adds JVM options, which override the defaults {@code -Xmx1g} and {@code -XX:TieredStopAtLevel=1}. A node under
         * sustained load is faster with {@code -XX:TieredStopAtLevel=4}.
         */
        public Builder jvmOptions(String... options) {
            jvmOptions.addAll(List.of(options));
            return this;
        }

        /** Starts a single-node cluster and returns once it serves CQL. */
        public CassandraNode start() {
            return startSeparate(1).get(0);
        }

        /** Starts {@code count} unrelated single-node clusters side by side. */
        public List<CassandraNode> startSeparate(int count) {
            return startAll(atLeastOne(count), List.of(NodeConfig.DEFAULT_DATACENTER));
        }

        /** Starts one cluster and returns once all its nodes see each other. */
        public CassandraCluster startCluster(int size) {
            return new CassandraCluster(
                    startAll(1, Collections.nCopies(atLeastOne(size), NodeConfig.DEFAULT_DATACENTER)));
        }

        /**
         * Starts one cluster whose datacenters {@code dc1}, {@code dc2} and so on have the given numbers of nodes, and
         * returns once all the nodes see each other. {@link CassandraCluster#nodes()} lists them in that order.
         */
        public CassandraCluster startDatacenters(int... sizes) {
            List<String> datacenters = new ArrayList<>();
            for (int i = 0; i < sizes.length; i++) {
                datacenters.addAll(Collections.nCopies(atLeastOne(sizes[i]), "dc" + (i + 1)));
            }
            atLeastOne(datacenters.size());
            return new CassandraCluster(startAll(1, datacenters));
        }

        private static int atLeastOne(int nodes) {
            if (nodes < 1) {
                throw new IllegalArgumentException("The number of nodes must be at least 1: " + nodes);
            }
            return nodes;
        }

        /** Each cluster has one node for each element of {@code datacenters}. */
        private List<CassandraNode> startAll(int clusters, List<String> datacenters) {
            List<CassandraNode> nodes = new ArrayList<>();
            for (int i = 0; i < clusters; i++) {
                List<CassandraNode> members = new ArrayList<>();
                for (NodeConfig config : NodeConfig.cluster(version, datacenters, durable, settings, jvmOptions)) {
                    NodeProcess process = new NodeProcess(config);
                    Runtime.getRuntime().addShutdownHook(new Thread(process::delete, "dateline-node-cleanup"));
                    members.add(new CassandraNode(process, members));
                }
                nodes.addAll(members);
            }
            try {
                nodes.forEach(node -> node.ownProcess().launch());
                nodes.forEach(node -> node.ownProcess().awaitReady(datacenters.size()));
            } catch (RuntimeException e) {
                nodes.forEach(CassandraNode::close);
                throw e;
            }
            return List.copyOf(nodes);
        }
    }
}
