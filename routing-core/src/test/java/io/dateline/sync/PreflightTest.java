package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.dateline.Dateline;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.StrictStore;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PreflightTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void aListIsNoDifference() {
        Fleet.create(cassandra.legacy(), 5);
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("ALTER TABLE position ADD stops list<text>");
        legacy.execute("UPDATE position SET stops = ['a', 'b'] WHERE account = 50 AND at = ?", Fleet.JANUARY);

        try (Dateline dateline = Fleet.open(legacy, cassandra.target().session(), Fleet.QUICK)) {
            PreflightReport report = dateline.sync("position")
                    .with(Fleet.OPTIONS)
                    .preflight(Scope.all())
                    .await();

            assertThat(report.problems()).isEmpty();
            assertThat(report.rows()).isEqualTo(6);
            assertThat(report.schemaDifferences()).noneMatch(difference -> difference.contains("stops"));
        }
    }

    @Test
    void reportsWhatAMigrationWouldMeetAndChangesNothing() {
        Fleet.create(cassandra.legacy(), 200);
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        String insert = "INSERT INTO position (account, at, doc) VALUES (?, ?, ?)";
        byte[] noise = new byte[1_200_000];
        new Random(1).nextBytes(noise);
        legacy.execute(insert, 50, Fleet.JANUARY, Base64.getEncoder().encodeToString(noise));
        legacy.execute(insert, 51, Fleet.JANUARY, "secret".repeat(300_000));
        legacy.execute(insert, 52, Instant.parse("2031-01-01T00:00:00Z"), "x");
        legacy.execute(insert, 53, Instant.parse("1970-01-01T00:00:00Z"), "x");
        IntStream.range(0, 40).forEach(i -> legacy.execute(insert, 54, Fleet.JANUARY.plusSeconds(i), "x"));
        target.execute(
                "CREATE TABLE position_2024_01 (account int, at timestamp, speed int, doc blob, old int, PRIMARY KEY (account, at))");
        target.execute(
                "CREATE TABLE position_2024_02 (account int, at timestamp, speed text, PRIMARY KEY (account, at))");

        try (Dateline dateline = Fleet.open(legacy, StrictStore.keyspaces(target), Fleet.QUICK)) {
            Sync sync = dateline.sync("position").with(Fleet.OPTIONS);
            List<String> tables = tables();

            Job<PreflightReport> job = sync.preflight(Fleet.EVERYTHING);
            PreflightReport report = job.await();

            assertThat(report.rows()).isEqualTo(243);
            assertThat(report.tablesToCreate()).isEqualTo(2);
            assertThat(report.beforeCutover()).isEqualTo(1);
            assertThat(report.tooLarge().examples()).singleElement().asString().contains("account=50");
            assertThat(report.outsideTables().examples())
                    .singleElement()
                    .asString()
                    .contains("account=52");
            assertThat(report.widest().get(0))
                    .isEqualTo(new PreflightReport.Partition("(account=54)", Fleet.JANUARY, 40, 40 * 13));
            assertThat(report.suggestedBuckets()).isEqualTo(1);
            assertThat(String.join("\n", report.schemaDifferences()))
                    .contains("position_2024_01 lacks note", "position_2024_01 also has old");
            assertThat(report.problems())
                    .hasSize(2)
                    .anyMatch(problem -> problem.contains("position_2024_02 has speed as REGULAR text"));
            assertThat(JsonMapper.builder()
                            .findAndAddModules()
                            .build()
                            .valueToTree(List.of(report, job.status()))
                            .toString())
                    .contains("\"suggestedBuckets\":1", "\"state\":\"FINISHED\"")
                    .doesNotContain("secret");

            PreflightReport whole =
                    sync.preflight(Scope.all().except(List.of("50", "52"))).await();
            assertThat(whole.oldestRow()).isEqualTo("1970-01-01T00:00:00Z");
            assertThat(whole.tablesToCreate()).isEqualTo(2);
            assertThat(whole.outsideTables().examples())
                    .singleElement()
                    .asString()
                    .contains("account=53");
            assertThat(whole.problems()).hasSize(1);
            assertThat(tables()).isEqualTo(tables);
        }
    }

    private List<String> tables() {
        return Stream.of(cassandra.legacy(), cassandra.target())
                .flatMap(keyspace -> keyspace
                        .session()
                        .execute(
                                "SELECT table_name, column_name FROM system_schema.columns WHERE keyspace_name = ?",
                                keyspace.name())
                        .all()
                        .stream())
                .map(row -> row.getString(0) + "." + row.getString(1))
                .toList();
    }
}
