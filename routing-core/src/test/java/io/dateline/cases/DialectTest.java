package io.dateline.cases;

import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Dialect;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real Cassandra behind each store's documented refusals, which also puts an empty page before every page. */
@Tag("slow")
class DialectTest {

    @ParameterizedTest
    @EnumSource(names = {"SCYLLADB", "KEYSPACES"})
    void requestsKeepToTheStoresLimits(Dialect dialect) {
        StrictStore store = strict(dialect);
        try (Readings t = new Readings(store)) {
            RoutedTable table = t.open(Readings.monthly("2024-02-01", 128));
            table.write(
                    t.rows("2024-02-02", "n", IntStream.range(0, 500).boxed().toArray()));
            table.write(
                    t.rows("2024-03-02", "n", IntStream.range(500, 565).boxed().toArray()));
            Query manyKeys = Query.where(
                    Condition.in("account", IntStream.range(0, 150).boxed().toList()),
                    Condition.eq("at", at("2024-02-02")));
            Query manyRows = ALL.and(
                    Condition.eq("at", at("2024-02-02")),
                    Condition.in("seq", IntStream.range(0, 300).boxed().toList()));

            assertThat(column(table.list(ALL), "n"))
                    .isEqualTo(IntStream.range(0, 565).boxed().toList());
            assertThat(column(table.list(manyKeys.orderBy(Order.desc("at")).limit(2)), "n"))
                    .containsExactly(499, 498);
            assertThat(table.list(manyRows)).hasSize(300);
            Row totals = table.list(ALL.select(Field.count(), Field.sum("n")).consistency(ConsistencyLevel.QUORUM))
                    .get(0);
            assertThat(totals.getLong(0)).isEqualTo(565);
            assertThat(totals.getBigDecimal(1)).isEqualTo("159330");
            assertThat(store.refusals()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SCYLLADB", "KEYSPACES"})
    void aThrottledPartitionTakesEveryRowAndLetsThemBeDeleted(Dialect dialect) {
        StrictStore store = strict(dialect).partitionWriteRate(700);
        try (Readings t = new Readings(store)) {
            RoutedTable table = t.open(Readings.monthly("2024-02-01", 1));

            table.write(
                    t.rows("2024-02-02", "n", IntStream.range(0, 1500).boxed().toArray()));
            assertThat(t.countInTarget("t_202402")).isEqualTo(1500);
            store.throttleNext(5);
            assertThat(table.list(ALL)).hasSize(1500);
            assertThat(store.throttles()).isGreaterThanOrEqualTo(5);

            table.write(Mutation.delete(Readings.ACCOUNT));
            assertThat(t.countInTarget("t_202402")).isZero();
            assertThat(store.refusals()).isZero();
        }
    }

    @Test
    void aRangeDeleteOnKeyspacesMayTakeLongerThanOneWrite() {
        StrictStore store = strict(Dialect.KEYSPACES).partitionWriteRate(100_000);
        try (Readings t = new Readings(store)) {
            RoutedTable table = t.open(Readings.monthly("2024-02-01", 1));
            table.write(
                    t.rows("2024-02-02", "n", IntStream.range(0, 1200).boxed().toArray()));
            t.target.clear();

            table.write(List.of(Mutation.delete(Readings.ACCOUNT), t.row("2024-02-02", "n", -1)));

            assertThat(column(table.list(ALL), "n")).containsExactly(-1);
            assertThat(t.target.statements().stream()
                            .filter(statement -> statement instanceof BoundStatement bound
                                    && bound.getPreparedStatement().getQuery().startsWith("DELETE"))
                            .map(statement -> ((BoundStatement) statement).getLong(0))
                            .distinct())
                    .as("each row's own timestamp, taken when its turn came")
                    .hasSizeGreaterThan(1200);
        }
    }

    @Test
    void aRowTooLargeForKeyspacesReachesNeitherStore() {
        try (Readings t = new Readings(strict(Dialect.KEYSPACES).tablesActiveOnPoll(3))) {
            RoutedTable table =
                    t.open(Readings.monthly("2024-02-01", 1).route(Route.of(Phase.HANDOVER, at("2024-02-01"))));
            String large = "x".repeat(1_100_000);

            assertThatThrownBy(() -> table.write(t.row("2024-02-02", "label", large)))
                    .isInstanceOf(InvalidRequestException.class)
                    .hasMessageContainingAll("t_202402", "account=1", "takes at most");
            assertThat(table.list(ALL)).isEmpty();

            table.write(t.row("2024-02-02", "doc", large));
            assertThat(t.countInTarget("t_202402")).isOne();
        }
    }

    @Test
    void aTableThatNeverBecomesActiveIsAProblemThatNamesIt() {
        StrictStore store = strict(Dialect.KEYSPACES);
        try (Readings t = new Readings(store)) {
            t.open(Readings.monthly("2024-02-01", 1));
            t.stores.stopInstances();
            store.tablesNeverActive();
            Dateline.Builder later = t.stores
                    .dateline(at("2024-03-10"))
                    .target(Store.of(store)
                            .withKeyspace(t.stores.target.name())
                            .withActiveTimeout(Duration.ofMillis(300)));

            try (Dateline dateline = later.build()) {
                dateline.open(Readings.monthly("2024-02-01", 1).build());
                assertThat(dateline.migration("t").status().instances().get(0).targetProblem())
                        .contains("t_202404", "did not become ACTIVE");
            }
        }
    }

    @Test
    void anAdoptedKeyspacesTableNeedsClientTimestamps() {
        try (Readings t = new Readings(strict(Dialect.KEYSPACES))) {
            t.stores.onTarget("CREATE TABLE " + t.stores.inTarget("t_202402") + " " + Readings.COLUMNS);

            assertThatThrownBy(() -> t.open(Readings.monthly("2024-02-01", 1)))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContainingAll("t_202402", "ALTER TABLE", "CUSTOM_PROPERTIES");
        }
    }

    private static StrictStore strict(Dialect dialect) {
        CqlSession session = SharedNodes.target().session();
        return dialect == Dialect.KEYSPACES ? StrictStore.keyspaces(session) : StrictStore.scylla(session);
    }
}
