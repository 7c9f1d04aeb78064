package io.dateline.cases;

import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.monthly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Dialect;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import io.dateline.oracle.Stores;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The table options of new target tables. */
@Tag("slow")
class TableOptionsTest {
    private static final String TUNED =
            " WITH compaction = {'class': 'LeveledCompactionStrategy', 'sstable_size_in_mb': 80}"
                    + " AND compression = {'class': 'ZstdCompressor', 'chunk_length_in_kb': 64} AND gc_grace_seconds = 3600"
                    + " AND caching = {'keys': 'NONE', 'rows_per_partition': '10'} AND bloom_filter_fp_chance = 0.0005"
                    + " AND speculative_retry = '95p' AND read_repair = 'NONE' AND min_index_interval = 64 AND comment = 'Ann''s'";

    private Readings t = new Readings();

    @AfterEach
    void close() {
        t.close();
    }

    @Test
    void newTablesGetLegacysAndKeepThemOnceItIsRetired() {
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + TUNED);
        t.open(monthly("2024-02-01", 2));
        t.now = at("2024-03-10");
        Stores.withLegacyLost(monthly("2024-02-01", 2), t::restart);

        Row legacy = t.stores
                .onLegacy(
                        "SELECT * FROM system_schema.tables WHERE keyspace_name = ? AND table_name = 't'",
                        t.stores.legacy.name())
                .one();
        for (String table : List.of("t_202402", "t_202404", "t_overflow")) {
            Row target = optionsOf(table);
            for (int i = 0; i < legacy.size(); i++) {
                String option = legacy.getColumnDefinitions().get(i).getName().asInternal();
                if (!Set.of("keyspace_name", "table_name", "id", "comment").contains(option)) {
                    assertThat(target.getObject(option)).as(option).isEqualTo(legacy.getObject(i));
                }
            }
            assertThat(target.getString("comment")).isEqualTo("dateline format=1 table=t buckets=2; Ann's");
        }
    }

    @Test
    void settingsOverrideThemHoweverTheyAreSpelt() {
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + TUNED);

        t.open(unsplit()
                .targetOption(" GC-Grace-Seconds ", " 7200\u00a0")
                .targetOption("bloomFilterFpChance", "1e-2")
                .targetOption("Compaction", "{'Class': 'timewindowcompactionstrategy', 'compaction_window_size': 2}")
                .targetOption("compaction.compaction-window-unit", "days")
                .targetOption("COMPRESSION.CHUNK.LENGTH.IN.KB", "8")
                .targetOption("comment", "it's' AND gc_grace_seconds = 0 --"));

        Row target = optionsOf("t");
        assertThat(target.getInt("gc_grace_seconds")).isEqualTo(7200);
        assertThat(target.getDouble("bloom_filter_fp_chance")).isEqualTo(0.01);
        assertThat(target.getObject("compaction").toString())
                .contains("TimeWindow", "unit=DAYS", "size=2")
                .doesNotContain("sstable_size");
        assertThat(target.getObject("compression").toString()).contains("Zstd", "kb=8");
        assertThat(target.getString("comment")).endsWith("; it's' AND gc_grace_seconds = 0 --");
    }

    @Test
    void anOptionThatCannotBeSetIsNamedWithTheCause() {
        for (String[] wrong : new String[][] {
            {"gc-grace", "1", "'gc-grace' is not a target option"},
            {"gc-grace-seconds", "1h", "must be a whole number"},
            {"caching", "ALL", "must be a map"},
            {"default-time-to-live", "5", "follows legacy's"},
            {"read-repair-chance", "0.1", "Cassandra 5.0, which has no table option read_repair_chance"},
            {"compaction.no-such-entry", "1", "no_such_entry"}
        }) {
            assertThatThrownBy(() -> t.restart(unsplit().targetOption(wrong[0], wrong[1])))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining(wrong[2]);
        }
    }

    @Test
    void scyllaGetsThemInItsOwnTermsAndKeyspacesNone() {
        for (Dialect dialect : List.of(Dialect.SCYLLADB, Dialect.KEYSPACES)) {
            t.close();
            CqlSession session = SharedNodes.target().session();
            t = new Readings(
                    dialect == Dialect.SCYLLADB ? StrictStore.scylla(session) : StrictStore.keyspaces(session));
            t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + TUNED);
            List<String> differences;
            try (Dateline dateline =
                    t.stores.dateline(t.legacy, t.target, t.now).build()) {
                dateline.open(unsplit().build());
                differences = dateline.sync("t").preflight(Scope.all()).await().schemaDifferences();
            }

            String ddl = t.target.executed().stream()
                    .filter(cql -> cql.contains("table=t"))
                    .findFirst()
                    .orElseThrow();
            assertThat(ddl).doesNotContain("caching", "read_repair");
            assertThat(differences).anyMatch(difference -> difference.contains("legacy's read_repair = 'NONE'"));
            if (dialect == Dialect.SCYLLADB) {
                assertThat(ddl)
                        .contains(
                                "'sstable_compression': 'ZstdCompressor'",
                                "'95PERCENTILE'",
                                "tombstone_gc = {'mode': 'timeout'}",
                                "gc_grace_seconds = 3600");
            } else {
                assertThat(ddl).doesNotContain("compaction", "gc_grace_seconds");
                assertThat(differences).anyMatch(difference -> difference.contains("LeveledCompactionStrategy"));
            }
        }
    }

    private static TableSpec.Builder unsplit() {
        return TableSpec.builder("t").route(Route.of(Phase.TARGET));
    }

    private Row optionsOf(String table) {
        return t.stores
                .onTarget(
                        "SELECT * FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        t.stores.target.name(),
                        table)
                .one();
    }
}
