package io.dateline.cases;

import static io.dateline.cases.Readings.at;
import static io.dateline.migration.ShadowReport.Mismatch.Kind.CHANGED_ROW;
import static io.dateline.migration.ShadowReport.Mismatch.Kind.EXTRA_ROW;
import static io.dateline.migration.ShadowReport.Mismatch.Kind.MISSING_ROW;
import static io.dateline.migration.ShadowReport.Outcome.FAILED;
import static io.dateline.migration.ShadowReport.Outcome.MATCHED;
import static io.dateline.migration.ShadowReport.Outcome.MISMATCHED;
import static io.dateline.migration.ShadowReport.Outcome.SHED;
import static io.dateline.migration.ShadowReport.Outcome.UNCONFIRMED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Mutation;
import io.dateline.Observer;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.StoreHealth;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.ShadowReport.Mismatch;
import io.dateline.migration.ShadowReport.Outcome;
import io.dateline.migration.ShadowSettings;
import io.dateline.oracle.Stores;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.SharedNodes;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Faults are planted by writing to legacy behind Dateline's back. Account 9 stays in LEGACY, and 8 in DUAL_WRITE. */
class ShadowReadsTest {
    private static final Instant DAY = at("2024-02-02");
    private static final Query ONE = Query.where(Condition.eq("account", 1));
    private static final ShadowSettings ALL_READS =
            ShadowSettings.DEFAULT.withSamplePercent(100).withRecheck(Duration.ofMillis(90));

    private static Stores stores;
    private static FaultProxy proxy;
    private static CqlSession proxied;

    private final RecordingSession target = RecordingSession.of(proxied);
    private final List<Observer.Request> observed = new CopyOnWriteArrayList<>();
    private Dateline dateline;
    private RoutedTable table;

    @BeforeAll
    static void createTable() {
        stores = new Stores();
        proxy = FaultProxy.to(SharedNodes.target());
        proxied = proxy.newSession();
        stores.onLegacy("CREATE TABLE " + stores.inLegacy("t")
                + " (account bigint, at timestamp, n int, x double, m decimal, label text, tags set<text>, doc text,"
                + " PRIMARY KEY (account, at))");
    }

    @AfterEach
    void emptyTable() {
        restoreTarget();
        table.write(Mutation.delete(Condition.in("account", List.of(1, 2, 3, 8, 9))));
        soon().until(() -> dateline.migration("t").status().journal().entries() == 0
                && dateline.migration("t").mirrorCounts().pending() == 0);
        dateline.close();
    }

    @AfterAll
    static void dropTable() {
        stores.close();
        proxied.close();
        proxy.close();
    }

    @Test
    void equalStoresMatchInEveryFormOfRead() {
        open(ALL_READS);
        for (int account = 1; account <= 3; account++) {
            write(account, 40);
        }
        table.write(Mutation.insert(Map.of("account", 1, "at", at("2024-01-05"), "n", -1)));
        String second = table.page(Query.all().limit(7)).nextCursor().orElseThrow();
        settle(1);

        List<Query> queries = List.of(
                ONE,
                ONE.select("label", "tags", "doc")
                        .orderBy(Order.desc("at"))
                        .offset(3)
                        .limit(5),
                ONE.orderBy(Order.desc("n")).limit(4),
                ONE.select(Field.count(), Field.sum("x"), Field.avg("m"), Field.max("label")),
                ONE.groupBy("label").select(Field.avg("x")).orderBy(Order.asc("avg(x)")),
                Query.where(Condition.in("account", List.of(1, 2, 9))).perPartitionLimit(2),
                Query.all(),
                Query.all().select(Field.sum("x")),
                Query.all().limit(10),
                Query.all().select("doc").after(second).limit(7));
        for (Query query : queries) {
            assertThat(outcomeOf(() -> table.list(query))).isEqualTo(MATCHED);
            assertThat(outcomeOf(() -> table.listAsync(query).join())).isEqualTo(MATCHED);
            assertThat(outcomeOf(() -> drain(query))).isEqualTo(MATCHED);
            assertThat(outcomeOf(() -> firstOfStream(query))).isEqualTo(MATCHED);
        }
        assertThat(outcomeOf(() -> table.page(ONE.limit(5)))).isEqualTo(MATCHED);
    }

