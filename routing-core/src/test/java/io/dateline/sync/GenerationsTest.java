package io.dateline.sync;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.ge;
import static io.dateline.Condition.lt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.codec.ExtraTypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.MutableCodecRegistry;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.LegacySource;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.NextStep;
import io.dateline.migration.Scope;
import io.dateline.spi.SyncWorker;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What follows a migration: retiring legacy, migrating again, and handing the table back. */
@Tag("slow")
class GenerationsTest {
    private static final int ROWS = 100;
    private static final Instant STRAY = Instant.parse("2099-01-01T00:00:00Z");
    private static final Scope ALL_TIME = Scope.all().from(Route.BEGINNING);
    private static final MigrationSettings SETTINGS = Fleet.QUICK.withUpkeep(Duration.ofMillis(500));

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2024-03-31T23:00:00Z"));
    private final List<Dateline> instances = new ArrayList<>();
    private CqlSession legacy;
    private CqlSession target;

    @BeforeEach
    void fill() {
        Fleet.create(cassandra.legacy(), ROWS);
        legacy = cassandra.legacy().session();
        target = cassandra.target().session();
    }

    @AfterEach
    void stop() {
        instances.forEach(Dateline::close);
        instances.clear();
    }

    @Test
    void aTableGoesFromPlainToFourBucketsToSixteenInOneKeyspaceAcrossTheEndsOfMonthsUnderLoad() {
        legacy.execute(
                "CREATE TABLE plain (account int, at timestamp, speed int, note text, doc text, PRIMARY KEY (account, at))");
        legacy.execute("SELECT JSON * FROM position")
                .forEach(row -> legacy.execute("INSERT INTO plain JSON ?", row.getString(0)));
        Dateline first = start(Fleet.PATIENT, legacy, null, buckets(4));
        AtomicReference<RoutedTable> serving =
                new AtomicReference<>(first.tables().get(0));
        AtomicInteger writes = new AtomicInteger();
        AtomicBoolean running = new AtomicBoolean(true);
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                () -> {
                    Random random = new Random(7);
                    while (running.get()) {
                        synchronized (serving) {
                            writeAndRead(serving.get(), random, writes.incrementAndGet());
                        }
                    }
                },
                task -> new Thread(task, "load").start());
        Runnable underLoad = () -> {
            int enough = writes.get() + 50;
            await().atMost(Fleet.WAIT).until(() -> writes.get() > enough || load.isDone());
        };
        try {
            finish(first, Fleet.EVERYTHING);
            underLoad.run();

            Dateline second = start(Fleet.PATIENT, legacy, null, buckets(16));
            assertThat(second.migration("position")
                            .plan(Move.to(Phase.DUAL_WRITE, ALL_TIME))
                            .hold()
                            .gate())
                    .as("while an instance has the old settings")
                    .isEqualTo(Hold.Gate.LAYOUT);
            synchronized (serving) {
                serving.set(second.tables().get(0));
            }
            first.close();
            legacy.execute("DROP TABLE position");
            second.migration("position").move(Move.to(Phase.DUAL_WRITE, ALL_TIME), Fleet.WAIT);
            // The second month is one for which neither generation had a table when this migration began.
            for (String month : List.of("04", "05")) {
                await().atMost(Fleet.WAIT)
                        .until(() -> legacy
                                .execute("SELECT body FROM dateline_catalog WHERE name IN ('position', 'position/2')")
                                .all()
                                .stream()
                                .allMatch(catalog -> catalog.getString(0).contains("2024_" + month)));
                now.set(Instant.parse("2024-" + month + "-01T00:00:00Z"));
                underLoad.run();
            }
            finish(second, ALL_TIME);
            underLoad.run();
        } finally {
            running.set(false);
        }
        load.join();

