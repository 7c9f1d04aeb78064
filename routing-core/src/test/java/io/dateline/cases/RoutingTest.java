package io.dateline.cases;

import static io.dateline.cases.Readings.ACCOUNT;
import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.between;
import static io.dateline.cases.Readings.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which tables and buckets a request touches. Legacy serves rows before 2023-12-15. */
class RoutingTest {
    private static Readings t;
    private static RoutedTable table;

    @BeforeAll
    static void open() {
        t = new Readings();
        t.now = at("2024-06-15");
        table = t.open(Readings.monthly("2023-12-15", 10).route("7", Route.of(Phase.LEGACY)));
    }

    @AfterAll
    static void close() {
        t.close();
    }

    @AfterEach
    void empty() {
        table.write(Mutation.delete());
    }

    @Test
    void aRangeAcrossNewYearReadsExactlyItsMonths() {
        assertThat(t.tablesTouchedBy(() -> table.list(between("2023-12-20", "2024-02-03"))))
                .containsExactly("t_202312", "t_202401", "t_202402");
    }

    @Test
    void anExclusiveEndLeavesTheNextMonthUnread() {
        table.write(t.row("2024-06-01", "n", 1));
        Query inclusive = ALL.and(Condition.ge("at", at("2024-05-31")), Condition.le("at", at("2024-06-01")));

        assertThat(t.tablesTouchedBy(() -> table.list(between("2024-05-31", "2024-06-01"))))
                .containsExactly("t_202405");
        assertThat(t.tablesTouchedBy(() -> table.list(inclusive))).containsExactly("t_202405", "t_202406");
        assertThat(column(table.list(inclusive), "n")).containsExactly(1);
    }

    @Test
    void eachRowIsWrittenToItsOwnStoreAndMonth() {
        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2023-12-14T23:59:59.999"))))
                .containsExactly("t");
        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2023-12-15")))).containsExactly("t_202312");
        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2024-01-31T23:59:59.999999"))))
                .containsExactly("t_202401");
        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2024-02-01")))).containsExactly("t_202402");
        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2024-02-01", "account", 7))))
                .containsExactly("t");
    }

    @Test
    void aLimitOpensAnEarlierMonthOnlyWhenItNeedsTo() {
        table.write(t.rows("2024-06-10", "n", 1, 2, 3));
        table.write(t.rows("2024-05-10", "n", 4));
        Query newest = ALL.orderBy(Order.desc("at"));

        assertThat(t.tablesTouchedBy(() -> table.list(newest.limit(3))))
                .containsExactly("t_202406", "t_202407", "t_overflow");
        assertThat(t.tablesTouchedBy(() -> table.list(newest.limit(4))))
                .containsExactly("t_202405", "t_202406", "t_202407", "t_overflow");
    }

    @Test
    void aDeleteFindsItsRowsAtItsOwnConsistencyLevel() {
        table.write(t.row("2023-12-01", "n", 7));
        t.legacy.clear();
        table.write(List.of(Mutation.delete(ACCOUNT, Condition.eq("n", 7))), ConsistencyLevel.ALL);

        assertThat(t.legacy.statements())
                .filteredOn(statement -> statement instanceof BoundStatement bound
                        && bound.getPreparedStatement().getQuery().contains("account"))
                .extracting(statement -> statement.getConsistencyLevel())
                .containsExactly(ConsistencyLevel.ALL, ConsistencyLevel.ALL);
        assertThat(table.list(ALL)).isEmpty();
    }

    @Test
    void aPointReadIsOneRequest() {
        table.write(t.row("2024-03-03", "seq", 5, "n", 9));
        t.target.clear();

        List<Row> rows = table.list(ALL.and(Condition.eq("at", at("2024-03-03")), Condition.eq("seq", 5)));

        assertThat(column(rows, "n")).containsExactly(9);
        assertThat(t.target.executed())
                .filteredOn(cql -> cql.contains("t_2024"))
                .hasSize(1);
    }

    @Test
    void theLastPageCostsWhatTheFirstDoes() {
        table.write(IntStream.range(0, 2000)
                .mapToObj(i -> t.row("2024-03-03", "n", i))
                .toList());
        Query march = between("2024-03-01", "2024-04-01");
        String cursor = table.page(march.offset(1980).limit(10)).nextCursor().orElseThrow();
        t.target.clear();

        Page<Row> last = table.page(march.after(cursor).limit(10));

        assertThat(column(last.items(), "n"))
                .isEqualTo(IntStream.range(1990, 2000).boxed().toList());
        assertThat(last.hasNext()).isFalse();
        assertThat(t.target.statements().stream()
                        .filter(statement -> statement instanceof BoundStatement)
                        .mapToInt(Statement::getPageSize)
                        .sum())
                .isLessThan(250);
    }

