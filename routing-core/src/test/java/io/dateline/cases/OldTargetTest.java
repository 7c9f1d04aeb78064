package io.dateline.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import io.dateline.sync.PreflightReport;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Table creation where the target is Cassandra 3.11, which can give one table two ids and lacks later options. */
@Tag("slow")
class OldTargetTest {
    private final CassandraNode node = SharedNodes.legacy(CassandraVersion.V3_11);

    @Test
    void instancesThatStartTogetherAgreeOnEachTablesIdAndNeverReuseOne() {
        try (TestKeyspace keyspace = node.newKeyspace()) {
            node.session().execute("CREATE TABLE " + keyspace.name() + ".t " + Readings.COLUMNS);
            Set<UUID> used = new HashSet<>();
            for (int round = 0; round < 2; round++) {
                RecordingSession session = RecordingSession.of(node.session());
                startTogether(Store.of(session).withKeyspace(keyspace.name()));

                Map<String, UUID> ids = new TreeMap<>();
                node.session()
                        .execute(
                                "SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = ?",
                                keyspace.name())
                        .forEach(row -> ids.put(row.getString(0), row.getUuid(1)));
                ids.keySet().removeAll(Set.of("t", "dateline_table_ids"));
                assertThat(ids).containsKeys("dateline_routes", "dateline_journal", "dateline_catalog", "t_202402");

                ids.forEach((table, id) -> {
                    assertThat(session.executed())
                            .filteredOn(cql -> cql.startsWith("CREATE TABLE") && cql.contains("\"" + table + "\""))
                            .isNotEmpty()
                            .allMatch(cql -> cql.endsWith("id = '" + id + "'"));
                    assertThat(used.add(id)).as(table).isTrue();
                    node.session().execute("DROP TABLE " + keyspace.name() + "." + table);
                });
            }
        }
    }

    @Test
    void optionsCrossBetweenVersionsAsFarAsTheTargetHasThem() {
        try (TestKeyspace old = node.newKeyspace();
                TestKeyspace recent = SharedNodes.target().newKeyspace()) {
            old.session()
                    .execute(
                            "CREATE TABLE up (k int PRIMARY KEY) WITH compaction = {'class': 'DateTieredCompactionStrategy'}"
                                    + " AND speculative_retry = '95PERCENTILE' AND compression = {'enabled': false} AND gc_grace_seconds = 0");
            recent.session()
                    .execute(
                            "CREATE TABLE down (k int PRIMARY KEY) WITH compaction = {'class': 'LeveledCompactionStrategy'}"
                                    + " AND speculative_retry = '95p' AND compression = {'class': 'ZstdCompressor'}");

            assertThat(createTarget(old, recent, "up"))
                    .contains("DateTiered", "dclocal_read_repair_chance", "Cassandra 5.0");
            assertThat(optionsOf(recent, "up")).contains("'95p'", "{'enabled':'false'}", "gc_grace_seconds:0");
            assertThat(createTarget(recent, old, "down")).contains("Zstd", "read_repair", "Cassandra 3.11");
            assertThat(optionsOf(old, "down")).contains("'95PERCENTILE'", "Leveled");
        }
    }

    private static void startTogether(Store store) {
        Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            Dateline dateline = Dateline.builder()
                                    .legacy(store)
                                    .calendar(Clock.fixed(Readings.at("2024-02-10"), ZoneOffset.UTC))
                                    .build();
                            dateline.open(Readings.monthly("2024-02-01", 2).build());

                            return dateline;
                        },
                        task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList()
                .forEach(Dateline::close);
    }

    /** Gives what preflight says of the options. */
    private static String createTarget(TestKeyspace legacy, TestKeyspace target, String table) {
        try (Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacy.session()))
                .target(Store.of(target.session()))
                .build()) {
            dateline.open(TableSpec.builder(table).route(Route.of(Phase.TARGET)).build());
            PreflightReport report = dateline.sync(table).preflight(Scope.all()).await();
            assertThat(report.problems()).isEmpty();
            return report.schemaDifferences().toString();
        }
    }

    private static String optionsOf(TestKeyspace keyspace, String table) {
        return keyspace.session()
                .execute(
                        "SELECT * FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        keyspace.name(),
                        table)
                .one()
                .getFormattedContents();
    }
}