    @Test
    void aMismatchNamesKeysAndColumnsButNoValue() {
        open(ALL_READS);
        write(1, 10);
        onLegacy("UPDATE %s SET label = 'secret', doc = 'secret' WHERE account = 1 AND at = ?", second(1));
        onLegacy("DELETE FROM %s WHERE account = 1 AND at = ?", second(2));
        onLegacy("INSERT INTO %s (account, at, label) VALUES (1, ?, 'secret')", second(20));

        assertThat(outcomeOf(() -> table.list(ONE))).isEqualTo(MISMATCHED);
        assertThat(outcomeOf(() -> table.list(ONE))).isEqualTo(MISMATCHED);
        assertThat(report().mismatches())
                .extracting(Mismatch::kind, Mismatch::key, Mismatch::columns)
                .containsExactlyInAnyOrder(
                        tuple(CHANGED_ROW, key(1), List.of("doc", "label")),
                        tuple(EXTRA_ROW, key(2), List.of()),
                        tuple(MISSING_ROW, key(20), List.of()));

        assertThat(outcomeOf(() -> table.list(ONE.groupBy("label").select(Field.count()))))
                .isEqualTo(MISMATCHED);
        assertThat(report().mismatches())
                .extracting(Mismatch::kind, Mismatch::partitions, Mismatch::key)
                .contains(tuple(MISSING_ROW, "(account=1)", "(label=?)"));
        assertThat(report().toString()).doesNotContain("secret", "label-");
    }

    @Test
    void underALimitOrOffsetOnlyTheRowAtFaultIsReported() {
        open(ALL_READS);
        write(1, 10);
        onLegacy("DELETE FROM %s WHERE account = 1 AND at = ?", second(1));

        assertThat(outcomeOf(() -> table.list(ONE.limit(4)))).isEqualTo(MISMATCHED);
        assertThat(outcomeOf(() -> table.list(ONE.offset(4).limit(2)))).isEqualTo(MISMATCHED);
        assertThat(outcomeOf(() -> table.list(ONE.limit(1)))).isEqualTo(MATCHED);

        assertThat(report().mismatches())
                .extracting(Mismatch::kind, Mismatch::key)
                .containsExactly(tuple(EXTRA_ROW, key(1)));
    }

    @Test
    void aFaultIsFoundInAnAnswerTooLargeToHold() {
        open(ALL_READS);
        write(1, 2500);
        assertThat(outcomeOf(() -> table.list(Query.all().select("n")))).isEqualTo(MATCHED);

        onLegacy("UPDATE %s SET n = -1 WHERE account = 1 AND at = ?", second(2400));

        assertThat(outcomeOf(() -> drain(Query.all().select("n")))).isEqualTo(MISMATCHED);
        assertThat(report().mismatches())
                .extracting(Mismatch::partitions, Mismatch::key, Mismatch::columns)
                .containsExactly(tuple("all", key(2400), List.of("n")));
    }

    @Test
    void aPageOfAScanIsCheckedRowByRow() {
        open(ALL_READS);
        write(1, 5);
        onLegacy("INSERT INTO %s (account, at) VALUES (1, ?)", second(-1));

        assertThat(outcomeOf(() -> table.page(Query.all().limit(3)))).isEqualTo(MISMATCHED);
        assertThat(report().mismatches())
                .extracting(Mismatch::kind, Mismatch::key)
                .containsExactly(tuple(MISSING_ROW, key(-1)));
        assertThat(report().target().queries())
                .as("lookups are not timed against a scan")
                .isZero();
    }

    @Test
    void floatingSumsMayRoundApartButNotDiffer() {
        open(ALL_READS);
        Random random = new Random(1);
        List<Mutation> cancelling = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            double x = Math.scalb(random.nextDouble(), random.nextInt(40));
            cancelling.add(Mutation.insert(Map.of("account", 1, "at", second(i), "x", x)));
            cancelling.add(Mutation.insert(Map.of("account", 1, "at", second(1000 + i), "x", -x)));
        }
        table.write(cancelling);
        Query sums = ONE.select(Field.sum("x"), Field.avg("x"));

        assertThat(outcomeOf(() -> table.list(sums))).isEqualTo(MATCHED);

