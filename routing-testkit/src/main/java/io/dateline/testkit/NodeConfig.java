package io.dateline.testkit;

import static io.dateline.testkit.CassandraVersion.V4_0;
import static io.dateline.testkit.CassandraVersion.V4_1;
import static io.dateline.testkit.CassandraVersion.V5_0;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One node's {@code cassandra.yaml} and JVM options, tuned for quick start-up and quick DDL. */
record NodeConfig(
        CassandraVersion version,
        InetSocketAddress contactPoint,
        String datacenter,
        Map<String, Object> settings,
        List<String> jvmOptions) {
    static final String LOOPBACK = "127.0.0.1";

    /** The datacenter in which Cassandra's simplest snitch places every node. */
    static final String DEFAULT_DATACENTER = "datacenter1";

    private static final Set<Integer> PORTS_GIVEN_OUT = new HashSet<>();

    /** These are opened besides all of {@code java.base}, any part of which Cassandra's memory meter may walk into. */
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.management/com.sun.jmx.remote.security",
            "java.rmi/sun.rmi.registry",
            "java.rmi/sun.rmi.server",
            "java.sql/java.sql",
            "jdk.management/com.sun.management.internal");

    private static final String LOGBACK = """
            <configuration>
              <appender name="log" class="ch.qos.logback.core.ConsoleAppender">
                <encoder><pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern></encoder>
              </appender>
              <root level="${log.level:-WARN}"><appender-ref ref="log"/></root>
            </configuration>
            """;

    /**
     * The members of a new cluster, one for each element of {@code datacenters}. They share one address, since only Linux
     * has more on loopback by default.
     */
    static List<NodeConfig> cluster(
            CassandraVersion version,
            List<String> datacenters,
            boolean durable,
            Map<String, Object> extraSettings,
            List<String> extraJvmOptions) {
        int size = datacenters.size();
        boolean portPerNode = version.isAtLeast(V4_0);
        if (size > 1 && !portPerNode) {
            throw new IllegalArgumentException(
                    "A cluster of Cassandra " + version.release()
                            + " needs an address for each node, and the testkit has one. Start a single node, or a cluster of 4.0 or later.");
        }
        String name = "testkit-" + UUID.randomUUID();
        List<Integer> storagePorts =
                IntStream.range(0, size).mapToObj(i -> freePort()).toList();
        String seeds = storagePorts.stream()
                .map(port -> portPerNode ? LOOPBACK + ":" + port : LOOPBACK)
                .collect(joining(","));
        List<String> jvmOptions = baseJvmOptions(durable);
        jvmOptions.addAll(extraJvmOptions);

        List<NodeConfig> members = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int nativePort = freePort();
            String datacenter = datacenters.get(i);
            Map<String, Object> settings = baseSettings(version, durable);
            settings.put("cluster_name", name);
            settings.put(
                    "endpoint_snitch",
                    datacenter.equals(DEFAULT_DATACENTER) ? "SimpleSnitch" : "GossipingPropertyFileSnitch");
            settings.put("initial_token", token(i, size));
            settings.put("storage_port", storagePorts.get(i));
            settings.put("native_transport_port", nativePort);
            settings.put(
                    "seed_provider",
                    "[{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: '" + seeds
                            + "'}]}]");
            settings.putAll(extraSettings);
            members.add(new NodeConfig(version, loopback(nativePort), datacenter, settings, jvmOptions));
        }
        return members;
    }

    @SuppressWarnings("AddressSelection") // a literal, and the one that the nodes listen on
    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(LOOPBACK, port);
    }

    /** Writes the configuration files into {@code directory} and returns the command that runs the node there. */
    List<String> install(Path directory) throws IOException {
        Distribution distribution = Distribution.of(version);
        Path yaml = Files.write(
                directory.resolve("cassandra.yaml"),
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + ": " + setting.getValue())
                        .toList());
        Path logback = Files.writeString(directory.resolve("logback.xml"), LOGBACK);
        Path location = Files.write(
                directory.resolve("cassandra-rackdc.properties"), List.of("dc=" + datacenter, "rack=rack1"));

        List<String> arguments = new ArrayList<>();
        arguments.add("-javaagent:" + distribution.memoryAgent());
        arguments.add("-Dcassandra.config=" + yaml.toUri());
        arguments.add("-Dcassandra-rackdc.properties=" + location.toUri());
        arguments.add("-Dcassandra.storagedir=" + directory);
        arguments.add("-Djava.io.tmpdir=" + directory);
        arguments.add("-Dlogback.configurationFile=" + logback);
        arguments.addAll(jvmOptions);
        arguments.addAll(List.of("-cp", distribution.classPath(), Distribution.MAIN_CLASS));
        return javaCommand(arguments);
    }

    /** The command that runs this JVM's own {@code java} with the given arguments. */
    static List<String> javaCommand(List<String> arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.concat(Stream.of(java), arguments.stream()).toList();
    }

    private static Map<String, Object> baseSettings(CassandraVersion version, boolean durable) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("partitioner", "org.apache.cassandra.dht.Murmur3Partitioner");
        settings.put("num_tokens", 1);
        settings.put("auto_bootstrap", false);
        settings.put("listen_address", LOOPBACK);
        settings.put("rpc_address", LOOPBACK);
        settings.put("commitlog_sync", durable ? "batch" : "periodic");
        settings.put("start_native_transport", true);
        settings.put("auto_snapshot", false);
        // Slabs would cost a megabyte for each table that holds a single row.
        settings.put("memtable_allocation_type", "unslabbed_heap_buffers");

        // Cassandra 4.1 moved each unit from the setting's name to its value.
        boolean unitsInValues = version.isAtLeast(V4_1);
        List<String> tenSeconds =
                new ArrayList<>(List.of("read_request_timeout", "write_request_timeout", "range_request_timeout"));
        if (!durable) {
            tenSeconds.add("commitlog_sync_period");
        } else if (!version.isAtLeast(V4_0)) {
            settings.put("commitlog_sync_batch_window_in_ms", 2);
        }
        for (String name : tenSeconds) {
            settings.put(unitsInValues ? name : name + "_in_ms", unitsInValues ? "10s" : "10000");
        }
        for (String name : List.of("key_cache_size", "counter_cache_size")) {
            settings.put(unitsInValues ? name : name + "_in_mb", unitsInValues ? "0MiB" : "0");
        }
        settings.put(unitsInValues ? "materialized_views_enabled" : "enable_materialized_views", true);

        if (!version.isAtLeast(V4_0)) {
            // Thrift would listen on a fixed port, which a second node could not have.
            settings.put("start_rpc", false);
        }
        if (version.isAtLeast(V5_0)) {
            settings.put("crypto_provider", "[{class_name: org.apache.cassandra.security.JREProvider}]");
        } else {
            // Earlier versions unmap files through JDK internals that have since changed.
            settings.put("disk_access_mode", "standard");
        }
        return settings;
    }

    private static List<String> baseJvmOptions(boolean durable) {
        List<String> options = new ArrayList<>(List.of(
                "-Xms256m",
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:MetaspaceSize=128m",
                "-XX:ReservedCodeCacheSize=128m",
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djdk.attach.allowAttachSelf=true",
                "-Dcassandra-foreground=yes",
                "-Dcassandra.skip_wait_for_gossip_to_settle=0",
                "-Dcassandra.ring_delay_ms=0",
                // Half of this is how long a peer that has no token yet is remembered. By default it follows the ring
                // delay, so two nodes that start slowly could each forget the other, and never form a cluster.
                "-Dcassandra.gossip_quarantine_delay_ms=600000",
                "-Dcassandra.superuser_setup_delay_ms=0",
                "-Dcassandra.size_recorder_interval=0",
                "-Dcassandra.dehr_stripe_count=1",
                "-Dorg.apache.cassandra.disable_mbean_registration=true"));
        if (!durable) {
            options.add("-Dcassandra.test.flush_local_schema_changes=false");
            options.add("-Dcassandra.unsafesystem=true");
        }
        Stream.concat(
                        Object.class.getModule().getPackages().stream().map(name -> "java.base/" + name),
                        OPENED_PACKAGES.stream())
                .forEach(name -> options.add("--add-opens=" + name + "=ALL-UNNAMED"));
        return options;
    }

    /** The middle of the member's equal share of the ring. */
    private static long token(int member, int size) {
        return BigInteger.valueOf(2L * member + 1)
                .shiftLeft(63)
                .divide(BigInteger.valueOf(size))
                .add(BigInteger.valueOf(Long.MIN_VALUE))
                .longValueExact();
    }

    /** Below the ephemeral range, so that no outgoing connection takes the port while the node is starting or down. */
    private static synchronized int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(loopback(port));
                if (PORTS_GIVEN_OUT.add(port)) {
                    return port;
                }
            } catch (IOException e) {
                if (!(e instanceof BindException) || attempt >= 100) {
                    throw new UncheckedIOException("Found no free port on " + LOOPBACK, e);
                }
            }
        }
    }
}
