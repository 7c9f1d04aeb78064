package io.dateline.cases;

import static io.dateline.cases.Readings.at;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.RoutedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What earlier reads have shown makes a read cheaper, and never changes its answer. */
class SparseReadsTest {
    private static final int BUCKETS = 4;

    /** From January to July, and the overflow table. */
    private static final int TABLES = 8;

    private static final int IDLE = 1;
    private static final int UNKNOWN = 2;
    private static final int BUSY = 3;
    private static final int SMALL = 4;

    private static Readings t;
    private static RoutedTable table;

    @BeforeAll
    static void fill() {
        t = new Readings();
        t.now = at("2024-06-15");
        table = t.open(Readings.monthly("2024-01-01", BUCKETS));
        List<Mutation> rows = new ArrayList<>();
        IntStream.range(0, 250).forEach(n -> rows.add(t.row("2024-01-10", "account", IDLE, "n", n)));
        IntStream.range(0, 1500)
                .forEach(n -> rows.add(t.row("2024-0" + (1 + n / 250) + "-10", "account", BUSY, "n", n)));
        IntStream.range(0, 6).forEach(n -> rows.add(t.row("2024-0" + (1 + n) + "-10", "account", SMALL, "n", n)));
        table.write(rows);
    }

    @AfterAll
    static void close() {
        t.close();
    }

    static List<Query> shapes() {
        Query newest = Query.all().orderBy(Order.desc("at"), Order.desc("seq"));
        return List.of(
                Query.all(),
                newest,
                newest.limit(1),
                newest.limit(300),
                Query.all().limit(260),
                Query.where(Condition.ge("n", 0)).limit(2));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void everyAccountHasItsRowsWhicheverWasReadBefore(Query shape) {
        Map<Integer, Integer> sizes = Map.of(IDLE, 250, UNKNOWN, 0, BUSY, 1500, SMALL, 6);
        sizes.keySet()
                .forEach(before -> sizes.forEach((account, size) -> {
                    readOften(of(before, shape));
                    List<Integer> expected = IntStream.range(0, size)
                            .map(n -> shape.orders().isEmpty() ? n : size - 1 - n)
                            .limit(shape.limit().orElse(size))
                            .boxed()
                            .toList();
                    assertThat(Readings.column(table.list(of(account, shape)), "n"))
                            .as("%d after %d", account, before)
                            .isEqualTo(expected);
                }));
    }

    @Test
    void sparseMonthsTakeOneRequestEach() {
        Query count = Query.all().select(Field.count());
        for (Query query : List.of(
                of(SMALL, Query.all()),
                of(SMALL, count),
                of(UNKNOWN, Query.all().limit(1)))) {
            readOften(query);

            assertThat(requestsOf(query)).isEqualTo(TABLES);
        }
        assertThat(table.list(of(BUSY, count)).get(0).getLong(0)).isEqualTo(1500);
    }

    @Test
    void oneDenseReadEndsTheGuessing() {
        Query latest = Query.all().orderBy(Order.desc("at"), Order.desc("seq")).limit(1);
        readOften(of(IDLE, latest));
        table.list(of(BUSY, latest));

        assertThat(t.tablesTouchedBy(() -> table.list(of(BUSY, latest))))
                .containsExactly("t_202406", "t_202407", "t_overflow");
    }

    @Test
    void deletingAPartitionTakesOneRequestForEachBucket() {
        table.write(List.of(t.row("2024-02-01", "account", 9), t.row("2024-05-01", "account", 9)));
        t.target.clear();

        table.write(Mutation.delete(Condition.eq("account", 9)));

        assertThat(t.target.statements())
                .filteredOn(BatchStatement.class::isInstance)
                .hasSize(BUCKETS);
        assertThat(table.list(of(9, Query.all()))).isEmpty();
    }

    private static Query of(int account, Query shape) {
        return shape.and(Condition.eq("account", account));
    }

    private static void readOften(Query query) {
        IntStream.range(0, 3).forEach(read -> table.list(query));
    }

    private static long requestsOf(Query query) {
        t.target.clear();
        table.list(query);
        return t.target.statements().stream()
                .filter(BoundStatement.class::isInstance)
                .count();
    }
}
