package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lifetime that a store cannot tell holds the gate until the operator states it. */
@Tag("slow")
class StatedLifetimesTest {

    @Test
    void aPermanentSetBesideAnExpiringCellIsNotGuessedAtOnCassandra3() {
        try (Moving t = new Moving(
                CassandraVersion.V3_11,
                "CREATE TABLE t (k int PRIMARY KEY, n int, roles set<text>)",
                "INSERT INTO t (k, n) VALUES (0, 0)",
                "UPDATE t SET roles = {'user'} WHERE k = 1",
                "UPDATE t USING TTL 600 SET n = 1 WHERE k = 1")) {
            Sync sync = t.open();
            assertHeld(sync, "legacy", "(k=1)");

            t.migrateWithoutRepair(sync.stating(Lifetime.NONE));

            assertThat(t.rowsIn(t.target, "n, roles", 700))
                    .containsExactly("{\"n\": 0, \"roles\": null}", "{\"n\": null, \"roles\": [\"user\"]}");
        }
    }

    @Test
    void copiesThatOutliveTheirOriginalsAreNotBlamedOnAnotherWriter() {
        try (Moving t = new Moving(CassandraVersion.V5_0, "CREATE TABLE t (k int, id int, PRIMARY KEY (k, id))");
                CqlSession protocolV4 = SharedNodes.legacy()
                        .sessionBuilder()
                        .withConfigLoader(Endpoint.driverConfig()
                                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                                .build())
                        .build()) {
            Sync sync = t.open(protocolV4, t.target).stating(Lifetime.parse("10 min"));
            for (int id = 1; id <= 150; id++) {
                t.run(t.legacy, "INSERT INTO t (k, id) VALUES (0, ?) USING TTL ?", id, id);
            }

            assertThat(sync.migrate(Scope.all()).await().toString())
                    .contains("outlive the originals")
                    .doesNotContain("Another writer exists");
        }
    }

    @Test
    void aStatementIsAuditedAndHoldsForLaterJobsUntilItIsReplaced() {
        try (Moving t = new Moving(
                        CassandraVersion.V5_0,
                        "CREATE TABLE t (k int PRIMARY KEY, n int)",
                        "INSERT INTO t (k, n) VALUES (0, 0)",
                        "INSERT INTO t (k, n) VALUES (1, 1) USING TTL 300",
                        "INSERT INTO t (k) VALUES (2) USING TTL 600");
                CqlSession protocolV4 = SharedNodes.legacy()
                        .sessionBuilder()
                        .withConfigLoader(Endpoint.driverConfig()
                                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                                .build())
                        .build()) {
            Sync sync = t.open(protocolV4, t.target);
            assertHeld(sync, "legacy", "(k=1)", "(k=2)");
            assertThat(sync.stating(Lifetime.ofCells())
                            .preflight(Scope.all())
                            .await()
                            .blocked()
                            .examples())
                    .containsExactly("(k=2)");
            assertThat(statements(t)).isEmpty();

            t.migrateWithoutRepair(sync.by("ann").stating(Lifetime.parse("cells or 10 min")));

            t.assertEqualIn("k, n", 0, 400, 700);
            assertThat(statements(t)).singleElement().satisfies(entry -> {
                assertThat(entry.by()).isEqualTo("ann");
                assertThat(entry.detail()).contains("cells or 600s");
            });
            assertThat(sync.verify(Scope.all()).await().verdict()).isEqualTo(Verdict.CLEAN);
            assertThat(sync.stating(Lifetime.UNKNOWN)
                            .verify(Scope.all())
                            .await()
                            .counts()
                            .found())
                    .isEqualTo(Map.of(Difference.Kind.UNKNOWN_LIFETIME, 2L));
            assertThat(t.migration().plan(Move.to(Phase.TARGET, Scope.all())).hold())
                    .isNotNull();
        }
    }

    @Test
    void aTargetThatCannotTellGetsLegacysLifetimesButHoldsTheGateUntilThatIsAccepted() {
        try (Moving t = new Moving(
                CassandraVersion.V5_0,
                "CREATE TABLE t (k int PRIMARY KEY, n int, roles set<text>)",
                "INSERT INTO t (k, n) VALUES (0, 0)",
                "INSERT INTO t (k, roles) VALUES (1, {'user'})",
                "UPDATE t USING TTL 300 SET roles = roles + {'trial'} WHERE k = 1")) {
            Sync sync = t.open(t.legacy, StrictStore.scylla(t.target));
            assertHeld(sync, "target", "(k=1)");

            t.migrateWithoutRepair(sync.stating(Lifetime.NONE));

            t.assertEqualIn("k, n, roles", 0, 400);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "None|none",
                "0s|none",
                "90 D|7776000s",
                "2 hours|7200s",
                "\u00a0Cells|cells",
                "cells, or NONE|cells or none",
                "cells or 5min|cells or 300s",
                "unknown|unknown"
            })
    void aStatementIsReadAsPeopleTypeIt(String typed, String meant) {
        assertThat(Lifetime.parse(typed)).hasToString(meant).isEqualTo(Lifetime.parse(meant));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "90", "3m", "cells or", "cells none", "-1d", "1.5d", "9999d"})
    void anAmbiguousStatementIsRefused(String typed) {
        assertThatThrownBy(() -> Lifetime.parse(typed))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("lifetime");
    }

    private static void assertHeld(Sync sync, String store, String... keys) {
        PreflightReport preflight = sync.preflight(Scope.all()).await();
        assertThat(preflight.blocked().examples()).containsExactlyInAnyOrder(keys);
        assertThat(preflight.problems())
                .singleElement()
                .asString()
                .contains("The " + store + " store cannot tell", "state the lifetime");

        MigrateReport report = sync.migrate(Scope.all()).await();
        assertThat(report.gate()).isEqualTo(Hold.Gate.VERIFICATION);
        assertThat(report.passes().get(report.passes().size() - 1).report().differences())
                .allMatch(row -> row.kind() == Difference.Kind.UNKNOWN_LIFETIME)
                .extracting(Difference::key)
                .containsExactlyInAnyOrder(keys);
    }

    private static List<AuditEntry> statements(Moving t) {
        return t.migration().audit(100).stream()
                .filter(entry -> entry.action() == AuditEntry.Action.LIFETIME_STATED)
                .toList();
    }
}
