package io.dateline.sync;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.TestKeyspace;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a test's main class in a JVM with a heap of 128 MB, and lets it reach the test's keyspaces. */
final class ChildJvm {
    private ChildJvm() {}

    static Process start(Class<?> main, List<String> arguments) throws IOException {
        return start(main, Map.of(), arguments);
    }

    static Process start(Class<?> main, Map<String, String> environment, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        return builder.start();
    }

    static String address(TestKeyspace keyspace) {
        return String.join(":", keyspace.node().hostAndPort(), keyspace.node().datacenter(), keyspace.name());
    }

    static CqlSession connect(String address) {
        String[] parts = address.split(":");
        return CqlSession.builder()
                .addContactPoint(new InetSocketAddress(parts[0], Integer.parseInt(parts[1])))
                .withLocalDatacenter(parts[2])
                .withKeyspace(parts[3])
                .withConfigLoader(Endpoint.driverConfig().build())
                .build();
    }
}
