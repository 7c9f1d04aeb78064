package io.dateline.sync;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import com.datastax.oss.driver.internal.core.metadata.CloudTopologyMonitor;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No limit is set, and each instance is new, so each kind of request meets the guardrails for itself. */
@Tag("slow")
class SecuredStoresTest {
    private static final List<Integer> ACCOUNTS = IntStream.range(0, 30).boxed().toList();
    private static final String IN_ACCOUNTS =
            ACCOUNTS.stream().map(String::valueOf).collect(joining(", ", " IN (", ")"));

    /** Each account has a row in each of three months, and the first has this many more in January. */
    private static final int CROWD = 400;

    private static final int ROWS = ACCOUNTS.size() * 3 + CROWD;

    private static Secured stores;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        stores = new Secured(directory);
    }

    @AfterAll
    static void stop() {
        stores.close();
    }

    @Test
    void theRoleIsAnOrdinaryOne() {
        for (CqlSession session : List.of(stores.legacy, stores.target)) {
            session.execute("CREATE TABLE guarded (k int, c int, PRIMARY KEY (k, c))");
            assertThatThrownBy(() -> session.execute("SELECT * FROM guarded WHERE k IN ?", ACCOUNTS.subList(0, 21)))
                    .hasMessageContaining("partition_keys_in_select");
            assertThatThrownBy(() ->
                            session.execute("SELECT * FROM guarded WHERE k = 1 AND c IN ?", ACCOUNTS.subList(0, 26)))
                    .hasMessageContaining("in_select_cartesian_product");
            assertThatThrownBy(() -> session.execute("SELECT * FROM system.\"IndexInfo\""))
                    .isInstanceOf(UnauthorizedException.class);
        }
    }

    @Test
    void aTableMigratesAndIsRetired() {
        fill();
        readsEveryAccount();

        withPositions(dateline -> {
            Sync sync = dateline.sync("position").with(Fleet.OPTIONS.withSplits(3));
            assertThat(sync.preflight(Fleet.EVERYTHING).await().problems()).isEmpty();
            MigrateReport report = sync.migrate(Fleet.EVERYTHING).await();
            assertThat(report.stoppedBecause()).isNull();
            assertThat(report.passes())
                    .extracting(pass -> pass.report().verdict())
                    .containsExactly(Verdict.COPIED, Verdict.CLEAN);
        });
        withPositions(dateline -> {
            assertThat(dateline.sync("position")
                            .with(Fleet.OPTIONS.withSplits(3))
                            .verify(Scope.all())
                            .await()
                            .verdict())
                    .isEqualTo(Verdict.CLEAN);
            dateline.migration("position").move(Move.to(Phase.TARGET, Fleet.EVERYTHING), Fleet.WAIT);
            CqlSession session = dateline.session();
            assertThat(session.execute("SELECT account FROM position WHERE note = ?", "month 1")
                            .map(row -> row.getInt(0)))
                    .containsExactlyInAnyOrderElementsOf(ACCOUNTS);
            assertThat(session.execute("SELECT speed FROM position WHERE note = 'crowd'"))
                    .hasSize(CROWD);
            assertThat(session.execute("SELECT speed FROM position WHERE account" + IN_ACCOUNTS))
                    .hasSize(ROWS);
            assertThat(dateline.sync("position").retire().await().problems()).isEmpty();
        });

        stores.legacy.execute("DROP TABLE position");
        readsEveryAccount();
    }

    @Test
    void theSessionDividesAnInThatOnePlainTableRefuses() {
        stores.legacy.execute("CREATE TABLE driver (account int PRIMARY KEY, name text)");
        try (Dateline dateline = instance()) {
            dateline.open(
                    TableSpec.builder("driver").route(Route.of(Phase.TARGET)).build());
            CqlSession session = dateline.session();
            ACCOUNTS.forEach(account -> session.execute("INSERT INTO driver (account, name) VALUES (?, 'n')", account));

            for (int pageSize : List.of(7, 5000)) {
                SimpleStatement select =
                        SimpleStatement.newInstance("SELECT account FROM driver WHERE account" + IN_ACCOUNTS);
                assertThat(session.execute(select.setPageSize(pageSize)).map(row -> row.getInt(0)))
                        .containsExactlyElementsOf(ACCOUNTS);
            }
        }
    }

    @Test
    void aReadOfOnePageIsWholeOnceALimitOnPagesIsKnown() {
        stores.legacy.execute("CREATE TABLE stop (route int, n int, PRIMARY KEY (route, n))");
        int rows = Secured.PAGE_ROWS + 10;
        try (Dateline dateline = instance()) {
            dateline.open(
                    TableSpec.builder("stop").route(Route.of(Phase.TARGET)).build());
            CqlSession session = dateline.session();
            IntStream.range(0, rows)
                    .forEach(n -> session.execute("INSERT INTO stop (route, n) VALUES (?, ?)", n % 2, n));
            assertThat(session.execute("SELECT n FROM stop")).hasSize(rows);

            SimpleStatement latest =
                    SimpleStatement.newInstance("SELECT n FROM stop WHERE route IN (0, 1) ORDER BY n DESC LIMIT 2");
            assertThat(session.execute(latest.setPageSize(Integer.MAX_VALUE)).map(row -> row.getInt(0)))
                    .containsExactly(rows - 1, rows - 2);
            assertThat(session.execute("SELECT n FROM stop LIMIT " + rows).getAvailableWithoutFetching())
                    .isEqualTo(rows);
        }
    }

    @Test
    void syncsOwnSessionHasTheTlsThePasswordAndTheProxy() {
        for (CqlSession session : List.of(stores.legacy, stores.target)) {
            CqlSession bulk = new Connector(Role.TARGET, Store.of(session), null)
                    .connect()
                    .background()
                    .bulkReader()
                    .orElseThrow()
                    .session();

            assertThat(bulk).isNotSameAs(session);
            assertThat(bulk.execute("SELECT key FROM system.local LIMIT 1")).hasSize(1);
            assertThat(((InternalDriverContext) bulk.getContext()).getTopologyMonitor() instanceof CloudTopologyMonitor)
                    .as("finds other nodes through the proxy")
                    .isEqualTo(session.equals(stores.target));
        }
    }

    /** The crowd's rows expire, so sync also reads their keys' lifetimes. */
    private static void fill() {
        stores.legacy.execute(
                "CREATE TABLE position (account int, at timestamp, speed int, note text, doc text, PRIMARY KEY (account, at))");
        stores.legacy.execute("CREATE INDEX ON position (note)");
        PreparedStatement insert = stores.legacy.prepare(
                "INSERT INTO position (" + Fleet.COLUMNS + ") VALUES (?, ?, ?, ?, '{}') USING TTL ?");
        for (int i = 0; i < ROWS; i++) {
            int crowd = i - CROWD;
            stores.legacy.execute(
                    i < CROWD
                            ? insert.bind(0, Fleet.JANUARY.plusSeconds(i), i, "crowd", 86_400)
                            : insert.bind(
                                    crowd / 3,
                                    Fleet.JANUARY.plus(Duration.ofDays(1 + crowd % 3 * 31L)),
                                    i,
                                    "month " + crowd % 3,
                                    0));
        }
    }

    private static void readsEveryAccount() {
        List<Integer> all = IntStream.range(0, ROWS).boxed().toList();
        Query thirty = Query.where(Condition.in("account", ACCOUNTS));
        withPositions(dateline -> assertThat(
                        speeds(table(dateline).list(thirty.orderBy(Order.asc("account"), Order.asc("at"))).stream()))
                .isEqualTo(all));
        withPositions(dateline -> {
            try (Stream<Row> rows = table(dateline).stream(thirty)) {
                assertThat(speeds(rows)).containsExactlyInAnyOrderElementsOf(all);
            }
        });
        withPositions(dateline -> {
            Query manyTimes = Query.where(
                    Condition.eq("account", 0),
                    Condition.in(
                            "at",
                            IntStream.range(0, 200)
                                    .mapToObj(Fleet.JANUARY::plusSeconds)
                                    .toList()));
            assertThat(
                            speeds(table(dateline)
                                    .listAsync(manyTimes.orderBy(Order.desc("at")))
                                    .toCompletableFuture()
                                    .join()
                                    .stream()))
                    .isEqualTo(IntStream.range(0, 200).map(i -> 199 - i).boxed().toList());
        });
    }

    private static List<Integer> speeds(Stream<Row> rows) {
        return rows.map(row -> row.getInt("speed")).toList();
    }

    private static RoutedTable table(Dateline dateline) {
        return dateline.tables().get(0);
    }

    private static void withPositions(Consumer<Dateline> test) {
        try (Dateline dateline = instance()) {
            dateline.open(Fleet.spec().build());
            test.accept(dateline);
        }
    }

    private static Dateline instance() {
        return Fleet.dateline(Fleet.PATIENT)
                .legacy(Store.of(stores.legacy))
                .target(Store.of(stores.target))
                .build();
    }
}
