package io.dateline.cases;

import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.RoutedTable;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Aggregates, sorts and pages over rows of January, in legacy, and of February and later, in the target. */
class ShapingTest {
    private static final String JAN = "2024-01-10";
    private static final String FEB = "2024-02-10";

    private static Readings t;
    private static RoutedTable table;

    @BeforeAll
    static void open() {
        t = new Readings();
        t.now = at("2024-03-15");
        t.limits = Limits.DEFAULT.withMaxGroups(20).withMaxSortRows(20).withMaxPartitions(50);
        table = t.open(Readings.monthly("2024-02-01", 2));
    }

    @AfterAll
    static void close() {
        t.close();
    }

    @AfterEach
    void empty() {
        table.write(Mutation.delete(Readings.ACCOUNT));
    }

    @Test
    void anEmptyMonthDoesNotWeighIn() {
        Query query = ALL.select(Field.min("n"), Field.max("n"), Field.avg("n"), Field.sum("n"), Field.count());
        assertThat(cells(query)).containsExactly(Arrays.asList(null, null, null, null, 0L));

        table.write(t.rows(FEB, "n", 40, 15));
        assertThat(cells(query)).containsExactly(List.of(15, 40, decimal("27.5"), decimal("55"), 2L));
    }

    @Test
    void averagesKeepTheirPrecision() {
        table.write(t.rows(JAN, "m", decimal("0.00001")));
        table.write(t.rows(FEB, "m", decimal("0.00002"), decimal("0.00006")));
        table.write(t.rows(FEB, "n", 1, 2));

        assertThat(cells(ALL.select(Field.avg("m"), Field.avg("n"))))
                .containsExactly(List.of(decimal("0.00003"), decimal("1.5")));
    }

    @Test
    void aValueInBothStoresIsDistinctOnce() {
        table.write(t.rows(JAN, "m", 2, 4));
        table.write(t.rows(FEB, "m", decimal("4.00"), 9));

        assertThat(cells(ALL.select(Field.countDistinct("m")))).containsExactly(List.of(3L));
    }

    @Test
    void groupsAreFilteredAfterTheMerge() {
        table.write(t.rows(JAN, "label", "x", "x", "y"));
        table.write(t.rows(FEB, "label", "x", "x"));
        Query counts = ALL.select(Field.column("label"), Field.count()).groupBy("label");

        assertThat(cells(counts.having(Condition.lt("count", 3)))).containsExactly(List.of("y", 1L));
        assertThat(cells(counts.having(Condition.gt("count", 3)))).containsExactly(List.of("x", 4L));
    }

    @Test
    void aLimitCountsGroups() {
        IntStream.of(1, 2, 3).forEach(item -> table.write(t.row(JAN, "label", "a", "n", item)));
        table.write(List.of(t.row(FEB, "label", "a", "n", 4), t.row(FEB, "label", "b", "n", 1)));

        assertThat(cells(ALL.select(Field.countDistinct("n")).groupBy("label").limit(1)))
                .containsExactly(List.of(4L, "a"));
    }

    @Test
    void negativeValuesHaveTheirOwnExtremes() {
        table.write(List.of(t.row(JAN, "m", -8), t.row(FEB, "m", -2.5)));

        assertThat(cells(ALL.select(Field.max("m"), Field.min("m"))))
                .containsExactly(List.of(decimal("-2.5"), decimal("-8")));
    }

    @Test
    void sumsDoNotOverflow() {
        table.write(t.rows(JAN, "n", 2_000_000_000, 2_000_000_000));
        table.write(t.rows(FEB, "n", 2_000_000_000));
        assertThat(cells(ALL.select(Field.sum("n"), Field.avg("n"))))
                .containsExactly(List.of(decimal("6000000000"), decimal("2000000000")));

        table.write(t.rows(FEB, "account", Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE));
        assertThat(cells(Query.where(Condition.eq("account", Long.MAX_VALUE)).select(Field.sum("account"))))
                .containsExactly(List.of(decimal("27670116110564327421")));
    }

    @Test
    void windowsMayDescend() {
        table.write(t.rows("2024-01-31", "n", 1, 2));
        table.write(t.rows("2024-02-01", "n", 5));

        assertThat(cells(ALL.select(Field.sum("n"))
                        .groupBy(Field.window("at", ChronoUnit.DAYS))
                        .orderBy(Order.desc("window"))))
                .containsExactly(List.of(decimal("5"), at("2024-02-01")), List.of(decimal("3"), at("2024-01-31")));
    }

    @Test
    void aDayInAZoneIsNotAlways24Hours() {
        table.write(List.of(t.row("2024-03-31T21:59Z", "n", 1), t.row("2024-03-31T22:30Z", "n", 10)));
        Field day = Field.window("at", ChronoUnit.DAYS, ZoneId.of("Europe/Berlin"));

        assertThat(cells(ALL.select(day, Field.sum("n")).groupBy(day)))
                .containsExactly(
                        List.of(at("2024-03-31T00:00+01:00"), decimal("1")),
                        List.of(at("2024-04-01T00:00+02:00"), decimal("10")));
    }

