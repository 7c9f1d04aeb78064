package io.dateline.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Verdict;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class GuestSessionTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Scope ROWS = Scope.all().from(START);
    private static final String COLUMNS = " (device text, at timestamp, body text, PRIMARY KEY (device, at))";
    private static final String INSERT = " (device, at, body) VALUES (?, ?, 'b')";

    private final TestKeyspace legacy = SharedNodes.legacy().newKeyspace();
    private final TestKeyspace target = SharedNodes.target().newKeyspace();
    private final CqlSession guest = GuestSession.over(
            SharedNodes.legacy().sessionBuilder().withKeyspace(legacy.name()).build(),
            Store.of(target.session()),
            Map.of(legacy.name(), target.name()));
    private final Dateline application = Dateline.builder()
            .legacy(Store.of(legacy.session()))
            .target(Store.of(target.session()))
            .migration(MigrationSettings.DEFAULT
                    .withPoll(Duration.ofMillis(100))
                    .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100)))
            .build();

    @AfterEach
    void close() {
        guest.close();
        application.close();
        legacy.close();
        target.close();
    }

    @Test
    @Tag("slow")
    void losesNoWriteToAMigrationThatBeginsWhileItRuns() {
        legacy.session().execute("CREATE TABLE position" + COLUMNS);
        PreparedStatement insert = guest.prepare("INSERT INTO position" + INSERT);
        guest.execute(insert.bind("d0", START));
        assertThat(legacy.session()
                        .execute("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", legacy.name())
                        .map(row -> row.getString(0)))
                .as("a guest creates nothing")
                .containsExactly("position");
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Integer> written = CompletableFuture.supplyAsync(
                () -> {
                    int count = 1;
                    while (writing.get()) {
                        guest.execute(insert.bind("d" + count++, START));
                        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                    }
                    return count;
                },
                task -> new Thread(task).start());

        RoutedTable table;
        Migration migration;
        try {
            table = application.open(spec().build());
            migration = application.migration("position");
            Move start = Move.to(Phase.DUAL_WRITE, ROWS);
            await().atMost(PATIENCE)
                    .until(() -> migration.status().instances().size() == 2
                            && migration.plan(start).hold() == null);
            migration.move(start, PATIENCE);
            application.sync("position").backfill(ROWS).await();
            migration.move(Move.to(Phase.SHADOW_READ, ROWS), PATIENCE);
            assertThat(application.sync("position").verify(ROWS).await().verdict())
                    .isEqualTo(Verdict.CLEAN);
            migration.move(Move.to(Phase.READ_TARGET, ROWS), PATIENCE);
        } finally {
            writing.set(false);
        }

        assertThat(devices(table.list(Query.all())))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, written.join())
                        .mapToObj(i -> "d" + i)
                        .toList());
        guest.close();
        assertThat(migration.status().instances()).hasSize(1);
    }

    @Test
    void followsAFixedRouteAndChangesNothingOfTheApplications() {
        legacy.session().execute("CREATE TABLE position" + COLUMNS);
        assertThat(guest.execute("SELECT * FROM position")).isEmpty();
        RoutedTable table = application.open(spec().account(key -> key.getString("device"))
                .route(Route.of(Phase.TARGET, Route.BEGINNING))
                .build());
        String records = records();

        guest.execute("INSERT INTO position" + INSERT, "late", START);

        assertThat(devices(table.list(Query.all()))).containsExactly("late");
        assertThat(devices(guest.execute("SELECT * FROM position WHERE device = 'late'")
                        .all()))
                .containsExactly("late");
        assertThat(legacy.session().execute("SELECT * FROM position")).isEmpty();
        assertThatThrownBy(() -> guest.execute("SELECT * FROM position WHERE token(device) > 0"))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("token");
        assertThat(application.migration("position").status().instances()).hasSize(2);
        assertThat(records()).isEqualTo(records);
    }

    @Test
    void refusesAWriteToAPeriodTableThatHasBeenLeft() {
        legacy.session().execute("CREATE TABLE position_2024_01" + COLUMNS);
        application.open(spec().legacy(Layout.of(Split.MONTH))
                .target(Layout.PLAIN)
                .route(Route.of(Phase.TARGET, Route.BEGINNING))
                .build());

        assertThatThrownBy(() -> guest.execute(
                        "INSERT INTO position_2024_01" + INSERT, "d", Instant.parse("2024-01-02T00:00:00Z")))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("Table position:");
        assertThat(legacy.session().execute("SELECT * FROM position_2024_01")).isEmpty();
    }

    @Test
    void leavesOtherTablesAsTheDriverHasThem() {
        assertThatThrownBy(() -> guest.execute("SELECT * FROM hits"))
                .isInstanceOf(InvalidQueryException.class)
                .hasMessageContaining("hits");
        guest.execute("CREATE TABLE hits (page text PRIMARY KEY, n counter)");
        guest.execute("UPDATE hits SET n = n + 2 WHERE page = 'a'");

        assertThat(guest.execute("SELECT n FROM hits").one().getLong(0)).isEqualTo(2);
        assertThat(guest.execute("SELECT key FROM system.local")).hasSize(1);
    }

    private static TableSpec.Builder spec() {
        return TableSpec.builder("position")
                .time("at")
                .target(Layout.PLAIN.withBuckets(2))
                .compressed("body");
    }

    private String records() {
        return legacy.session()
                .execute("SELECT name, version FROM dateline_routes WHERE name IN ('position', 'position/definition')")
                .map(Row::getFormattedContents)
                .all()
                .toString();
    }

    private static List<String> devices(List<Row> rows) {
        return rows.stream().map(row -> row.getString("device")).toList();
    }
}
