package io.dateline.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An instance of commit 80cf3c7 runs beside one of today's, and both write the same rows while the routes move. The old
 * one may hold moves up, but each must always read what the plain twin table holds.
 */
@Tag("slow")
class RollingUpgradeTest {
    private static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    private static final Instant TODAY = Instant.parse("2024-02-10T00:00:00Z");
    private static final Scope EVERYTHING = Scope.all().from(JANUARY);
    private static final Duration WAIT = Duration.ofSeconds(60);

    /** Longer than the grace period, so that a move that is not held takes steps in it. */
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(5);

    private static OldRelease release;

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private final Random random = new Random(Long.getLong("seed", 1));
    private final List<Dateline> instances = new ArrayList<>();
    private final List<RoutedTable> tables = new ArrayList<>();
    private OldInstance old;
    private Twin twin;
    private Object place;

    @BeforeAll
    static void compile() throws Exception {
        release = new OldRelease();
    }

    private void createTables(String list) {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TYPE place (city text, zip int)");
        for (String table : List.of("position", "twin")) {
            legacy.execute("CREATE TABLE " + table + " (account int, at timestamp, speed int, doc text, stops " + list
                    + "," + " tags set<text>, counts map<text, int>, place place, PRIMARY KEY (account, at))");
            for (int row = 0; row < 24; row++) {
                legacy.execute(
                        "INSERT INTO " + table
                                + " (account, at, speed, stops, tags) VALUES (?, ?, 1, ['b', 'a'], {'t'})",
                        row % 6,
                        JANUARY.plus(Duration.ofDays(row / 6 * 20L)));
            }
        }
        twin = new Twin(legacy);
        place = twin.place("Oslo", 150);
    }

    @AfterEach
    void stop() {
        instances.forEach(Dateline::close);
        if (old != null) {
            old.close();
        }
    }

    @Test
    void aMigrationThatTheOldReleaseBegan() throws Exception {
        createTables("list<text>");
        startOld();
        writeDuring(
                () -> assertThat(old.migrate(List.of("0", "1", "2"), JANUARY)).isTrue());
        moveByOld(true, Phase.TARGET, "0");
        moveByOld(true, Phase.DUAL_WRITE, "3");

        startNew();
        assertThat(List.of(phaseOf(0), phaseOf(1), phaseOf(3), phaseOf(4)))
                .containsExactly(Phase.TARGET, Phase.READ_TARGET, Phase.DUAL_WRITE, Phase.LEGACY);
        writeFor(Duration.ofSeconds(1));

        moveByNew(Move.rollback(Phase.SHADOW_READ, accounts("1")));
        assertThat(phaseOf(1)).as("a rollback is never held").isEqualTo(Phase.SHADOW_READ);
        moveByOld(false, Phase.LEGACY, "2");
        await().atMost(WAIT).until(() -> phaseOf(2) == Phase.LEGACY);
        moveByNew(Move.to(Phase.SHADOW_READ, accounts("4")));
        moveByOld(true, Phase.SHADOW_READ, "3", "5");

        replaceTheOldInstanceAndFinish();
    }

    @Test
    void aMigrationThatTheNewReleaseBegins() throws Exception {
        createTables("list<text>");
        startOld();
        startNew();

        moveByNew(Move.to(Phase.SHADOW_READ, accounts("0", "1")));
        writeDuring(() ->
                instances.get(0).sync("position").migrate(accounts("2", "3")).await());

        replaceTheOldInstanceAndFinish();
    }

    /** As when a deployment is rolled back. The old release may refuse to start, as it does for a list that is not frozen. */
    @ParameterizedTest
    @ValueSource(strings = {"list<text>", "frozen<list<text>>"})
    void theOldReleaseStartsInAMigrationThatTheNewOneBegan(String list) throws Exception {
        createTables(list);
        startNew();
        writeDuring(() -> assertComplete(accounts("0", "1")));
        moveByNew(Move.to(Phase.SHADOW_READ, accounts("2", "3")));

        try {
            startOld();
        } catch (RuntimeException refusal) {
            assertThat(refusal.getClass().getName()).as("%s", refusal).isEqualTo("io.dateline.ConfigurationException");
            old.close();
            old = null;
        }
        writeFor(Duration.ofSeconds(2));
        moveByNew(Move.rollback(Phase.SHADOW_READ, accounts("1")));

        replaceTheOldInstanceAndFinish();
    }

    @Test
    void aTableThatTheOldReleaseRetiredIsMigratedAgain() throws Exception {
        createTables("list<text>");
        CqlSession target = cassandra.target().session();
        startOld();
        assertThat(old.migrate(List.of("0", "1", "2", "3", "4", "5"), JANUARY)).isTrue();
        old.close();
        old.openRetired(target, TODAY, JANUARY);

        startNew(target, target, 16);
        assertAllReadTheTwin();
        old.close();
        old = null;

        writeDuring(() -> assertComplete(EVERYTHING));
        assertThat(migration().status().generation()).isEqualTo(2);
    }

    private void replaceTheOldInstanceAndFinish() {
        startNew();
        writeFor(Duration.ofSeconds(1));
        if (old != null) {
            old.close();
            old = null;
        }
        writeDuring(() -> {
            await().atMost(WAIT).until(() -> !migration().status().moving());
            assertComplete(EVERYTHING);
        });
        SyncReport verify = instances.get(0).sync("position").verify(EVERYTHING).await();
        assertThat(verify.verdict()).as("%s", verify).isEqualTo(Verdict.CLEAN);
        writeDuring(() -> migration().move(Move.to(Phase.TARGET, EVERYTHING), WAIT));

        cassandra.legacy().session().execute("DELETE FROM position WHERE account IN (0, 1, 2, 3, 4, 5)");
        assertAllReadTheTwin();
    }