    @Test
    void groupingByKeyColumnsAnswersAsCqlDoes() {
        table.write(t.rows(JAN, "n", 1, 2));
        table.write(t.rows(FEB, "n", 3, 4));
        Query latest = ALL.select(Field.column("n"), Field.count())
                .groupBy("account", "at")
                .orderBy(Order.desc("at"));

        assertThat(cells(latest)).containsExactly(List.of(4, 2L, 1L, at(FEB)), List.of(2, 2L, 1L, at(JAN)));
        assertThat(cells(latest.perPartitionLimit(1))).containsExactly(List.of(4, 2L, 1L, at(FEB)));
    }

    @Test
    void nullIsTheSmallestValue() {
        table.write(t.rows(JAN, "n", 5, null));
        table.write(t.rows(FEB, "n", 2));

        assertThat(column(table.list(ALL.orderBy(Order.asc("n"))), "n")).containsExactly(null, 2, 5);
        assertThat(column(table.list(ALL.orderBy(Order.desc("n"))), "n")).containsExactly(5, 2, null);
    }

    @Test
    void pagesMergeTheBuckets() {
        IntStream.rangeClosed(1, 5).forEach(day -> table.write(t.row("2024-02-0" + day, "n", day)));
        Query newest = ALL.orderBy(Order.desc("at")).limit(2);

        Page<Row> first = table.page(newest);
        Page<Row> second = table.page(newest.after(first.nextCursor().orElseThrow()));
        Page<Row> third =
                table.pageAsync(newest.after(second.nextCursor().orElseThrow())).join();

        assertThat(Stream.of(first, second, third).map(page -> column(page.items(), "n")))
                .containsExactly(List.of(5, 4), List.of(3, 2), List.of(1));
        assertThat(third.nextCursor()).isEmpty();
    }

    @Test
    void anOffsetAppliesWhenOneTableHasAllRows() {
        table.write(t.rows(JAN, "n", 1, 2, 3));

        assertThat(column(table.list(ALL.offset(2).limit(2)), "n")).containsExactly(3);
        assertThat(table.list(ALL.offset(4).limit(2))).isEmpty();
    }

    @Test
    void aDamagedOrForeignCursorIsRefused() {
        table.write(t.rows(JAN, "n", 1, 2, 3));
        String cursor = table.page(ALL.limit(1)).nextCursor().orElseThrow();

        for (String damaged :
                List.of("x", "not a cursor", "AAAA", cursor.substring(1), cursor.substring(0, cursor.length() - 4))) {
            assertRefused(ALL.after(damaged), "cursor is malformed");
        }
        assertRefused(Query.where(Condition.eq("account", 2)).after(cursor), "belongs to another query");
        assertRefused(ALL.orderBy(Order.desc("at")).after(cursor), "belongs to another query");
        assertThat(table.list(ALL.and(Condition.lt("at", at(FEB))).after(" " + cursor + "\n")))
                .hasSize(2);
    }

    @Test
    void eachCapIsRefusedByName() {
        table.write(t.rows(FEB, "n", IntStream.range(0, 21).boxed().toArray()));

        assertRefused(ALL.orderBy(Order.asc("n")), "dateline.limits.max-sort-rows");
        assertThat(table.list(ALL.orderBy(Order.asc("n")).limit(20))).hasSize(20);
        assertRefused(ALL.groupBy("n"), "dateline.limits.max-groups");
        assertRefused(ALL.select(Field.countDistinct("n")), "dateline.limits.max-groups");
        assertRefused(
                Query.where(
                        Condition.in("account", IntStream.range(0, 26).boxed().toList())),
                "dateline.limits.max-partitions");
    }

    @Test
    void mistakesAreRefusedWithoutQuotingValues() {
        assertRefused(ALL.orderBy(Order.asc("n; DROP TABLE t")), "has no column");
        assertRefused(ALL.select(Field.sum("label")), "SUM needs a number, but label is text");
        assertRefused(ALL.groupBy(Field.window("n", ChronoUnit.DAYS)), "n is not a time");
        assertRefused(ALL.having(Condition.gt("n", 1)), "having filters groups");
        assertThatThrownBy(() -> table.write(t.row(FEB, "n", "secret")))
                .hasMessageContaining("n is int, which cannot hold the String")
                .hasMessageNotContaining("secret")
                .hasNoCause();
        assertThatThrownBy(() -> table.write(t.row(FEB, "n", 1.5))).isInstanceOf(InvalidRequestException.class);
    }

    private static void assertRefused(Query query, String message) {
        assertThatThrownBy(() -> table.list(query))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }

    private static BigDecimal decimal(String text) {
        return new BigDecimal(text);
    }

    private static List<List<Object>> cells(Query query) {
        return table.list(query).stream()
                .map(row ->
                        IntStream.range(0, row.size()).mapToObj(row::getObject).toList())
                .toList();
    }
}
