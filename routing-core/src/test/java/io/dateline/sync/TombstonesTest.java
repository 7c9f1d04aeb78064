package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cassandra fails a read that meets more than 100,000 tombstones. */
@Tag("slow")
class TombstonesTest {
    private static final int TOO_MANY = 101_000;

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void rowsWhoseTombstonesAreTooManyForOneRequestAreReadInSmallerOnes() {
        String nulls = IntStream.range(0, 300).mapToObj(i -> "n" + i).collect(Collectors.joining(", "));
        legacy().execute("CREATE TABLE item (k int, c int, %s int, PRIMARY KEY (k, c))"
                .formatted(nulls.replace(",", " int,")));
        write(1_000, "INSERT INTO item (k, c, %s) VALUES (1, ?%s)".formatted(nulls, ", null".repeat(300)), List::of);

        try (Dateline dateline = open()) {
            PreflightReport preflight = sync(dateline).preflight(Scope.all()).await();
            MigrateReport report = sync(dateline).migrate(Scope.all()).await();

            assertThat(preflight.problems()).isEmpty();
            assertThat(preflight.rows()).isEqualTo(1_000);
            assertThat(report.complete()).as("%s", report).isTrue();
            assertThat(Dump.of(cassandra.target().session(), "item", "k, c")).hasSize(1_000);
        }
    }

    @Test
    void aPartitionThatCannotBeReadIsNamedAndHoldsTheGateWhileTheOthersAreCopied() {
        legacy().execute("CREATE TABLE item (k int, c int, v text, PRIMARY KEY (k, c))");
        for (int k = 0; k < 30; k++) {
            legacy().execute("INSERT INTO item (k, c, v) VALUES (?, 500000, 'secret')", k);
        }
        // Partition 7 begins with deleted rows. In partition 8 deleted ranges, of two tombstones each, follow a live
        // row.
        write(TOO_MANY, "DELETE FROM item WHERE k = 7 AND c = ?", List::of);
        legacy().execute("INSERT INTO item (k, c) VALUES (8, -1)");
        write(TOO_MANY / 2, "DELETE FROM item WHERE k = 8 AND c >= ? AND c < ?", i -> List.of(3 * i, 3 * i + 1));

        try (Dateline dateline = open()) {
            PreflightReport preflight = sync(dateline).preflight(Scope.all()).await();
            MigrateReport report = sync(dateline).migrate(Scope.all()).await();

            assertThat(preflight.rows()).isEqualTo(29);
            assertThat(preflight.problems())
                    .hasSize(2)
                    .allMatch(problem -> problem.contains("tombstones") && problem.contains("gc_grace_seconds"))
                    .anyMatch(problem -> problem.startsWith("(k=7)"))
                    .anyMatch(problem -> problem.startsWith("(k=8)"));
            assertThat(report.complete()).isFalse();
            assertThat(report.toString())
                    .contains("(k=7)", "(k=8)", "tombstones")
                    .doesNotContain("secret");
            assertThat(Dump.of(cassandra.target().session(), "item", "k, c")).hasSize(29);
        }
    }

    @Test
    void aPartitionWithNoLiveRowIsNamedByItsToken() {
        legacy().execute("CREATE TABLE item (k int, c smallint, d int, PRIMARY KEY (k, c, d))");
        legacy().execute("INSERT INTO item (k, c, d) VALUES (7, 0, 0)");
        long token = legacy().execute("SELECT token(k) FROM item").one().getLong(0);
        legacy().execute("INSERT INTO item (k, c, d) VALUES (8, 0, 0)");
        write(TOO_MANY, "DELETE FROM item WHERE k = 7 AND c = 0 AND d = ?", List::of);

        try (Dateline dateline = open()) {
            PreflightReport preflight = sync(dateline).preflight(Scope.all()).await();

            assertThat(preflight.rows()).isEqualTo(1);
            assertThat(preflight.problems()).singleElement().asString().contains("token " + token, "tombstones");
        }
    }

    @Test
    void manyPartitionsWithNoLiveRowArePassedInNarrowerRanges() {
        legacy().execute("CREATE TABLE item (k int, c int, PRIMARY KEY (k, c))");
        legacy().execute("INSERT INTO item (k, c) VALUES (-1, 0)");
        write(3 * TOO_MANY, "DELETE FROM item WHERE k = ? AND c = ?", i -> List.of(i / 1_000, i));

        try (Dateline dateline = open()) {
            PreflightReport preflight = sync(dateline).preflight(Scope.all()).await();

            assertThat(preflight.problems()).isEmpty();
            assertThat(preflight.rows()).isEqualTo(1);
        }
    }

    @Test
    void aPartitionThatCannotBeSampledDoesNotStopAMoveFromTheBeginning() {
        legacy().execute("CREATE TABLE item (k int, at timestamp, d int, PRIMARY KEY (k, at, d))");
        legacy().execute("INSERT INTO item (k, at, d) VALUES (7, '2024-01-02Z', 0)");
        write(TOO_MANY, "DELETE FROM item WHERE k = 7 AND at = '2024-01-01Z' AND d = ?", List::of);

        try (Dateline dateline = open(TableSpec.builder("item").time("at").target(Layout.of(Split.YEAR)))) {
            MigrateReport report =
                    sync(dateline).migrate(Scope.all().from(Route.BEGINNING)).await();

            assertThat(report.complete()).isFalse();
            assertThat(report.toString()).contains("(k=7)", "tombstones");
        }
    }

    private CqlSession legacy() {
        return cassandra.legacy().session();
    }

    private Dateline open() {
        return open(TableSpec.builder("item"));
    }

    private Dateline open(TableSpec.Builder item) {
        Dateline dateline = Fleet.dateline(Fleet.PATIENT)
                .legacy(Store.of(legacy()))
                .target(Store.of(cassandra.target().session()))
                .build();
        dateline.open(item.build());
        return dateline;
    }

    private static Sync sync(Dateline dateline) {
        return dateline.sync("item").with(Fleet.OPTIONS.withSplits(1));
    }

    /** Each thousand statements must be for one partition. */
    private void write(int times, String cql, IntFunction<List<Integer>> values) {
        PreparedStatement statement = legacy().prepare(cql);
        for (int from = 0; from < times; from += 1_000) {
            BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
            IntStream.range(from, Math.min(times, from + 1_000))
                    .forEach(i ->
                            batch.addStatement(statement.bind(values.apply(i).toArray())));
            legacy().execute(batch.build());
        }
    }
}