    private void assertComplete(Scope scope) {
        MigrateReport report = instances.get(0).sync("position").migrate(scope).await();
        assertThat(report.complete()).as("%s", report).isTrue();
    }

    private void moveByNew(Move move) {
        writeDuring(() -> {
            try {
                migration().move(move, move.kind() == Move.Kind.FORWARD && old != null ? LONG_ENOUGH : WAIT);
            } catch (MoveHeldException held) {
                assertThat(old)
                        .as("Only the old instance may hold a move: %s", held)
                        .isNotNull();
            }
        });
    }

    private void moveByOld(boolean forward, Phase phase, String... accounts) {
        boolean taken = old.move(forward, phase.name(), List.of(accounts), JANUARY);
        if (forward && !instances.isEmpty()) {
            writeFor(taken ? LONG_ENOUGH : Duration.ZERO);
        } else {
            writeDuring(() -> await().atMost(WAIT).until(this::isAtRest));
        }
    }

    /** Read from the store, since an instance that asked would take part in the move. */
    private boolean isAtRest() throws IOException {
        String record = cassandra
                .legacy()
                .session()
                .execute("SELECT body FROM dateline_routes WHERE name = 'position'")
                .one()
                .getString(0);
        return new JsonMapper()
                .readTree(record).findParents("goal").stream()
                        .allMatch(stage -> stage.get("goal").equals(stage.get("phase")));
    }

    private void writeFor(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        writeDuring(() -> await().atMost(WAIT).until(() -> System.nanoTime() > end));
    }

    /** One write at a time, through each instance in turn, so that the twin's order is the true one. */
    private void writeDuring(Runnable operation) {
        CompletableFuture<Void> done = CompletableFuture.runAsync(operation, task -> new Thread(task).start());
        for (int writes = 1; writes <= 30 || !done.isDone(); writes++) {
            write(writes % (tables.size() + (old == null ? 0 : 1)));
            if (writes % 20 == 0) {
                assertAllReadTheTwin();
            }
            // The test spends its time waiting for moves, and leaves the processors to the classes beside it.
            Futures.pause(Duration.ofMillis(5));
        }
        done.join();
        assertAllReadTheTwin();
    }

    /** There are enough keys that a lost write is not soon covered by another. */
    private void write(int instance) {
        int account = random.nextInt(6);
        Instant at = JANUARY.plus(Duration.ofDays(random.nextInt(40) * 2L));
        int kind = random.nextInt(5);
        Map<String, Object> cells = randomCells();
        Mutation mutation = kind == 0
                ? twin.delete(account, at)
                : kind == 1 ? twin.update(account, at, cells) : twin.insert(account, at, cells);
        if (instance < tables.size()) {
            tables.get(instance).write(mutation);
        } else if (mutation instanceof Mutation.Insert insert) {
            old.insert(insert.values());
        } else if (mutation instanceof Mutation.Update) {
            old.update(account, at, cells);
        } else {
            old.delete(account, at);
        }
    }

    /** The speed is never null, since the old release cannot keep a bare key equal in both stores. */
    private Map<String, Object> randomCells() {
        int n = random.nextInt(1000);
        Map<String, Object> cells = new HashMap<>(Map.of("speed", n));
        Map<String, Object> others = Map.of(
                "doc", ("{\"n\": " + n + "}").repeat(n % 8 == 0 ? 15 : n % 2),
                "stops", List.of("s" + n, "a", "s" + n).subList(0, n % 4),
                "tags", Set.of("t" + n, "u"),
                "counts", Map.of("c" + n % 3, n),
                "place", place);
        for (String column : Twin.COLUMNS) {
            int choice = random.nextInt(4);
            if (others.containsKey(column) && choice > 0) {
                cells.put(column, choice == 1 ? null : others.get(column));
            }
        }
        return cells;
    }

    private void assertAllReadTheTwin() {
        List<String> expected = Twin.text(twin.rows());
        tables.forEach(table -> assertSame("a new instance", Twin.text(table.list(Query.all())), expected));
        if (old != null) {
            assertSame("the old instance", Twin.text(old.rows()), expected);
        }
    }

    /** Shows only the rows that differ. */
    private static void assertSame(String reader, List<String> read, List<String> expected) {
        assertThat(read.stream().filter(row -> !expected.contains(row)).toList())
                .as("rows as %s reads them", reader)
                .isEqualTo(expected.stream().filter(row -> !read.contains(row)).toList());
        assertThat(read).hasSameSizeAs(expected);
    }

    private void startOld() throws ReflectiveOperationException {
        old = release.newInstance();
        old.open(cassandra.legacy().session(), cassandra.target().session(), TODAY);
    }

    private void startNew() {
        startNew(cassandra.legacy().session(), cassandra.target().session(), 4);
    }

    private void startNew(CqlSession legacy, CqlSession target, int buckets) {
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacy))
                .target(Store.of(target))
                .calendar(Clock.fixed(TODAY, ZoneOffset.UTC))
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(100))
                        .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100)))
                .sync(SyncOptions.DEFAULT.withSplits(4).withYielding(false))
                .build();
        instances.add(dateline);
        tables.add(dateline.open(TableSpec.builder("position")
                .time("at")
                .account("account")
                .compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(buckets))
                .build()));
    }

    private Migration migration() {
        return instances.get(0).migration("position");
    }

    private Phase phaseOf(int account) {
        List<MigrationStatus.Stretch> route = migration().routeOf(String.valueOf(account));
        return route.get(route.size() - 1).phase();
    }

    private static Scope accounts(String... accounts) {
        return Scope.accounts(List.of(accounts)).from(JANUARY);
    }
}