    @Test
    void pagesOfLargeRowsHoldFewerOfThem() {
        table.write(t.rows(
                "2023-01-01",
                "label",
                Collections.nCopies(150, "x".repeat(100_000)).toArray()));
        Query labels = between("2023-01-01", "2023-01-02").select("label");
        table.list(labels);
        t.legacy.clear();

        assertThat(table.list(labels)).hasSize(150);
        assertThat(t.legacy.statements())
                .filteredOn(BoundStatement.class::isInstance)
                .allMatch(page -> page.getPageSize() <= 60);
    }

    @Test
    void aMonthThatWasEmptiedCanBeWrittenAgain() {
        table.write(t.row("2024-06-10", "n", 1));
        table.write(
                Mutation.delete(ACCOUNT, Condition.ge("at", at("2024-06-01")), Condition.lt("at", at("2024-07-01"))));
        table.write(t.row("2024-06-10", "n", 2));

        assertThat(column(table.list(between("2024-06-01", "2024-07-01")), "n")).containsExactly(2);
    }

    @Test
    void twentyThousandAccountsFitOneQuery() {
        table.write(List.of(t.row("2024-03-03", "account", 19_999), t.row("2024-03-04", "account", 12)));
        Query query = Query.where(
                Condition.in("account", LongStream.range(0, 20_000).boxed().toList()),
                Condition.ge("at", at("2024-03-01")),
                Condition.lt("at", at("2024-04-01")));

        assertThat(column(table.list(query), "account")).containsExactly(12L, 19_999L);
        assertThat(t.target.executed().size()).isLessThan(10_000);
    }

    @Test
    void manyDenseAccountsAreMergedInTimeOrder() {
        List<Long> accounts = LongStream.range(100, 112).boxed().toList();
        table.write(IntStream.range(0, 3600)
                .mapToObj(i ->
                        t.row("2024-03-03", "at", at("2024-03-03").plusSeconds(i), "account", 100 + i % 12, "n", i))
                .toList());

        List<Row> rows =
                table.list(Query.where(Condition.in("account", accounts)).orderBy(Order.desc("at")));

        assertThat(column(rows, "n"))
                .isEqualTo(IntStream.range(0, 3600).mapToObj(i -> 3599 - i).toList());
    }

    @Test
    void aRowTooLargeForTheTargetIsRefusedBeforeAnythingIsWritten() {
        List<Mutation> writes = new ArrayList<>(
                IntStream.range(0, 10_500).mapToObj(i -> t.row("2023-01-01")).toList());
        writes.add(t.row("2031-01-01", "label", "x".repeat(17 << 20)));

        assertThatThrownBy(() -> table.write(writes))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("t_overflow");
        assertThat(table.list(ALL)).isEmpty();
    }

    @Test
    void explainNamesStoresAndTablesButNoValues() {
        String plan = table.explain(Query.where(Condition.eq("account", 424242), Condition.eq("label", "secret"))
                .limit(5));

        assertThat(plan)
                .contains(
                        "legacy " + t.stores.inLegacy("t"),
                        "10 x target " + t.stores.inTarget("t_202401"),
                        "filter on label",
                        "limit 5")
                .doesNotContain("424242", "secret");
    }

    @Test
    void aTtlReachesTheStoreRoundedUp() {
        table.write(t.row("2024-03-03", "n", 1).withTtl(Duration.ofMillis(600_001)));

        assertThat(t.stores
                        .onTarget("SELECT ttl(n) FROM " + t.stores.inTarget("t_202403"))
                        .one()
                        .getInt(0))
                .isBetween(540, 601);
    }

    @Test
    void blockingOnADriverThreadIsRefused() {
        CompletableFuture<Object> onDriverThread = new CompletableFuture<>();
        try (FaultProxy proxy = FaultProxy.to(SharedNodes.legacy());
                CqlSession session = proxy.newSession()) {
            proxy.stall();
            session.executeAsync("SELECT key FROM system.local")
                    .thenApply(row -> table.list(ALL))
                    .whenComplete((rows, error) -> onDriverThread.complete(error == null ? rows : error.getCause()));
            proxy.restore();

            assertThat(onDriverThread.join()).isInstanceOf(IllegalStateException.class);
        }
    }
}