        onLegacy("INSERT INTO %s (account, at, x) VALUES (1, ?, 1000)", second(500));
        assertThat(outcomeOf(() -> table.list(sums))).isEqualTo(MISMATCHED);
        assertThat(report().mismatches()).extracting(Mismatch::columns).containsExactly(List.of("sum(x)", "avg(x)"));
    }

    @Test
    void aWriteThatReachesTheTargetLateIsNoMismatch() {
        open(ALL_READS.withRecheck(Duration.ofSeconds(5)));
        onLegacy("INSERT INTO %s (account, at, n) VALUES (1, ?, 1)", second(0));

        table.list(ONE);
        soon().until(() -> report().target().queries() == 1);
        table.write(Mutation.insert(Map.of("account", 1, "at", second(0), "n", 1)));

        assertThat(settle(1).count(MATCHED)).isOne();
    }

    @Test
    void racingWritesAreNoMismatch() {
        open(ALL_READS.withRecheck(Duration.ofMillis(300)));
        AtomicBoolean racing = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; racing.get(); i++) {
                        table.write(Mutation.insert(Map.of("account", 1, "at", second(i % 5), "n", i)));
                        table.write(Mutation.delete(Condition.eq("account", 1), Condition.eq("at", second(i % 3))));
                    }
                },
                task -> new Thread(task).start());
        try {
            for (int i = 0; i < 100; i++) {
                table.list(ONE.orderBy(Order.desc("at")).limit(3));
                table.list(ONE.select(Field.count(), Field.sum("n")));
            }
            assertThat(settle(200).count(MISMATCHED)).isZero();
        } finally {
            racing.set(false);
            writer.join();
        }
        assertThat(report().count(FAILED)).isZero();
    }

    @Test
    void aDifferenceThatKeepsChangingIsNotConfirmed() {
        open(ALL_READS.withRecheck(Duration.ofSeconds(2)));
        String update = "UPDATE " + stores.inLegacy("t") + " SET n = ? WHERE account = 1 AND at = ?";
        stores.onLegacy(update, 0, DAY);

        table.list(ONE);
        for (int n = 1; total(report()) == 0; n++) {
            stores.onLegacy(update, n, DAY);
        }

        assertThat(report().count(UNCONFIRMED)).isOne();
        assertThat(report().mismatches()).isEmpty();
    }

    @Test
    void aStalledTargetHoldsUpNoCallerAndItsReplaysAreShed() {
        open(ALL_READS.withConcurrency(2).withTimeout(Duration.ofSeconds(2)));
        write(1, 3);
        proxy.stall();

        for (int i = 0; i < 10; i++) {
            assertThat(table.list(ONE)).hasSize(3);
        }

        ShadowReport report = settle(10);
        assertThat(report.count(FAILED)).isEqualTo(2);
        assertThat(report.count(SHED)).isEqualTo(8);
        assertThat(report.lastFailure()).contains("target", "2000 ms");
        proxy.restore();
        soon().until(() -> outcomeOf(() -> table.list(ONE)) == MATCHED);
    }

    @Test
    void aDeadTargetFailsNoReadAndMattersOnlyToTheReport() {
        open(ALL_READS);
        write(1, 3);
        assertThat(dateline.health())
                .containsExactly(
                        new StoreHealth("legacy", StoreHealth.Need.REQUIRED, null, null),
                        new StoreHealth("target", StoreHealth.Need.OPTIONAL, null, null));
        proxy.cut();

        assertThat(outcomeOf(() -> assertThat(table.list(ONE)).hasSize(3))).isEqualTo(FAILED);

        assertThat(report().lastFailure()).contains("target", "t_202402");
        soon().until(() -> dateline.health().get(1).problem() != null);
        assertThat(dateline.health()).noneMatch(StoreHealth::failsRequests);
    }

    @Test
    void bothStoresAreTimedOverTheWholeQuery() {
        open(ALL_READS);
        write(1, 3);
        proxy.delay(Duration.ofMillis(60));

        for (int i = 0; i < 3; i++) {
            outcomeOf(() -> table.list(ONE));
        }

        ShadowReport report = dateline.migration("t").status().shadow();
        assertThat(report.legacy().queries()).isEqualTo(3);
        assertThat(report.legacy().p50()).isPositive();
        assertThat(report.target().p50())
                .isGreaterThan(59)
                .isLessThanOrEqualTo(report.target().max());
    }

    @Test
    void onlyASampleOfTheReadsInShadowReadIsReplayed() {
        open(ALL_READS);
        target.clear();
        table.list(Query.where(Condition.in("account", List.of(8, 9))));
        table.list(ONE.and(Condition.lt("at", at("2024-02-01"))));
        assertThat(outcomeOf(() -> table.list(ONE.and(Condition.eq("at", DAY)))))
                .isEqualTo(MATCHED);
        assertThat(total(report())).isOne();
        assertThat(target.executed()).filteredOn(cql -> cql.contains("t_2024")).hasSize(1);

        dateline.close();
        open(ALL_READS.withSamplePercent(25));
        for (int i = 0; i < 400; i++) {
            table.list(ONE.and(Condition.eq("at", DAY)));
        }
        assertThat(total(settle(50))).isBetween(50L, 150L);
    }

    @Test
    void theObserverHearsOfEachRequestByStoreAndPhase() {
        open(ALL_READS.withSamplePercent(0));
        write(8, 1);
        table.list(Query.where(Condition.eq("account", 9)));
        drain(ONE);

        assertThat(observed)
                .containsExactly(
                        new Observer.Request(
                                "t", Observer.Operation.WRITE, Observer.Stores.LEGACY, Phase.DUAL_WRITE, false),
                        new Observer.Request("t", Observer.Operation.READ, Observer.Stores.LEGACY, Phase.LEGACY, false),
                        new Observer.Request(
                                "t", Observer.Operation.STREAM, Observer.Stores.LEGACY, Phase.SHADOW_READ, false));
    }

    private void open(ShadowSettings settings) {
        Dateline.Builder builder = stores.dateline(SharedNodes.legacy().session(), target, DAY)
                .shadowReads(settings)
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(200))
                        .withMirrorWait(Duration.ofSeconds(5)))
                .observer(new Observer() {
                    @Override
                    public void finished(Request request, long nanos) {
                        observed.add(request);
                    }
                });
        dateline = builder.build();
        table = dateline.open(Readings.monthly("2024-02-01", 4)
                .route(Route.of(Phase.SHADOW_READ, at("2024-02-01")))
                .route("8", Route.of(Phase.DUAL_WRITE))
                .route("9", Route.of(Phase.LEGACY))
                .build());
    }

    private void write(int account, int rows) {
        table.write(IntStream.range(0, rows)
                .mapToObj(i -> Mutation.insert(Map.of(
                        "account",
                        account,
                        "at",
                        second(i),
                        "n",
                        i % 7,
                        "x",
                        i * 0.1,
                        "m",
                        BigDecimal.valueOf(i, i % 3),
                        "label",
                        "label-" + i % 3,
                        "tags",
                        i % 2 == 0 ? Set.of() : Set.of("b", "a"),
                        "doc",
                        "{\"text\": \"" + "abc".repeat(i % 100) + "\"}")))
                .toList());
    }

    private void drain(Query query) {
        table.stream(query).forEach(row -> {});
    }

    private void firstOfStream(Query query) {
        try (Stream<Row> rows = table.stream(query)) {
            assertThat(rows.findFirst()).isPresent();
        }
    }

    /** Runs one sampled read, and waits for what comes of it. */
    private Outcome outcomeOf(Runnable read) {
        ShadowReport before = report();
        read.run();
        ShadowReport after = settle(total(before) + 1);
        return Arrays.stream(Outcome.values())
                .filter(outcome -> after.count(outcome) > before.count(outcome))
                .findFirst()
                .orElseThrow();
    }

    private ShadowReport settle(long reads) {
        return soon().until(this::report, report -> total(report) >= reads);
    }

    private ShadowReport report() {
        return dateline.migration("t").shadowReads();
    }

    private static long total(ShadowReport report) {
        return report.reads().values().stream().mapToLong(Long::longValue).sum();
    }

    private static void restoreTarget() {
        proxy.restore();
        soon().ignoreExceptions()
                .until(() -> proxied.execute("SELECT key FROM system.local").one() != null);
    }

    private static void onLegacy(String cql, Instant at) {
        stores.onLegacy(cql.formatted(stores.inLegacy("t")), at);
    }

    private static Instant second(int second) {
        return DAY.plusSeconds(second);
    }

    private static String key(int second) {
        return "(account=1, at=" + TypeCodecs.TIMESTAMP.format(second(second)) + ")";
    }

    private static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(30));
    }
}
