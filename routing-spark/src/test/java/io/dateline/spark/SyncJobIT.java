package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

/** The job jar on real Spark, beside Spark's own Jackson, Netty, Guava and zstd-jni. */
@EnabledForJreRange(max = JRE.JAVA_17, disabledReason = "Spark 3.5 supports no JDK after 17")
@Tag("slow")
class SyncJobIT {
    private static final String TWO_EXECUTORS = "local-cluster[2,1,512]";
    private static final String ONE_EXECUTOR = "local-cluster[1,2,512]";
    private static final String IN_THE_DRIVER = "local[2]";

    @TempDir
    Path home;

    @BeforeEach
    void assembleSparkHome() throws IOException {
        Files.createSymbolicLink(home.resolve("jars"), Path.of(System.getProperty("spark.jars")));
        Submission.pack(DevicePrefix.class, home.resolve("accounts.jar"));
    }

    @AfterEach
    void unlinkSparkJars() throws IOException {
        Files.delete(home.resolve("jars"));
    }

    @Test
    void takesATableThroughTheGate() throws Exception {
        try (Fleet fleet = new Fleet(new DevicePrefix())) {
            Files.writeString(
                    home.resolve("stores.conf"),
                    fleet.configuration() + "legacy { username = sync, password = ${LEGACY_PASSWORD} }");

            backfillSurvivesTheLossOfAnExecutor(fleet);
            plantFaults(fleet);
            try (Submission verify = submit(IN_THE_DRIVER, "verify")) {
                assertThat(verify.endsWith(1))
                        .contains("MISSING_ROW (device='a0-0'", "verdict=DIFFERENT gate-opened=false", "unresolved=2");
            }
            try (Submission repair = submit(IN_THE_DRIVER, "repair")) {
                assertThat(repair.endsWith(0)).contains("verdict=CLEAN gate-opened=false", "inserted=1 updated=1");
            }
            try (Submission verify = submit(ONE_EXECUTOR, "verify", "--except", "a2", "--by", "nightly")) {
                assertThat(verify.endsWith(0)).contains("verdict=CLEAN gate-opened=true");
            }

            assertThat(fleet.migration.audit(1).get(0).by()).isEqualTo("nightly");
            assertThat(fleet.migration
                            .plan(Move.to(Phase.READ_TARGET, Scope.accounts("a2")))
                            .hold())
                    .isNotNull();
            fleet.migration.move(Move.to(Phase.READ_TARGET, Scope.accounts("a0 a1")), Fleet.PATIENCE);
            assertThat(contents(fleet.table.list(Query.all())))
                    .hasSize(Fleet.ROWS + 1)
                    .isEqualTo(contents(fleet.legacy
                            .session()
                            .execute("SELECT * FROM position")
                            .all()));
            assertNoLogHasThePassword();
        }
    }

    @Test
    void refusesBeforeItStartsSpark() throws Exception {
        try (Submission job = submit(TWO_EXECUTORS, "backfill")) {
            assertThat(job.endsWith(2))
                    .contains("Refused: ", "stores.conf cannot be read")
                    .doesNotContain("SparkContext");
        }
    }

    private void backfillSurvivesTheLossOfAnExecutor(Fleet fleet) throws Exception {
        try (Submission backfill = submit(TWO_EXECUTORS, "backfill", "--rows-per-second=200", "--parallelism=2")) {
            await().atMost(Fleet.PATIENCE)
                    .until(() -> !backfill.isAlive()
                            || fleet.migration.status().copyJobs().size() > 1);
            assertThat(fleet.migration.status().copyJobs())
                    .as("%s", backfill.output())
                    .contains("backfill of all accounts", "a unit of the backfill of all accounts");
            assertThat(backfill.executors()).hasSize(2);
            backfill.executors().get(0).destroyForcibly();

            assertThat(backfill.endsWith(0)).contains("Lost executor", "verdict=COPIED", "copied=" + Fleet.ROWS);
        }
        List<Row> copies = fleet.target
                .session()
                .execute("SELECT body, writetime(body), ttl(body) FROM position_2025_01")
                .all();
        assertThat(copies).hasSize(Fleet.ROWS).allSatisfy(row -> {
            assertThat(row.getByteBuffer(0).remaining()).as("compressed").isLessThan(100);
            assertThat(row.getLong(1)).isEqualTo(Fleet.WRITTEN_AT);
            assertThat(row.getInt(2)).isBetween(86_000, 86_400);
        });
    }

    private static void plantFaults(Fleet fleet) {
        fleet.legacy
                .session()
                .execute(
                        "INSERT INTO position (device, at, body) VALUES ('a0-0', '2025-01-30Z', '1') USING TIMESTAMP 5");
        fleet.legacy
                .session()
                .execute("UPDATE position USING TIMESTAMP " + (Fleet.WRITTEN_AT + 1)
                        + " AND TTL 80000 SET body = '2' WHERE device = 'a1-1' AND at = '2025-01-01 01:00Z'");
    }

    private void assertNoLogHasThePassword() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(file -> file.toString().matches(".*(\\.log|stderr|stdout)")))
                    .anyMatch(file -> file.endsWith("stderr"))
                    .allSatisfy(log -> assertThat(log).content().doesNotContain(Submission.PASSWORD));
        }
    }

    private Submission submit(String master, String action, String... more) throws IOException {
        String[] arguments = Stream.concat(
                        Stream.of(action, "position", "--config", "stores.conf", "--splits", "4"), Stream.of(more))
                .toArray(String[]::new);
        return new Submission(
                home, List.of("--master", master, "--jars", "accounts.jar"), System.getProperty("job.jar"), arguments);
    }

    private static List<String> contents(List<Row> rows) {
        return rows.stream()
                .map(row -> row.getString("device") + " " + row.getInstant("at") + " " + row.getString("body"))
                .sorted()
                .toList();
    }
}
