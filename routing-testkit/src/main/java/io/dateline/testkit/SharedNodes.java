package io.dateline.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two single-node clusters for all the tests in a JVM, started side by side on first use. Tests keep apart by working
 * in {@linkplain CassandraNode#newKeyspace() keyspaces of their own}.
 *
 * <p>The system property {@code dateline.testkit.nodes}, or else the environment variable
 * {@code DATELINE_TESTKIT_NODES}, names two running nodes to use instead, as {@code host:port,host:port}.
 * Otherwise, with the system property {@code dateline.testkit.per-build} set to {@code true}, all the test JVMs of one
 * Maven build share a pair, which ends with Maven's process.
 */
public final class SharedNodes {
    static final String PER_BUILD = "dateline.testkit.per-build";

    private static final String PROPERTY = "dateline.testkit.nodes";
    private static final String VARIABLE = "DATELINE_TESTKIT_NODES";
    private static final Pattern ADDRESS = Pattern.compile("\\s*([^\\s,]+):(\\d{1,5})\\s*");

    private static final Map<CassandraVersion, CassandraNode> EARLIER_VERSIONS = new ConcurrentHashMap<>();

    private static @Nullable List<CassandraNode> nodes;

    private SharedNodes() {}

    public static CassandraNode legacy() {
        return nodes().get(0);
    }

    /**
     * A single node of the given version, started on first use and shared by the tests in this JVM. For 5.0 it is
     * {@link #legacy()}.
     */
    public static CassandraNode legacy(CassandraVersion version) {
        return version == CassandraVersion.V5_0
                ? legacy()
                : EARLIER_VERSIONS.computeIfAbsent(
                        version,
                        earlier ->
                                CassandraNode.builder().version(earlier).start().shared());
    }

    public static CassandraNode target() {
        return nodes().get(1);
    }

    /** Starts two nodes, prints the setting that makes tests use them, and runs until it is interrupted. */
    public static void main(String[] args) throws InterruptedException {
        System.out.printf("export %s=%s%n", VARIABLE, startPair("-XX:TieredStopAtLevel=4"));
        Thread.currentThread().join();
    }

    /** Starts two nodes with room for many JVMs' tests, and gives their addresses as {@code host:port,host:port}. */
    static String startPair(String... jvmOptions) {
        return CassandraNode.builder().jvmOptions("-Xmx2g").jvmOptions(jvmOptions).startSeparate(2).stream()
                .map(CassandraNode::hostAndPort)
                .collect(Collectors.joining(","));
    }

    private static synchronized List<CassandraNode> nodes() {
        if (nodes == null) {
            String setting = System.getProperty(PROPERTY, System.getenv().getOrDefault(VARIABLE, ""));
            if (setting.isBlank()
                    && Boolean.parseBoolean(System.getProperty(PER_BUILD, "").strip())) {
                setting = BuildNodes.addresses();
            }
            nodes = setting.isBlank()
                    ? CassandraNode.builder().startSeparate(2).stream()
                            .map(CassandraNode::shared)
                            .toList()
                    : parse(setting).stream().map(SharedNodes::attach).toList();
        }
        return nodes;
    }

    @SuppressWarnings("AddressSelection") // a contact point is one address
    static List<InetSocketAddress> parse(String setting) {
        List<Matcher> addresses =
                Stream.of(setting.strip().split(",")).map(ADDRESS::matcher).toList();
        if (addresses.size() != 2
                || !addresses.stream().allMatch(a -> a.matches() && Integer.parseInt(a.group(2)) <= 65_535)) {
            throw new IllegalArgumentException(VARIABLE + " (or " + PROPERTY + ") is '" + setting
                    + "'. It must name the legacy node and the target node, as host:port,host:port.");
        }
        return addresses.stream()
                .map(address -> new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2))))
                .toList();
    }

    static CassandraNode attach(InetSocketAddress address) {
        CqlSession session;
        try {
            session = new QuickSchemaSessionBuilder()
                    .addContactPoint(address)
                    .withConfigLoader(Endpoint.driverConfig()
                            .withString(
                                    DefaultDriverOption.LOAD_BALANCING_POLICY_CLASS, "DcInferringLoadBalancingPolicy")
                            .build())
                    .build();
        } catch (DriverException e) {
            throw new IllegalStateException(
                    VARIABLE + " (or " + PROPERTY + ") names " + address + ", where no Cassandra answers."
                            + " Start it, or remove the setting and the tests will start their own nodes.",
                    e);
        }
        String datacenter = session.execute("SELECT data_center FROM system.local")
                .map(row -> Objects.requireNonNull(row.getString(0)))
                .all()
                .get(0);
        CassandraNode node = new CassandraNode(address, datacenter, session);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> TestKeyspace.dropAll(node), "dateline-keyspace-cleanup"));
        return node;
    }
}