        Dateline third = restart(legacy, null, buckets(16));
        assertThat(third.migration("position").status().generation())
                .as("the one that would come next")
                .isEqualTo(3);
        assertThat(rows(third))
                .hasSizeGreaterThan(ROWS)
                .isEqualTo(text(legacy.execute("SELECT " + Fleet.COLUMNS + " FROM plain")
                        .all()));
        assertThat(third.tables()
                        .get(0)
                        .explain(Query.where(
                                eq("account", 1),
                                ge("at", now.get()),
                                lt("at", now.get().plusSeconds(86_400)))))
                .contains("2024_05", "16");
    }

    @Test
    void theFormerTargetBecomesTheApplicationsStoreAndIsMigratedToAThirdAndHandedBack() {
        List<String> rows = text(
                legacy.execute("SELECT " + Fleet.COLUMNS + " FROM position").all());
        finish(start(SETTINGS, legacy, target, buckets(10).compressed("doc")), Fleet.EVERYTHING);
        assertThatThrownBy(() -> restart(legacy, null, buckets(10))).hasMessageContaining("retired in this store");

        Dateline moved = restart(target, null, buckets(10).compressed("doc"));
        assertThat(rows(moved)).isEqualTo(rows);
        assertThatThrownBy(() -> moved.migration("position").handBack("ann"))
                .hasMessageContaining("split into periods");
        assertThatThrownBy(() -> moved.migration("position").move(Move.to(Phase.DUAL_WRITE, ALL_TIME)))
                .hasMessageContaining("another target, split or bucket count");
        assertThat(rows(restart(target, null, buckets(16).compressed("doc"))))
                .as("with more buckets, before anything has moved")
                .isEqualTo(rows);

        try (TestKeyspace third = SharedNodes.legacy().newKeyspace()) {
            Dateline last = restart(
                    target,
                    third.session(),
                    TableSpec.builder("position").time("at").account("account"));
            finish(last, ALL_TIME);
            CqlIdentifier keyspace = third.session().getKeyspace().orElseThrow();
            assertThat(RecordedRoutes.needingRoutes(third.session(), keyspace, List.of("position")))
                    .isNotEmpty();
            await().atMost(Fleet.WAIT)
                    .until(() -> last.migration("position").status().next().action() == NextStep.Action.HAND_BACK);

            last.migration("position").handBack("ann");
            stop();

            assertThat(RecordedRoutes.needingRoutes(third.session(), keyspace, List.of("position")))
                    .isEmpty();
            assertThat(text(third.session()
                            .execute("SELECT " + Fleet.COLUMNS + " FROM position")
                            .all()))
                    .isEqualTo(rows);
        }
    }

    @Test
    void aRowOf1970ThatIsSavedAfterTheCheckIsNeverLost() {
        Dateline dateline = start(SETTINGS, legacy, target, buckets(2));
        Sync sync = dateline.sync("position");
        RoutedTable table = dateline.tables().get(0);
        assertThat(sync.migrate(Fleet.EVERYTHING).await().stoppedBecause()).isNull();
        dateline.migration("position").move(Move.to(Phase.TARGET, Scope.all()), Fleet.WAIT);
        assertThat(sync.checkRetirement().await().problems()).isEmpty();
        table.write(Mutation.insert(Map.of("account", 1, "at", Instant.EPOCH)));

        assertThat(sync.retire().await().servedFromLegacy().rows()).isOne();

        table.write(Mutation.delete(eq("account", 1), eq("at", Instant.EPOCH)));
        Job<RetirementReport> retiring = sync.retire();
        await().atMost(Fleet.WAIT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> dateline.migration("position").routeOf("1").get(0).phase() != Phase.LEGACY);
        // As a write that the check missed, and that reached legacy alone.
        legacy.execute("INSERT INTO position (account, at) VALUES (2, 0) USING TIMESTAMP 1000");
        table.write(Mutation.insert(Map.of("account", 3, "at", Instant.EPOCH)));
        assertThat(retiring.await().problems()).isEmpty();

        assertThat(rows(restart(null, target, buckets(2).legacyRetired(true)))).hasSize(ROWS + 2);
    }

    @Test
    void legacyRetiredNeedsItsProofOrTheOperatorsWord() {
        Dateline dateline = start(SETTINGS, legacy, target, buckets(2));
        dateline.migration("position").move(Move.to(Phase.DUAL_WRITE, Fleet.EVERYTHING), Fleet.WAIT);
        dateline.tables().get(0).write(Mutation.insert(Map.of("account", 1, "at", Fleet.JANUARY)));

        assertThatThrownBy(() -> restart(legacy, target, buckets(2).legacyRetired(true)))
                .hasMessageContaining("no record that legacy was retired");
        Throwable withLegacyLost =
                catchThrowable(() -> restart(null, target, buckets(2).legacyRetired(true)));
        String token = withLegacyLost.getMessage().replaceFirst(".*confirm: (\\S+)\\.", "$1");

        assertThat(rows(restart(null, target, buckets(2).legacyRetired(true).confirm(token))))
                .hasSize(1);
        assertThat(rows(restart(null, target, buckets(2).legacyRetired(true)))).hasSize(1);
    }

    @Test
    void legacyRetiredNeedsItsProofInASecondMigrationToo() {
        Dateline first = start(SETTINGS, legacy, target, buckets(2));
        Schema columns = first.tables().get(0).schema();
        finish(first, ALL_TIME);
        try (TestKeyspace third = SharedNodes.legacy().newKeyspace()) {
            CqlSession next = third.session();
            TableSpec.Builder retired = buckets(2).schema(columns).legacyRetired(true);
            assertThatThrownBy(() -> restart(target, next, retired), "with the setting left over from the first")
                    .hasMessageContaining("no record that legacy was retired");

            Dateline second = restart(target, next, buckets(2));
            second.migration("position").move(Move.to(Phase.SHADOW_READ, ALL_TIME), Fleet.WAIT);
            second.tables().get(0).write(Mutation.insert(Map.of("account", 1, "at", Fleet.JANUARY)));
            second.tables().get(0).write(Mutation.insert(Map.of("account", 1, "at", STRAY)));
            await().atMost(Fleet.WAIT)
                    .until(() -> next.execute("SELECT * FROM position_overflow").one() != null);
            Throwable withLegacyLost = catchThrowable(() -> restart(null, next, retired));
            assertThat(withLegacyLost).hasMessageContaining("no record that legacy was retired");

            String token = withLegacyLost.getMessage().replaceFirst(".*confirm: (\\S+)\\.", "$1");
            assertThat(rows(restart(null, next, retired.confirm(token)))).hasSize(2);
            assertThat(rows(restart(next, null, buckets(2)))).hasSize(2);
            stop();
        }
    }

    @Test
    void retiringCarriesOnAfterItWasStopped() {
        Dateline dateline = start(SETTINGS, legacy, target, buckets(2));
        Sync sync = dateline.sync("position");
        assertThat(sync.migrate(Fleet.EVERYTHING).await().stoppedBecause()).isNull();
        dateline.migration("position").move(Move.to(Phase.TARGET, Scope.all()), Fleet.WAIT);
        Job<RetirementReport> stopped = sync.retire();
        await().atMost(Fleet.WAIT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> dateline.migration("position").routeOf("1").get(0).phase() != Phase.LEGACY);
        stopped.stop();
        assertThat(stopped.await().retired()).isFalse();

        assertThat(sync.retire().await().problems()).isEmpty();

        assertThat(rows(restart(target, null, buckets(2)))).hasSize(ROWS);
    }

    @Test
    void anInstanceThatTakesOverTheRetirementMakesTheCheckAgain() {
        Dateline first = start(SETTINGS, legacy, target, buckets(2));
        Dateline second = start(SETTINGS, legacy, target, buckets(2));
        first.migration("position").move(Move.to(Phase.TARGET, ALL_TIME).forced(), Fleet.WAIT);
        Job<RetirementReport> begun = first.sync("position")
                .with(Fleet.OPTIONS.withRowsPerSecond(1).withParallelism(1))
                .retire();
        await().atMost(Fleet.WAIT).until(() -> begun.status().activity().contains("Reading legacy"));
        Job<?> takenOver = second.sync("position").job(begun.id()).orElseThrow();

        first.close();
        takenOver.limitRate(0);

        RetirementReport report = (RetirementReport) takenOver.await();
        assertThat(report.retired()).isFalse();
        assertThat(report.problems()).singleElement().asString().contains("100 rows", "forced into TARGET");
    }

    @Test
    void theApplicationsCodecsOutliveLegacy() {
        ((MutableCodecRegistry) legacy.getContext().getCodecRegistry()).register(ExtraTypeCodecs.ZONED_TIMESTAMP_UTC);
        Dateline dateline = start(SETTINGS, legacy, target, buckets(2));
        finish(dateline, ALL_TIME);

        dateline.tables()
                .get(0)
                .write(Mutation.insert(Map.of("account", 99, "at", Fleet.JANUARY.atZone(ZoneOffset.UTC))));

        assertThat(rows(dateline)).hasSize(ROWS + 1);
    }

    @Test
    void theRouteOfTheMigrationThatHasEndedMovesNothingOnceTheTableIsHandedBack() {
        TableSpec.Builder plain = TableSpec.builder("position").time("at").account("account");
        finish(start(SETTINGS, legacy, target, plain), ALL_TIME);
        plain.route(Route.of(Phase.TARGET, Route.BEGINNING));
        restart(target, null, plain).migration("position").handBack("ann");

        Dateline restarted = restart(target, null, plain);

        assertThat(rows(restarted)).hasSize(ROWS);
        assertThat(restarted.migration("position").status().next().advice()).contains("has been handed back");
    }

    @Test
    void strayRowsAndChangesOfSchemaSurviveASecondMigrationAndItsRollback() {
        legacy.execute("ALTER TABLE position ADD tags set<text>");
        legacy.execute("INSERT INTO position (account, at, tags) VALUES (1, ?, {'a'}) USING TTL 9000", STRAY);
        finish(start(SETTINGS, legacy, null, buckets(2).compressed("doc")), ALL_TIME);
        legacy.execute("DROP TABLE position");

        Dateline second = restart(
                legacy,
                null,
                TableSpec.builder("position").account("account").target(Layout.PLAIN.withPattern("{table}")));
        RoutedTable table = second.tables().get(0);
        Migration migration = second.migration("position");
        Sync sync = second.sync("position");
        table.write(Mutation.insert(Map.of("account", 2, "at", Instant.EPOCH)));
        assertThat(sync.migrate(ALL_TIME).await().stoppedBecause()).isNull();
        legacy.execute("ALTER TABLE position_2024_03 ADD email text");
        await().atMost(Fleet.WAIT).until(() -> table.schema().column("email").isPresent());
        assertThat(sync.migrate(ALL_TIME).await().stoppedBecause()).isNull();
        migration.move(Move.to(Phase.TARGET, Scope.all()), Fleet.WAIT);
        table.write(Mutation.insert(Map.of("account", 3, "at", STRAY.minus(Duration.ofDays(20_000)), "email", "e")));
        table.write(Mutation.delete(eq("account", 0), eq("at", Fleet.at(0))));
        List<String> rows = rows(second);
        assertThat(rows).hasSize(ROWS + 2);

        migration.move(Move.rollback(Phase.READ_TARGET, Scope.all()), Fleet.WAIT);
        assertThat(sync.reverse(Scope.all()).await().gateOpened()).isTrue();
        migration.move(Move.rollback(Phase.SHADOW_READ, Scope.all()), Fleet.WAIT);
        assertThat(rows(second)).isEqualTo(rows);
        try (SyncWorker worker = SyncWorker.open(Store.of(legacy), Store.of(legacy), "position")) {
            SyncReport verified = worker.sync(worker::run)
                    .with(Fleet.OPTIONS.withSplits(1))
                    .verify(ALL_TIME)
                    .await();
            assertThat(verified.gateOpened()).as("%s", verified).isTrue();
        }

        finish(second, ALL_TIME);
        migration.handBack("ann");
        assertThat(text(legacy.execute("SELECT " + Fleet.COLUMNS + " FROM position")
                        .all()))
                .isEqualTo(rows);
        Row stray = legacy.execute("SELECT tags FROM position WHERE account = 1 AND at = ?", STRAY)
                .one();
        assertThat(stray.getSet(0, String.class)).containsExactly("a");
    }

    @Test
    void aSuppliedLegacyIsRetiredAndItsTargetIsMigratedAgain() {
        List<Row> source = legacy.execute("SELECT * FROM position").all();
        Schema columns =
                start(SETTINGS, legacy, null, buckets(2)).tables().get(0).schema();
        LegacySource<Row> supplied = new LegacySource<>() {
            @Override
            public List<Row> find(List<Row> partitions, Instant from, Instant to) {
                return source.stream()
                        .filter(row -> partitions.stream().anyMatch(key -> key.getInt(0) == row.getInt("account")))
                        .filter(row -> !row.getInstant("at").isBefore(from)
                                && row.getInstant("at").isBefore(to))
                        .toList();
            }

            @Override
            public Stream<Row> all() {
                return source.stream();
            }
        };
        TableSpec.Builder spec = buckets(2)
                .schema(columns)
                .legacy(
                        supplied,
                        row -> Stream.of(Fleet.COLUMNS.split(", "))
                                .collect(Collectors.toMap(name -> name, row::getObject)));
        Dateline first = restart(null, target, spec);
        List<String> rows = rows(first);
        finish(first, Fleet.EVERYTHING);
        assertThat(rows(restart(null, target, spec))).hasSize(ROWS).isEqualTo(rows);

        Dateline second = restart(target, null, buckets(4));
        finish(second, ALL_TIME);

        assertThat(rows(second)).isEqualTo(rows);
    }

    /** Does the same to the plain table, and reads the row back from both. */
    private void writeAndRead(RoutedTable table, Random random, int value) {
        int row = random.nextInt(ROWS);
        int account = Fleet.account(row);
        Instant at = random.nextBoolean() ? Fleet.at(row) : now.get().plusSeconds(row);
        if (random.nextInt(5) == 0) {
            table.write(Mutation.delete(eq("account", account), eq("at", at)));
            legacy.execute("DELETE FROM plain WHERE account = ? AND at = ?", account, at);
        } else {
            table.write(Mutation.insert(Map.of("account", account, "at", at, "speed", value)));
            legacy.execute("INSERT INTO plain (account, at, speed) VALUES (?, ?, ?)", account, at, value);
        }
        assertThat(text(table.list(
                        Query.where(eq("account", account), eq("at", at)).select("speed"))))
                .isEqualTo(text(legacy.execute("SELECT speed FROM plain WHERE account = ? AND at = ?", account, at)
                        .all()));
        Futures.pause(Duration.ofMillis(2));
    }

    private static void finish(Dateline dateline, Scope scope) {
        Sync sync = dateline.sync("position");
        assertThat(sync.migrate(scope).await().stoppedBecause()).isNull();
        dateline.migration("position").move(Move.to(Phase.TARGET, Scope.all()), Fleet.WAIT);
        assertThat(sync.retire().await().problems()).isEmpty();
    }

    private static TableSpec.Builder buckets(int count) {
        return TableSpec.builder("position")
                .time("at")
                .account("account")
                .ahead(Duration.ZERO)
                .target(Layout.of(Split.MONTH).withBuckets(count));
    }

    private static List<String> rows(Dateline dateline) {
        return text(dateline.tables().get(0).list(Query.all().select(Fleet.COLUMNS.split(", "))));
    }

    private static List<String> text(List<Row> rows) {
        return rows.stream().map(Row::getFormattedContents).sorted().toList();
    }

    private Dateline restart(CqlSession own, CqlSession next, TableSpec.Builder spec) {
        stop();
        return start(SETTINGS, own, next, spec);
    }

    private Dateline start(MigrationSettings settings, CqlSession own, CqlSession next, TableSpec.Builder spec) {
        Dateline.Builder builder = Dateline.builder()
                .migration(settings.withUpkeep(SETTINGS.upkeep()))
                .sync(Fleet.OPTIONS.withSplits(1))
                .calendar(((InstantSource) now::get).withZone(ZoneOffset.UTC));
        Optional.ofNullable(own).map(Store::of).ifPresent(builder::legacy);
        Optional.ofNullable(next).map(Store::of).ifPresent(builder::target);
        Dateline dateline = builder.build();
        instances.add(dateline);
        dateline.open(spec.build());
        return dateline;
    }
}
