package io.dateline.sync;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Store;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Processes that are killed with -9, and replaced under new host names. Nobody evicts or restarts anything. */
@Tag("slow")
class KilledPodsTest {
    private static final int ROWS = 200;
    private static final Duration WAIT = Duration.ofMinutes(4);

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private final Map<String, Set<String>> allowed = new ConcurrentHashMap<>();
    private final List<Running> pods = new ArrayList<>();
    private final List<String> staleReads = new CopyOnWriteArrayList<>();
    private FaultProxy toTarget;

    private final class Running {
        final String host = "pod" + pods.size();
        final Process process;
        final List<String> said = new CopyOnWriteArrayList<>();
        final AtomicInteger acknowledged = new AtomicInteger();
        final AtomicInteger failed = new AtomicInteger();
        final CompletableFuture<Void> output;

        Running(boolean defaults) throws IOException {
            String target = String.join(
                    ":",
                    toTarget.hostAndPort(),
                    toTarget.datacenter(),
                    cassandra.target().name());
            process = ChildJvm.start(
                    Pod.class,
                    Map.of("HOSTNAME", host),
                    List.of(
                            ChildJvm.address(cassandra.legacy()),
                            target,
                            String.valueOf(pods.size()),
                            String.valueOf(defaults)));
            output = CompletableFuture.runAsync(
                    () -> process.inputReader().lines().forEach(this::take), task -> new Thread(task, host).start());
            pods.add(this);
        }

        void awaitLine(String line) {
            await().atMost(WAIT).until(() -> said.contains(line) || output.isDone());
            assertThat(said).contains(line);
        }

        void order(String command) throws IOException {
            process.outputWriter().append(command).append('\n').flush();
            awaitLine("done " + command);
        }

        void kill() {
            process.toHandle().destroyForcibly();
            output.join();
        }

        private void take(String line) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "sent" ->
                    allowed.computeIfAbsent(words[1], first -> new HashSet<>(Set.of("null")))
                            .add(words[2]);
                case "acknowledged" -> {
                    allowed.put(words[1], new HashSet<>(Set.of(words[2])));
                    acknowledged.incrementAndGet();
                }
                case "failed" -> failed.incrementAndGet();
                case "stale" -> staleReads.add(line);
                default -> said.add(line);
            }
        }
    }

    @BeforeEach
    void createTables() {
        toTarget = FaultProxy.to(cassandra.target().node());
        Pod.TABLES.forEach(table -> cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE " + table + " (account int, at timestamp, n int, PRIMARY KEY (account, at))"));
    }

    @AfterEach
    void killAll() {
        pods.forEach(Running::kill);
        toTarget.close();
    }

    @Test
    void threeInstancesMigrateFiveTablesWithOneCallWhileTheJobsOwnerIsKilledTwice() throws IOException {
        for (String table : Pod.TABLES) {
            for (int row = 0; row < ROWS; row++) {
                Instant at = Fleet.JANUARY.plusSeconds(1 + row);
                cassandra
                        .legacy()
                        .session()
                        .execute(
                                "INSERT INTO " + table + " (account, at, n) VALUES (?, ?, 0) USING TIMESTAMP 1000",
                                row % Pod.ACCOUNTS,
                                at);
                allowed.put(table + "/" + row % Pod.ACCOUNTS + "/" + at, Set.of("0"));
            }
        }
        startThree(false);
        pods.get(0).order("migrate");

        for (String step : List.of("LEGACY to DUAL_WRITE", "VERIFIED")) {
            await().atMost(WAIT).until(() -> audit().contains(step) && owner().isPresent());
            owner().orElseThrow().kill();
            new Running(false).awaitLine("ready");
        }
        await().atMost(WAIT).until(() -> audit().contains("JOB_ENDED"));

        assertThat(audit())
                .contains("has finished: complete", "JOB_TAKEN_OVER", "its lease has run out")
                .doesNotContain("an operator has evicted");
        assertThat(pods).allMatch(pod -> pod.acknowledged.get() > 0);
        assertNothingIsLost(Phase.READ_TARGET);
    }

    /** On the default timings. The dead pod has not been removed by the end, so its long lease was not waited for. */
    @Test
    void withTheTargetDeadAndAPodGoneOneRollbackHasWritesSucceedingAgain() throws IOException {
        startThree(true);
        pods.get(0).order("force");
        toTarget.cut();
        pods.get(0).kill();
        List<Running> left = pods.subList(1, 3);
        await().atMost(WAIT).until(() -> left.stream().allMatch(pod -> pod.failed.get() > 0));

        left.get(0).order("rollback");
        await().atMost(WAIT)
                .pollInterval(Duration.ofMillis(100))
                .until(() -> Pod.TABLES.stream().allMatch(table -> audit(table).contains("DUAL_WRITE to LEGACY")));

        assertThat(audit()).doesNotContain("EVICTION");
        for (Running pod : left) {
            int failed = pod.failed.get();
            int enough = pod.acknowledged.get() + 30;
            await().atMost(WAIT).until(() -> pod.acknowledged.get() > enough);
            assertThat(pod.failed.get()).as("only the write under way").isLessThanOrEqualTo(failed + 1);
        }
        assertNothingIsLost(Phase.LEGACY);
    }

    private void startThree(boolean defaults) throws IOException {
        for (int i = 0; i < 3; i++) {
            new Running(defaults).awaitLine("ready");
        }
    }

    private void assertNothingIsLost(Phase phase) {
        pods.forEach(Running::kill);
        Map<String, String> served = new HashMap<>();
        try (Dateline reader = Fleet.dateline(Fleet.PATIENT)
                .legacy(Store.of(cassandra.legacy().session()))
                .target(Store.of(cassandra.target().session()))
                .build()) {
            for (String table : Pod.TABLES) {
                reader.open(Pod.spec(table))
                        .list(Query.all())
                        .forEach(row -> served.put(
                                table + "/" + row.getInt("account") + "/" + row.getInstant("at"),
                                String.valueOf(row.getInt("n"))));
                assertThat(Fleet.phases(reader.migration(table), 1)).containsExactly(phase);
            }
        }
        assertThat(staleReads).isEmpty();
        assertThat(allowed)
                .containsKeys(served.keySet().toArray(String[]::new))
                .allSatisfy((key, values) -> assertThat(values).as(key).contains(String.valueOf(served.get(key))));
    }

    /** The living pod that the board names as the job's owner. */
    private Optional<Running> owner() {
        String board = cassandra
                .legacy()
                .session()
                .execute("SELECT body FROM dateline_routes WHERE name = '/jobs'")
                .one()
                .getString(0);
        return pods.stream()
                .filter(pod -> pod.process.isAlive() && board.contains("\"owner\":\"" + pod.host + "-"))
                .findFirst();
    }

    private String audit() {
        return audit(Pod.TABLES.get(0));
    }

    /** Read from the store, since an instance that asked would take part in the migration. */
    private String audit(String table) {
        return Stream.of(
                        "SELECT body FROM dateline_routes WHERE name = ?",
                        "SELECT body FROM dateline_control WHERE name = ? AND list = 'audit'")
                .flatMap(cql -> cassandra.legacy().session().execute(cql, table).all().stream())
                .map(row -> row.getString(0))
                .collect(joining("\n"));
    }
}
