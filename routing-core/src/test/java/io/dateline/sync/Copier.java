package io.dateline.sync;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.internal.store.Futures;
import io.dateline.migration.Scope;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.TestKeyspace;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A process that backfills slowly, to be killed. It prints the number of finished units as it goes. */
public final class Copier {
    static final int SPLITS = 48;

    private Copier() {}

    public static void main(String[] arguments) {
        try (CqlSession legacy = connect(arguments[0]);
                CqlSession target = connect(arguments[1]);
                Dateline dateline = Fleet.open(legacy, target, Fleet.PATIENT)) {
            Job<SyncReport> job = dateline.sync("position")
                    .with(Fleet.OPTIONS.withSplits(SPLITS).withRowsPerSecond(500))
                    .backfill(Scope.all());
            while (!job.result().isDone()) {
                JobStatus status = job.status();
                System.out.println("rows " + status.rows() + " " + status.unitsDone());
                Futures.pause(Duration.ofMillis(50));
            }
        }
    }

    /** Starts a copier, kills it once it has read this many rows, and gives the units that were done by then. */
    static int runAndKill(TestKeyspace legacy, TestKeyspace target, int rows) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx128m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Copier.class.getName(),
                        address(legacy),
                        address(target))
                .redirectErrorStream(true)
                .start();
        try {
            List<String> output = new ArrayList<>();
            return process.inputReader()
                    .lines()
                    .peek(output::add)
                    .filter(line -> line.startsWith("rows "))
                    .map(line -> line.split(" "))
                    .filter(words -> Integer.parseInt(words[1]) >= rows)
                    .map(words -> Integer.parseInt(words[2]))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("The copier ended by itself:\n" + String.join("\n", output)));
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private static String address(TestKeyspace keyspace) {
        return String.join(":", keyspace.node().hostAndPort(), keyspace.node().datacenter(), keyspace.name());
    }

    private static CqlSession connect(String address) {
        String[] parts = address.split(":");
        return CqlSession.builder()
                .addContactPoint(new InetSocketAddress(parts[0], Integer.parseInt(parts[1])))
                .withLocalDatacenter(parts[2])
                .withKeyspace(parts[3])
                .withConfigLoader(Endpoint.driverConfig().build())
                .build();
    }
}
