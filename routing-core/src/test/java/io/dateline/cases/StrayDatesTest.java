package io.dateline.cases;

import static io.dateline.cases.Readings.ACCOUNT;
import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.between;
import static io.dateline.cases.Readings.column;
import static io.dateline.cases.Readings.monthly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.oracle.Stores;
import io.dateline.sync.Job;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows whose period has no table, compared with a plain table that takes the same writes. It is 2024-02-10. */
@Tag("slow")
class StrayDatesTest {
    private static final Condition ACCOUNTS = Condition.in("account", List.of(1, 2, 3));

    private final Readings t = new Readings();
    private final AtomicReference<Instant> now = new AtomicReference<>(t.now);
    private MigrationSettings settings = MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(100));

    @BeforeEach
    void createPlainTable() {
        t.stores.onLegacy("CREATE TABLE " + t.stores.inLegacy("plain") + " " + Readings.COLUMNS);
    }

    @AfterEach
    void close() {
        t.close();
    }

    @ParameterizedTest
    @EnumSource(
            value = Layout.Slot.class,
            names = {"NONE", "DAY"})
    void straysAreRowsLikeAnyOtherAsTheCalendarReachesThem(Layout.Slot slot) {
        TableSpec.Builder spec = monthly("beginning", 1)
                .target(Layout.of(Split.MONTH).withBuckets(2).withSlot(slot).withPattern("t_{yyyyMM}"));
        RoutedTable stale = open(spec);
        RoutedTable writer = open(spec);
        List<String> strays = List.of(
                "1970-01-01",
                "1999-08-22",
                "2024-04-15",
                "2024-04-16",
                "2025-04-10",
                "2038-01-19",
                "2099-01-01",
                "2099-07-01",
                "9999-12-31");
        for (String day : strays) {
            insert(writer, 1, day, 0, 1);
        }
        insert(writer, 2, "2024-02-09", 0, 2);
        assertThat(t.targetTables()).containsExactly("dateline_catalog", "t_202402", "t_202403", "t_overflow");
        assertLikePlain(stale);

        now.set(at("2025-04-20"));
        RoutedTable later = open(spec);
        for (RoutedTable instance : List.of(later, stale)) {
            insert(instance, 1, "2024-04-15", 0, 3);
            insert(instance, 1, "2025-04-10", 1, 4);
            insert(instance, 1, "2025-04-11", 0, 5);
            insert(instance, 2, "2025-04-10", 0, 6);
        }
        assertThat(t.countInTarget("t_202504")).isEqualTo(2);
        assertThat(t.countInTarget("t_overflow")).isEqualTo(strays.size() + 1);
        assertLikePlain(stale);

        writer.write(
                Mutation.delete(ACCOUNT, Condition.ge("at", at("2024-04-16")), Condition.lt("at", at("2099-02-01"))));
        onPlain("DELETE FROM %s WHERE account = 1 AND at >= ? AND at < ?", at("2024-04-16"), at("2099-02-01"));
        assertLikePlain(later);
        writer.write(Mutation.delete(ACCOUNT));
        assertThat(t.countInTarget("t_overflow")).isZero();
    }

    @Test
    void anInstanceThatHasNotSeenAPeriodsTableWritesThereAllTheSame() {
        RoutedTable stale = open(monthly("2024-02-01", 1));
        RoutedTable ahead = open(monthly("2024-02-01", 1).ahead(Duration.ofDays(70)));

        insert(stale, 1, "2024-04-15", 0, 1);

        assertThat(t.countInTarget("t_202404")).isOne();
        assertLikePlain(ahead);
        assertLikePlain(stale);
    }

    /** No instance polls, so the first learns of the new table only from its lease. */
    @Test
    void anInstanceWithAShorterAheadReadsAndDeletesInATableThatAnotherHasJustMade() {
        open(monthly("2024-02-01", 1));
        t.stores.stopInstances();
        settings = settings.withPoll(Duration.ofMinutes(1));
        RoutedTable first = open(monthly("2024-02-01", 1));
        assertLikePlain(first);
        RoutedTable ahead = open(monthly("2024-02-01", 1).ahead(Duration.ofDays(70)));

        insert(ahead, 1, "2024-04-15", 0, 1);
        insert(ahead, 2, "2024-04-15", 0, 2);
        first.write(Mutation.delete(Condition.eq("account", 2)));
        onPlain("DELETE FROM %s WHERE account = 2");

        assertThat(t.countInTarget("t_202404")).isOne();
        assertLikePlain(first);
    }

    @Test
    void aReverseSyncThatBeganBeforeATableWasMadeKeepsItsRowsInLegacy() {
        settings = settings.withDeadlineAndGrace(Duration.ofMillis(1500), Duration.ofMillis(1600));
        TableSpec.Builder spec =
                TableSpec.builder("t").time("at").target(Layout.of(Split.MONTH).withPattern("t_{yyyyMM}"));
        Scope all = Scope.all().from(at("2024-02-01"));
        try (Dateline dateline = builder().build()) {
            RoutedTable table = dateline.open(spec.build());
            Sync sync =
                    dateline.sync("t").with(SyncOptions.DEFAULT.withSplits(1).withYielding(false));
            assertThat(sync.migrate(all).await().stoppedBecause()).isNull();
            IntStream.range(0, 20).forEach(seq -> insert(table, 1, "2024-02-09", seq, 1));
            dateline.migration("t").move(Move.to(Phase.TARGET, all), Duration.ofSeconds(30));
            dateline.migration("t").move(Move.rollback(Phase.READ_TARGET, all), Duration.ofSeconds(30));

            Job<SyncReport> reverse = sync.with(
                            SyncOptions.DEFAULT.withSplits(1).withParallelism(8).withRowsPerSecond(4))
                    .reverse(all);
            await().until(() -> reverse.status().rows() >= 3);
            reverse.pause();
            RoutedTable ahead = open(spec.ahead(Duration.ofDays(70)));
            insert(ahead, 1, "2024-04-15", 0, 2);
            reverse.limitRate(0);
            reverse.resume();

            assertThat(reverse.await().counts().deleted()).isZero();
            assertThat(t.countInTarget("t_202404")).isOne();
            assertThat(texts(t.stores
                            .onLegacy("SELECT * FROM " + t.stores.inLegacy("t"))
                            .all()))
                    .isEqualTo(onPlain("SELECT * FROM %s"));
        }
    }

    @Test
    void manyStraysOfOnePartitionNeedFewRangesAndHideNothing() {
        RoutedTable table = open(monthly("2024-02-01", 1));
        assertThat(catalog().getInt("format")).isOne();

        for (int month = 0; month < 20; month++) {
            insert(table, 1, LocalDate.of(2024, 4, 3).plusMonths(month).toString(), 0, month);
        }
        now.set(at("2024-05-10"));
        RoutedTable later = open(monthly("2024-02-01", 1));
        insert(later, 1, "2024-04-20", 0, 20);
        insert(later, 3, "2024-04-20", 0, 21);
        insert(later, 1, "2031-01-01", 0, 22);

        assertThat(catalog().getInt("format")).isEqualTo(2);
        assertThat(catalog().getString("body").split("shard")).hasSizeLessThan(13);
        assertLikePlain(table);
    }

    @Test
    void theOverflowTableCostsANewestFirstReadNoFurtherStage() {
        RoutedTable table = open(monthly("2024-01-01", 2));
        insert(table, 1, "2024-02-09", 0, 1);
        insert(table, 2, "2099-01-01", 0, 1);
        Query newest = ALL.orderBy(Order.desc("at")).limit(1);

        assertThat(table.explain(newest))
                .containsPattern("(?s)merge(?:(?!merge).)*t_202402(?:(?!merge).)*t_overflow.*merge.*t_202401");
        assertThat(t.tablesTouchedBy(() -> table.list(newest))).containsExactly("t_202402", "t_202403", "t_overflow");
        assertThat(t.tablesTouchedBy(() -> table.list(between("2024-01-01", "2024-03-01"))))
                .doesNotContain("t_overflow");
    }

    @Test
    void aRetiredLegacyLeavesTheTargetToKeepARowOf1970() {
        open(monthly("2024-02-01", 2));
        t.stores.stopInstances();
        RoutedTable other = Stores.withLegacyLost(monthly("2024-02-01", 2), this::open);

        insert(open(monthly("2024-02-01", 2).legacyRetired(true)), 1, "1970-01-01", 0, 1);

        assertLikePlain(other);
        assertThat(t.countInTarget("t_overflow")).isOne();
    }

    @Test
    void retentionRemovesStraysWithTheirPeriod() {
        TableSpec.Builder spec = monthly("2024-02-01", 2).retention(Period.ofMonths(1));
        RoutedTable table = open(spec);
        table.write(List.of(t.row("2024-04-15", "n", 1), t.row("2099-01-01", "n", 2)));
        t.stores.stopInstances();
        now.set(at("2024-06-10"));
        settings = settings.withUpkeep(Duration.ofMillis(200));

        RoutedTable later = open(spec);

        await().untilAsserted(() -> assertThat(t.countInTarget("t_overflow")).isOne());
        assertThat(column(later.list(Query.all()), "n")).containsExactly(2);
    }

    @Test
    void aCatalogOfTheFirstReleaseGainsTheTableButNoRowWhileThatReleaseServes() {
        open(monthly("2024-02-01", 1));
        t.stores.stopInstances();
        t.stores.onTarget("DROP TABLE " + t.stores.inTarget("t_overflow"));
        t.stores.onTarget("DELETE FROM " + t.stores.inTarget("dateline_catalog") + " WHERE name = 't/schema'");
        t.stores.onTarget(
                "UPDATE " + t.stores.inTarget("dateline_catalog") + " SET body = ? WHERE name = 't' IF EXISTS",
                catalog().getString("body").replaceFirst("\"overflow\":.*\"overflowRanges\":\\[],", ""));
        RoutedTable table = open(monthly("2024-02-01", 1));
        String lists = t.stores.inLegacy("dateline_control");
        t.stores.onLegacy(
                "INSERT INTO " + lists + " (name, list, id, format, body) VALUES ('t', 'instances', 'old', 1, ?)",
                "{\"host\":\"h\",\"space\":\"\",\"pid\":1,\"started\":0,\"fixed\":true,\"silence\":5000,\"at\":0}");

        assertThatThrownBy(() -> table.write(t.row("2099-01-01"))).hasMessageContainingAll("instance old", "Upgrade");
        assertThat(catalog().getInt("format")).isOne();

        t.stores.onLegacy("DELETE FROM " + lists + " WHERE name = 't' AND list = 'instances' AND id = 'old'");
        insert(table, 1, "2099-01-01", 0, 1);
        assertLikePlain(table);
    }

    private RoutedTable open(TableSpec.Builder spec) {
        return t.stores.open(builder(), spec.build());
    }

    private Dateline.Builder builder() {
        InstantSource calendar = now::get;
        return t.stores
                .dateline(t.legacy, t.target, t.now)
                .calendar(calendar.withZone(ZoneOffset.UTC))
                .migration(settings);
    }

    private Row catalog() {
        return t.stores
                .onTarget("SELECT * FROM " + t.stores.inTarget("dateline_catalog") + " WHERE name = 't'")
                .one();
    }

    private void insert(RoutedTable table, long account, String day, int seq, int n) {
        table.write(t.row(day, "account", account, "seq", seq, "n", n));
        onPlain("INSERT INTO %s (account, at, seq, n) VALUES (?, ?, ?, ?)", account, at(day), seq, n);
    }

    private List<String> onPlain(String cql, Object... values) {
        return texts(t.stores
                .onLegacy(cql.formatted(t.stores.inLegacy("plain")), values)
                .all());
    }

    private void assertLikePlain(RoutedTable table) {
        List<String> everything = onPlain("SELECT * FROM %s");
        assertThat(inPages(table, Query.all())).containsExactlyInAnyOrderElementsOf(everything);
        assertThat(inPages(table, Query.where(ACCOUNTS)))
                .isEqualTo(onPlain("SELECT * FROM %s WHERE account IN (1, 2, 3)"));
        assertThat(inPages(table, Query.where(ACCOUNTS).orderBy(Order.asc("at"))))
                .containsExactlyInAnyOrderElementsOf(everything)
                .isSortedAccordingTo(Comparator.comparing(row -> row.substring(0, 20)));
        assertThat(inPages(table, ALL.orderBy(Order.desc("at"))))
                .isEqualTo(onPlain("SELECT * FROM %s WHERE account = 1 ORDER BY at DESC"));
        assertThat(texts(table.list(between("2024-04-16", "2099-01-02").limit(3))))
                .isEqualTo(onPlain(
                        "SELECT * FROM %s WHERE account = 1 AND at >= ? AND at < ? LIMIT 3",
                        at("2024-04-16"), at("2099-01-02")));
    }

    private static List<String> inPages(RoutedTable table, Query query) {
        Page<Row> page = table.page(query.limit(3));
        List<String> rows = new ArrayList<>(texts(page.items()));
        while (page.nextCursor().isPresent()) {
            page = table.page(query.limit(3).after(page.nextCursor().orElseThrow()));
            rows.addAll(texts(page.items()));
        }
        return rows;
    }

    private static List<String> texts(List<Row> rows) {
        return rows.stream()
                .map(row -> row.getInstant("at") + " " + row.getLong("account") + " " + row.getInt("seq") + " "
                        + row.getInt("n"))
                .toList();
    }
}
