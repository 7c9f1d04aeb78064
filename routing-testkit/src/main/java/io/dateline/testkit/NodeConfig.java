package io.dateline.testkit;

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

/** One node's {@code cassandra.yaml} and JVM options, tuned for quick start-up and quick DDL. */
record NodeConfig(InetSocketAddress contactPoint, Map<String, Object> settings, List<String> jvmOptions) {
    static final String LOOPBACK = "127.0.0.1";
    static final String DATACENTER = "datacenter1";

    private static final Set<Integer> PORTS_GIVEN_OUT = new HashSet<>();

    private static final List<String> OPENED_PACKAGES = List.of(
            "java.base/java.io",
            "java.base/java.lang",
            "java.base/java.lang.module",
            "java.base/java.lang.reflect",
            "java.base/java.math",
            "java.base/java.net",
            "java.base/java.nio",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.base/java.util.concurrent.atomic",
            "java.base/jdk.internal.loader",
            "java.base/jdk.internal.math",
            "java.base/jdk.internal.misc",
            "java.base/jdk.internal.module",
            "java.base/jdk.internal.ref",
            "java.base/jdk.internal.reflect",
            "java.base/jdk.internal.util",
            "java.base/sun.nio.ch",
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

    /** The members of a new cluster. They share one address, since only Linux has more on loopback by default. */
    static List<NodeConfig> cluster(
            int size, boolean durable, Map<String, Object> extraSettings, List<String> extraJvmOptions) {
        String name = "testkit-" + UUID.randomUUID();
        List<Integer> storagePorts =
                IntStream.range(0, size).mapToObj(i -> freePort()).toList();
        String seeds = storagePorts.stream().map(port -> LOOPBACK + ":" + port).collect(joining(","));
        List<String> jvmOptions = baseJvmOptions(durable);
        jvmOptions.addAll(extraJvmOptions);

        List<NodeConfig> members = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int nativePort = freePort();
            Map<String, Object> settings = baseSettings(durable);
            settings.put("cluster_name", name);
            settings.put("initial_token", token(i, size));
            settings.put("storage_port", storagePorts.get(i));
            settings.put("native_transport_port", nativePort);
            settings.put(
                    "seed_provider",
                    "[{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: '" + seeds
                            + "'}]}]");
            settings.putAll(extraSettings);
            members.add(new NodeConfig(loopback(nativePort), settings, jvmOptions));
        }
        return members;
    }

    @SuppressWarnings("AddressSelection") // a literal, and the one that the nodes listen on
    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(LOOPBACK, port);
    }

    /** Writes the configuration files into {@code directory} and returns the command that runs the node there. */
    List<String> install(Path directory) throws IOException {
        Distribution distribution = Distribution.unpack();
        Path yaml = Files.write(
                directory.resolve("cassandra.yaml"),
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + ": " + setting.getValue())
                        .toList());
        Path logback = Files.writeString(directory.resolve("logback.xml"), LOGBACK);

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-javaagent:" + distribution.memoryAgent());
        command.add("-Dcassandra.config=" + yaml.toUri());
        command.add("-Dcassandra.storagedir=" + directory);
        command.add("-Djava.io.tmpdir=" + directory);
        command.add("-Dlogback.configurationFile=" + logback);
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", distribution.classPath(), Distribution.MAIN_CLASS));
        return command;
    }

    private static Map<String, Object> baseSettings(boolean durable) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("partitioner", "org.apache.cassandra.dht.Murmur3Partitioner");
        settings.put("endpoint_snitch", "SimpleSnitch");
        settings.put("num_tokens", 1);
        settings.put("auto_bootstrap", false);
        settings.put("listen_address", LOOPBACK);
        settings.put("rpc_address", LOOPBACK);
        settings.put("commitlog_sync", durable ? "batch" : "periodic");
        if (!durable) {
            settings.put("commitlog_sync_period", "10s");
        }
        settings.put("auto_snapshot", false);
        settings.put("materialized_views_enabled", true);
        // Slabs would cost a megabyte for each table that holds a single row.
        settings.put("memtable_allocation_type", "unslabbed_heap_buffers");
        settings.put("key_cache_size", "0MiB");
        settings.put("counter_cache_size", "0MiB");
        settings.put("crypto_provider", "[{class_name: org.apache.cassandra.security.JREProvider}]");
        for (String request : List.of("read", "write", "range")) {
            settings.put(request + "_request_timeout", "10s");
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
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djdk.attach.allowAttachSelf=true",
                "-Dcassandra-foreground=yes",
                "-Dcassandra.skip_wait_for_gossip_to_settle=0",
                "-Dcassandra.ring_delay_ms=0",
                "-Dcassandra.superuser_setup_delay_ms=0",
                "-Dcassandra.size_recorder_interval=0",
                "-Dcassandra.dehr_stripe_count=1",
                "-Dorg.apache.cassandra.disable_mbean_registration=true"));
        if (!durable) {
            options.add("-Dcassandra.test.flush_local_schema_changes=false");
            options.add("-Dcassandra.unsafesystem=true");
        }
        OPENED_PACKAGES.forEach(name -> options.add("--add-opens=" + name + "=ALL-UNNAMED"));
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
