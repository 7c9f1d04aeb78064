package io.dateline.formats;

import static io.dateline.Condition.in;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Layout;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Opens what commit 80cf3c7 left in both stores when it was killed in mid-migration, and finishes that migration. The
 * tests are its steps, in order. The files in {@code format-1} are a released format: change the code, never them.
 *
 * <p>Account 0 is in TARGET and 1 in READ_TARGET. Accounts 2 and 3 are in SHADOW_READ, with writes in the journal and
 * one parked. Accounts 4 to 6 are in DUAL_WRITE and half copied, and 7 is in LEGACY.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Format1Test {
    private static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    private static final Instant JUNE = Instant.parse("2024-06-15T00:00:00Z");
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final List<Integer> PAGED = List.of(0, 1, 2, 7);

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static Dateline dateline;
    private static RoutedTable positions;
    private static Migration migration;
    private static Twin twin;

    @BeforeAll
    static void open() throws IOException {
        load("legacy.cql", cassandra.legacy().session());
        load("target.cql", cassandra.target().session());
        twin = new Twin(cassandra.legacy().session());
        dateline = Dateline.builder()
                .legacy(Store.of(cassandra.legacy().session()))
                .target(Store.of(cassandra.target().session()))
                .calendar(Clock.fixed(JUNE, ZoneOffset.UTC))
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(100))
                        .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100))
                        .withUpkeep(Duration.ofSeconds(1))
                        // The stored entries grow older every day.
                        .withJournalCaps(1000, Duration.ofDays(36_500)))
                .sync(SyncOptions.DEFAULT.withSplits(12).withYielding(false))
                .build();
        positions = dateline.open(TableSpec.builder("position")
                .time("at")
                .account("account")
                .compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(4))
                .build());
        migration = dateline.migration("position");
    }

    @AfterAll
    static void close() {
        if (dateline != null) {
            dateline.close();
        }
    }

    @Test
    @org.junit.jupiter.api.Order(1)
    void theRoutesTheInstancesAndTheAuditLogOpen() {
        assertThat(phases())
                .containsExactly(
                        Phase.TARGET,
                        Phase.READ_TARGET,
                        Phase.SHADOW_READ,
                        Phase.SHADOW_READ,
                        Phase.DUAL_WRITE,
                        Phase.DUAL_WRITE,
                        Phase.DUAL_WRITE,
                        Phase.LEGACY);
        assertThat(migration.routeOf("0"))
                .extracting(MigrationStatus.Stretch::from, MigrationStatus.Stretch::phase)
                .containsExactly(tuple(null, Phase.LEGACY), tuple(JANUARY, Phase.TARGET));
        assertThat(migration.status().instances())
                .filteredOn(instance -> !instance.self())
                .singleElement()
                .satisfies(killed -> assertThat(killed.id()).startsWith("app-"));
        assertThat(migration.audit(100))
                .filteredOn(entry -> entry.by().equals("operator"))
                .extracting(AuditEntry::action)
                .contains(AuditEntry.Action.MOVE, AuditEntry.Action.VERIFIED);
    }

    @Test
    @org.junit.jupiter.api.Order(2)
    void routesTooLargeForTheRecordOpen() {
        dateline.open(TableSpec.builder("badge").account("holder").build());

        assertThat(dateline.migration("badge").status().routes())
                .filteredOn(group -> group.accountCount() > 0)
                .extracting(
                        MigrationStatus.Group::accountCount,
                        group -> group.timeline().get(0).phase())
                .containsExactly(tuple(3000, Phase.DUAL_WRITE));
    }

    @Test
    @org.junit.jupiter.api.Order(3)
    void everyRowReadsAsInThePlainTable() {
        assertEqualToTwin();
    }

    @Test
    @org.junit.jupiter.api.Order(4)
    void cursorsContinue() throws IOException {
        Properties cursors = new Properties();
        try (InputStream in = resource("cursors.properties")) {
            cursors.load(in);
        }
        Query some = Query.where(in("account", PAGED));
        Comparator<Row> byKey =
                comparing((Row row) -> row.getInt("account")).thenComparing(row -> row.getInstant("at"));

        assertContinues(some, cursors.getProperty("key"), byKey);
        assertContinues(
                some.orderBy(Order.desc("at")),
                cursors.getProperty("newest"),
                comparing((Row row) -> row.getInstant("at")).reversed().thenComparing(byKey));
        assertContinues(
                some.orderBy(Order.desc("speed")),
                cursors.getProperty("speed"),
                comparing((Row row) -> -row.getInt("speed")).thenComparing(byKey));

        Query groups = some.select(Field.column("speed"), Field.count())
                .groupBy("speed")
                .orderBy(Order.desc("count"));
        Map<Integer, Long> counts = twin.rows().stream()
                .filter(row -> PAGED.contains(row.getInt("account")))
                .collect(groupingBy(row -> row.getInt("speed"), counting()));
        assertThat(positions.list(groups.after(cursors.getProperty("groups"))))
                .extracting(row -> row.getInt("speed"))
                .isNotEmpty()
                .isEqualTo(counts.keySet().stream()
                        .sorted(comparing((Integer speed) -> -counts.get(speed)).thenComparing(speed -> speed))
                        .skip(3)
                        .toList());

        List<String> scan = Twin.text(positions.list(Query.all().limit(1000)));
        assertThat(Twin.text(positions.list(Query.all().after(cursors.getProperty("scan")))))
                .isEqualTo(scan.subList(3, scan.size()));
    }

    @Test
    @org.junit.jupiter.api.Order(5)
    void theJournalReplaysAndItsParkedWriteCanBeRetried() {
        evictTheKilledInstance();
        await(() -> migration.status().journal().entries() == 0);
        assertThat(migration.parked(10))
                .singleElement()
                .satisfies(write -> assertThat(write.key()).contains("2024-06-15"));

        await(() -> targetTables().contains("position_2024_07"));
        assertThat(migration.retryParked("test")).isEqualTo(1);
        await(() -> migration.status().journal().entries() == 0);

        // Nothing has copied these accounts again, so only the journal can have made them equal.
        SyncReport report = dateline.sync("position").verify(accounts(2, 3)).await();
        assertThat(report.differences()).isEmpty();
        assertThat(report.verdict()).as("%s", report).isEqualTo(Verdict.CLEAN);
        assertThat(migration.parked(10)).isEmpty();
    }

    @Test
    @org.junit.jupiter.api.Order(6)
    void theUnfinishedBackfillCarriesOnOrStartsAgain() {
        SyncReport backfill =
                dateline.sync("position").backfill(accounts(4, 5, 6)).await();
        assertThat(backfill.verdict()).as("%s", backfill).isEqualTo(Verdict.COPIED);

        migration.move(Move.to(Phase.SHADOW_READ, accounts(4, 5, 6)), WAIT);
        SyncReport verify = dateline.sync("position").verify(accounts(4, 5, 6)).await();
        assertThat(verify.verdict()).as("%s", verify).isEqualTo(Verdict.CLEAN);
    }

    @Test
    @org.junit.jupiter.api.Order(7)
    void theFrozenTablesAndNewPeriodsBesideThemTakeWritesInEveryPhase() {
        for (int account = 0; account < 8; account++) {
            writeEveryKind(account, JANUARY);
            writeEveryKind(account, JUNE);
        }

        assertEqualToTwin();
        assertThat(cassandra.target().session().execute("SELECT account FROM position_2024_06"))
                .extracting(row -> row.getInt(0))
                .contains(0, 1);
    }

    @Test
    @org.junit.jupiter.api.Order(8)
    void theMigrationFinishes() {
        Scope all = Scope.all().from(JANUARY);
        MigrateReport report = dateline.sync("position").migrate(all).await();
        assertThat(report.complete()).as("%s", report).isTrue();
        assertEqualToTwin();

        SyncReport verify = dateline.sync("position").verify(all).await();
        assertThat(verify.verdict()).as("%s", verify).isEqualTo(Verdict.CLEAN);
        migration.move(Move.to(Phase.TARGET, all), WAIT);
        assertThat(phases()).containsOnly(Phase.TARGET);
        cassandra.legacy().session().execute("DELETE FROM position WHERE account IN (0, 1, 2, 3, 4, 5, 6, 7)");
        assertEqualToTwin();
    }

    /** The row at the start of January is one that the old release stored. */
    private static void writeEveryKind(int account, Instant at) {
        Map<String, Object> whole = Map.of(
                "speed", 3,
                "doc", "{\"later\": true} ".repeat(20),
                "stops", List.of("c", "a", "c"),
                "tags", Set.of("p", "q"),
                "counts", Map.of("r", 5),
                "place", twin.place("Graz", 8010));
        Map<String, Object> cleared = new HashMap<>(Map.of("stops", List.of(), "tags", Set.of("only")));
        cleared.put("counts", null);
        cleared.put("place", twin.place(null, null));

        positions.write(twin.update(account, at, Map.of("stops", List.of("d"), "place", twin.place(null, 1))));
        for (int hour = 1; hour <= 3; hour++) {
            positions.write(twin.insert(account, at.plus(Duration.ofHours(hour)), whole));
        }
        positions.write(twin.update(account, at.plus(Duration.ofHours(2)), cleared));
        positions.write(twin.delete(account, at.plus(Duration.ofHours(3))));
    }

    private static void assertContinues(Query query, String cursor, Comparator<Row> order) {
        List<Row> rest = twin.rows().stream()
                .filter(row -> PAGED.contains(row.getInt("account")))
                .sorted(order)
                .skip(3)
                .toList();
        assertThat(Twin.text(positions.list(query.after(cursor)))).isNotEmpty().isEqualTo(Twin.text(rest));
    }

    private static void assertEqualToTwin() {
        assertThat(Twin.text(positions.list(Query.all())))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(Twin.text(twin.rows()));
    }

    private static void evictTheKilledInstance() {
        migration.status().instances().stream()
                .filter(instance -> !instance.self())
                .forEach(instance -> migration.evict(instance.id(), "test"));
    }

    private static List<Phase> phases() {
        return IntStream.range(0, 8)
                .mapToObj(account -> migration.routeOf(String.valueOf(account)))
                .map(route -> route.get(route.size() - 1).phase())
                .toList();
    }

    private static Scope accounts(int... accounts) {
        return Scope.accounts(IntStream.of(accounts).mapToObj(String::valueOf).toList())
                .from(JANUARY);
    }

    private static String targetTables() {
        return cassandra
                .target()
                .session()
                .execute("SELECT body FROM dateline_catalog WHERE name = 'position'")
                .one()
                .getString(0);
    }

    private static void await(BooleanSupplier condition) {
        Awaitility.await().atMost(WAIT).until(condition::getAsBoolean);
    }

    private static void load(String file, CqlSession session) throws IOException {
        try (InputStream in = resource(file)) {
            new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(session::execute);
        }
    }

    private static InputStream resource(String file) {
        return Format1Test.class.getResourceAsStream("/format-1/" + file);
    }
}
