package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names and types that keep a table from moving are refused with their cause, and with a remedy that works. */
class AwkwardNamesTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static Dateline dateline;

    @BeforeAll
    static void build() {
        dateline = Fleet.dateline(Fleet.QUICK)
                .legacy(Store.of(cassandra.legacy().session()))
                .target(Store.of(cassandra.target().session()))
                .build();
    }

    @AfterAll
    static void close() {
        dateline.close();
    }

    @Test
    void aNameWithNoRoomForADateIsGivenAPatternThatFits() {
        String name = "t".repeat(48);
        String pattern = "t".repeat(40) + "_{yyyy_MM}";
        cassandra.legacy().session().execute("CREATE TABLE " + name + " (k int, at timestamp, PRIMARY KEY (k, at))");
        TableSpec.Builder spec = TableSpec.builder(name).time("at").target(Layout.of(Split.MONTH));

        assertThatThrownBy(() -> dateline.open(spec.build()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("at most 48", "'pattern' to one like " + pattern + ".");
        assertThat(dateline.open(spec.target(Layout.of(Split.MONTH).withPattern(pattern))
                                .build())
                        .phases())
                .containsExactly(Phase.LEGACY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a | dateline_bucket | k int PRIMARY KEY, dateline_bucket text
            b | dateline_slot   | k int PRIMARY KEY, dateline_slot timestamp
            c | dateline_bucket | k int, dateline_bucket int, PRIMARY KEY ((k, dateline_bucket))
            """)
    void aColumnWithTheNameOfALayoutsIsNeverHidden(String table, String column, String columns) {
        cassandra.legacy().session().execute("CREATE TABLE %s (%s)".formatted(table, columns));

        assertThatThrownBy(() -> dateline.open(TableSpec.builder(table).build()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("has a column " + column, "legacy.buckets", "except-tables");
    }

    @Test
    void aKeyTypeWhoseFieldsAreInAnotherOrderIsFoundByPreflight() {
        List.of("CREATE TYPE place (x int, y int)", "CREATE TABLE pin (at frozen<place> PRIMARY KEY, note text)")
                .forEach(cassandra.legacy().session()::execute);
        cassandra.target().session().execute("CREATE TYPE place (y int, x int)");
        dateline.open(TableSpec.builder("pin").build());
        String cause = "fields are [x, y] in legacy and [y, x] in the target";

        assertThat(dateline.sync("pin")
                        .with(Fleet.OPTIONS)
                        .preflight(Scope.all())
                        .await()
                        .problems())
                .anyMatch(problem -> problem.contains(cause) && problem.contains("dateline.target.keyspace-name"));
        assertThatThrownBy(() -> dateline.migration("pin").move(Move.to(Phase.DUAL_WRITE, Scope.all())))
                .hasMessageContaining(cause);
    }

    @Test
    void aKeyspaceWithMoreReplicasThanNodesIsNamedAsTheCause() {
        try (TestKeyspace legacy = SharedNodes.legacy().newKeyspace()) {
            legacy.session().execute("CREATE TABLE t (k int PRIMARY KEY)");
            legacy.session()
                    .execute("ALTER KEYSPACE %s WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}"
                            .formatted(legacy.name()));
            try (Dateline other = Dateline.builder()
                    .legacy(Store.of(legacy.session()))
                    .target(Store.of(cassandra.target().session()))
                    .migration(Fleet.QUICK)
                    .build()) {
                assertThatThrownBy(() -> other.open(TableSpec.builder("t").build()))
                        .hasMessageContaining("replication factor asks for more nodes than the cluster's 1");
            }
        }
    }
}
