package io.dateline.testkit;

import static com.datastax.oss.driver.api.core.ConsistencyLevel.LOCAL_QUORUM;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyspacesStoreTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    static final String BOTH =
            "CUSTOM_PROPERTIES = {'ttl':{'status':'enabled'},'client_side_timestamps':{'status':'enabled'}}";
    static final String POLL = "SELECT status, custom_properties FROM system_schema_mcs.tables"
            + " WHERE keyspace_name = ? AND table_name = ?";

    final CqlSession real = cassandra.target().session();
    final StrictStore store = StrictStore.keyspaces(real);

    @BeforeAll
    static void createTables() {
        CqlSession real = cassandra.target().session();
        real.execute("CREATE TABLE plain (p int, c int, v text, s int STATIC, \"distinct\" int, PRIMARY KEY (p, c))");
        real.execute("CREATE TABLE wide (p text, c text, v blob, PRIMARY KEY (p, c))");
        StrictStore store = StrictStore.keyspaces(real).tablesActiveOnPoll(1);
        store.execute("CREATE TABLE timed (p int, c int, v text, l list<int>, f frozen<list<int>>, PRIMARY KEY (p, c))"
                + " WITH " + BOTH);
        store.execute(POLL, cassandra.target().name(), "timed");
    }

    @Test
    void isRecognisedAsKeyspacesOnly() {
        assertThat(store.execute(
                                "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = 'system_schema_mcs'")
                        .map(row -> row.getString("keyspace_name")))
                .containsExactly("system_schema_mcs");
        assertThat(store.execute("SELECT table_name FROM system_schema.tables"
                        + " WHERE keyspace_name = 'system' AND table_name = 'scylla_local'"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            select COUNT(*) from plain                                | count()
            SELECT cast(sum(c) AS double) FROM plain WHERE p = 1      | sum()
            SELECT DISTINCT p FROM plain                              | DISTINCT
            SELECT p FROM plain GROUP BY p                            | GROUP BY
            SELECT p FROM plain PER PARTITION LIMIT 1                 | PER PARTITION LIMIT
            SELECT p FROM plain WHERE p = 1 AND (c) > (1)             | tuple
            DELETE FROM plain WHERE p IN (1, 2)                       | IN outside SELECT
            UPDATE plain SET v = 'x' WHERE p = 1 AND c IN (1)         | IN outside SELECT
            SELECT v FROM plain WHERE p IN (1, 2) AND c > 1           | slice queries with IN
            TRUNCATE plain                                            | TRUNCATE
            INSERT INTO plain (p, c) VALUES (1, 1) USING TTL 0        | do not enable ttl
            SELECT TTL(v) FROM plain                                  | do not enable ttl
            DELETE FROM plain USING TIMESTAMP 1 WHERE p = 1           | do not enable client_side_timestamps
            SELECT WRITETIME(v) FROM plain                            | do not enable client_side_timestamps
            SELECT WRITETIME(l) FROM timed                            | non-frozen column l
            SELECT MAXWRITETIME(l) FROM timed                         | MAXWRITETIME
            BEGIN BATCH USING TIMESTAMP 1 DELETE FROM timed WHERE p = 1 AND c = 1 APPLY BATCH | 2 days old
            """)
    void refusesOnEveryPath(String cql, String reason) {
        assertRefused(() -> store.execute(quorum(cql)), reason);
        assertRefused(() -> store.prepare(cql), reason);
        assertRefused(() -> store.execute(real.prepare(quorum(cql)).bind()), reason);
        assertThat(store.executeAsync(quorum(cql)).handle((result, error) -> error))
                .isCompletedWithValueMatching(InvalidQueryException.class::isInstance);
        assertThat(store.refusals()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT distinct, v FROM plain",
                "SELECT v FROM plain WHERE token(p) > 0 AND token(p) <= 10 -- count(*) GROUP BY p\n",
                "SELECT WRITETIME(f), TTL(v) FROM timed WHERE p = 1",
                "INSERT INTO plain (p, c, v) VALUES (1, 1, 'it''s USING TTL 5; p IN (?)');",
                "INSERT INTO plain JSON '{\"p\": 1, \"c\": 2}'",
                "UPDATE timed USING TTL 5 SET l = l + [1, 2] WHERE p = 1 AND c = 1",
                "INSERT INTO plain (p, c) VALUES (1, 3) IF NOT EXISTS"
            })
    void acceptsLookAlikes(String cql) {
        assertThat(store.execute(quorum(cql)).wasApplied()).isTrue();
        assertThat(store.refusals()).isZero();
    }

    @Test
    void refusesSomeDdl() {
        assertRefused(() -> store.execute("CREATE INDEX ON plain (v)"), "CREATE INDEX");
        assertRefused(() -> store.prepare("DROP TABLE plain"), "prepared DDL");
        assertRefused(() -> store.execute("CREATE TABLE " + "t".repeat(49) + " (p int PRIMARY KEY)"), "48 characters");
        assertRefused(
                () -> store.execute("ALTER TABLE timed WITH CUSTOM_PROPERTIES = {'ttl': {'status': 'disabled'}}"),
                "turning ttl off");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE a (p int PRIMARY KEY, m map<int, duration>) | the type duration
            ALTER TABLE plain ADD e vector<float, 2>                 | the type vector
            CREATE TYPE b (n int, d duration)                        | the type duration
            ALTER TYPE b ADD m int                                   | ALTER TYPE
            """)
    void lacksSomeTypes(String cql, String reason) {
        assertRefused(() -> store.execute(cql), reason);
    }

    @Test
    void typesAndColumnsAreUsableOnlyOnceActive() {
        String keyspace = cassandra.target().name();
        String create =
                "CREATE TABLE later (duration int, vector int, u frozen<point>, PRIMARY KEY (duration, vector))";
        String pollType = "SELECT status FROM system_schema_mcs.types WHERE keyspace_name = ? AND type_name = 'point'";
        store.execute("CREATE TYPE point (x int)");
        assertThat(store.execute(pollType, keyspace).one().getString(0)).isEqualTo("CREATING");
        assertRefused(() -> store.execute(create), "point before it is ACTIVE");
        assertThat(store.execute(pollType, keyspace).one().getString(0)).isEqualTo("ACTIVE");
        store.execute(create);
        store.execute(POLL, keyspace, "later");
        store.execute(POLL, keyspace, "later");

        store.execute("ALTER TABLE later ADD n int");
        assertThat(store.execute(POLL, keyspace, "later").one().getString(0)).isEqualTo("UPDATING");
        assertThat(store.execute("SELECT u FROM later")).isEmpty();
        assertRefused(() -> store.execute("SELECT n FROM later"), "Undefined column name n");
        assertRefused(() -> store.execute("ALTER TABLE later ADD m int"), "not ACTIVE");
        store.execute(POLL, keyspace, "later");
        assertThat(store.execute("SELECT n FROM later")).isEmpty();
    }

    @Test
    void takesAPartitionsConditionsFromOneRegion() {
        StrictStore other = StrictStore.keyspaces(real).region("eu-west-1");
        SimpleStatement claim = quorum("INSERT INTO plain (p, c) VALUES (77, 1) IF NOT EXISTS");

        assertThat(store.region("us-east-1").execute(claim).wasApplied()).isTrue();
        assertRefused(() -> other.execute(claim), "two Regions");
        assertThat(other.execute("SELECT data_center FROM system.local").one().getString(0))
                .isEqualTo("eu-west-1");
    }

    @Test
    void limitsTheProductOfInLists() {
        PreparedStatement select = store.prepare("SELECT v FROM plain WHERE p IN ? AND c IN ?");
        assertThat(store.execute(select.bind(range(900, 10), range(0, 10)))).isEmpty();
        assertRefused(() -> store.execute(select.bind(range(900, 10), range(0, 11))), "100 IN combinations: 110");
        assertRefused(
                () -> store.execute(
                        "SELECT v FROM plain WHERE p IN (1, 2) AND c IN :cs",
                        Map.<String, Object>of("cs", range(0, 51))),
                "100 IN combinations: 102");
    }

    @ParameterizedTest
    @EnumSource(DefaultConsistencyLevel.class)
    void limitsConsistency(DefaultConsistencyLevel level) {
        Statement<?> read = quorum("SELECT v FROM plain WHERE p = 0 AND c = 0").setConsistencyLevel(level);
        if (List.of("ONE", "LOCAL_ONE", "LOCAL_QUORUM").contains(level.name())) {
            assertThat(store.execute(read)).isEmpty();
        } else {
            assertRefused(() -> store.execute(read), "reads at consistency " + level);
        }
        if (level != DefaultConsistencyLevel.LOCAL_QUORUM) {
            assertRefused(() -> store.execute(insert(0, 0).setConsistencyLevel(level)), "writes at consistency");
        }
    }

    @Test
    void refusesWritesAtTheDriversDefaultConsistency() {
        assertRefused(() -> store.execute("INSERT INTO plain (p, c) VALUES (0, 0)"), "consistency LOCAL_ONE");
    }

    @Test
    void limitsKeysAndRows() {
        PreparedStatement insert = store.prepare(quorum("INSERT INTO wide (p, c, v) VALUES (?, ?, ?)"));
        store.execute(insert.bind("é".repeat(1022) + "e", "c".repeat(846), ByteBuffer.allocate(1_000_000)));

        assertRefused(() -> store.execute(insert.bind("é".repeat(1023), "c")), "partition key: 2049");
        assertRefused(
                () -> store.execute(quorum("INSERT INTO wide (p, c) VALUES ('p', '" + "c".repeat(847) + "')")),
                "clustering key: 851");
        assertRefused(() -> store.execute(insert.bind("p", "c", ByteBuffer.allocate(1 << 20))), "bytes in a row");
        assertThat(real.execute("SELECT c FROM wide")).hasSize(1);
    }

    @Test
    void limitsBatches() {
        store.execute(batch(BatchType.UNLOGGED, 10, 0, 30));
        store.execute(batch(BatchType.LOGGED, 10, 30, 100));
        assertRefused(() -> store.execute(batch(BatchType.UNLOGGED, 10, 200, 31)), "30 statements");
        assertRefused(() -> store.execute(batch(BatchType.LOGGED, 10, 200, 101)), "100 statements");
        assertRefused(
                () -> store.execute(
                        batch(BatchType.LOGGED, 10, 200, 50).add(quorum("UPDATE plain SET s = 1 WHERE p = 10"))),
                "50 statements");
        assertRefused(
                () -> store.execute(batch(BatchType.LOGGED, 10, 200, 1)
                        .add(quorum("UPDATE plain SET v = 'x' WHERE p = 10 AND c = 200"))),
                "row twice");
        assertRefused(
                () -> store.execute(batch(BatchType.LOGGED, 10, 200, 1).add(quorum("DELETE FROM plain WHERE p = 10"))),
                "range deletes");
        String text = IntStream.range(200, 231)
                .mapToObj(c -> "INSERT INTO plain (p, c) VALUES (10, " + c + ");")
                .collect(Collectors.joining(" ", "BEGIN UNLOGGED BATCH ", " APPLY BATCH"));
        assertRefused(() -> store.execute(quorum(text)), "30 statements");
        assertThat(real.execute("SELECT c FROM plain WHERE p = 10")).hasSize(130);
    }

    @Test
    void limitsRangeDeletes() {
        real.execute(batch(BatchType.UNLOGGED, 20, 0, 1001));
        PreparedStatement delete = store.prepare(quorum("DELETE FROM plain WHERE p = :p AND c >= :c"));

        assertRefused(() -> store.execute(quorum("DELETE FROM plain WHERE p = 20")), "range delete: 1001");
        assertRefused(() -> store.execute(delete.bind(20, 0)), "range delete: 1001");
        store.execute(delete.bind(20, 1));

        assertThat(real.execute("SELECT c FROM plain WHERE p = 20")).hasSize(1);
    }

    @Test
    void keepsTimestampsWithinTheWindow() {
        long now = MILLISECONDS.toMicros(System.currentTimeMillis());
        PreparedStatement insert =
                store.prepare(quorum("INSERT INTO timed (p, c, v) VALUES (30, ?, 'v') USING TIMESTAMP ? AND TTL ?"));

        store.execute(insert.bind(1, now - HOURS.toMicros(47), 0));
        assertRefused(() -> store.execute(insert.bind(1, now - HOURS.toMicros(49), 0)), "2 days old");
        assertRefused(() -> store.execute(insert.bind(1, now + MINUTES.toMicros(6), 0)), "5 minutes ahead");
        assertRefused(
                () -> store.execute(
                        quorum("DELETE FROM timed WHERE p = 30 AND c = 1").setQueryTimestamp(1)),
                "2 days old");

        assertThat(store.execute("SELECT WRITETIME(v) FROM timed WHERE p = 30").map(row -> row.getLong(0)))
                .containsExactly(now - HOURS.toMicros(47));
    }

    @Test
    void letsTheLastArrivalWinWithoutClientTimestamps() {
        store.execute(
                quorum("INSERT INTO plain (p, c, v) VALUES (40, 1, 'first')").setQueryTimestamp(2));
        store.execute(
                quorum("INSERT INTO plain (p, c, v) VALUES (40, 1, 'last')").setQueryTimestamp(1));

        assertThat(store.execute("SELECT v FROM plain WHERE p = 40").map(row -> row.getString(0)))
                .containsExactly("last");
    }

    @Test
    void createsTablesAsynchronouslyForEverySession() {
        store.tablesActiveOnPoll(3);
        String create = "CREATE TABLE IF NOT EXISTS slow (p int, c int, PRIMARY KEY (p, c))"
                + " WITH CLUSTERING ORDER BY (c DESC) AND " + BOTH + " AND comment = 'this AND that';";
        store.execute(create);
        StrictStore other = StrictStore.keyspaces(cassandra.target().node().session());
        PreparedStatement poll = other.prepare(POLL);
        String select = "SELECT p FROM " + cassandra.target() + ".slow";

        for (int i = 0; i < 2; i++) {
            assertThat(status(other.execute(poll.bind(cassandra.target().name(), "slow"))))
                    .isEqualTo("CREATING");
            assertRefused(() -> other.prepare(select), "unconfigured table slow");
        }
        Row active = store.execute(POLL, cassandra.target().name(), "slow").one();
        store.execute(create);

        assertThat(active.getColumnDefinitions()).hasSize(2);
        assertThat(active.getString("status")).isEqualTo("ACTIVE");
        assertThat(active.getObject("custom_properties"))
                .isEqualTo(Map.of(
                        "ttl", Map.of("status", "enabled"), "client_side_timestamps", Map.of("status", "enabled")));
        assertThat(other.execute(select)).isEmpty();
        assertThat(other.execute("SELECT * FROM system_schema_mcs.tables WHERE keyspace_name = '" + cassandra.target()
                                + "' AND table_name = 'slow'")
                        .map(row -> row.getString("comment")))
                .containsExactly("this AND that");
    }

    @Test
    void canLeaveATableCreatingForever() {
        store.tablesNeverActive().execute("CREATE TABLE stuck (p int PRIMARY KEY)");
        for (int i = 0; i < 5; i++) {
            assertThat(status(store.execute(POLL, cassandra.target().name(), "stuck")))
                    .isEqualTo("CREATING");
        }
        store.execute("DROP TABLE stuck");
        assertThat(store.execute(POLL, cassandra.target().name(), "stuck")).isEmpty();
    }

    @Test
    void enablesTtlByAlterTable() {
        real.execute("CREATE TABLE altered (p int PRIMARY KEY, v int)");
        store.execute("ALTER TABLE altered WITH custom_properties = {'ttl': {'status': 'enabled'}}");

        assertThat(store.execute("SELECT TTL(v) FROM altered")).isEmpty();
        assertRefused(() -> store.execute("SELECT WRITETIME(v) FROM altered"), "client_side_timestamps");
    }

    @Test
    void putsAnEmptyPageBeforeEachPage() {
        real.execute(batch(BatchType.UNLOGGED, 50, 0, 5));
        BoundStatement select =
                store.prepare("SELECT c FROM plain WHERE p = ?").bind(50).setPageSize(2);

        List<List<Integer>> pages = new ArrayList<>();
        ByteBuffer state = null;
        do {
            AsyncResultSet page = store.executeAsync(select.setPagingState(state))
                    .toCompletableFuture()
                    .join();
            List<Integer> rows = new ArrayList<>();
            page.currentPage().forEach(row -> rows.add(row.getInt("c")));
            pages.add(rows);
            state = page.getExecutionInfo().getPagingState();
        } while (state != null);

        assertThat(pages).containsExactly(List.of(), List.of(0, 1), List.of(), List.of(2, 3), List.of(), List.of(4));
        assertThat(store.execute(select).map(row -> row.getInt(0)).all())
                .as("the driver's blocking iterator gives up at an empty page that follows rows")
                .containsExactly(0, 1);
        assertThat(store.execute("SELECT c FROM plain WHERE p = 50 AND c = 1").getAvailableWithoutFetching())
                .isEqualTo(1);
        assertThat(store.emptyPages(false).execute(select).getAvailableWithoutFetching())
                .isEqualTo(2);
    }

    @Test
    void throttlesAPartitionByBytes() {
        store.partitionWriteRate(10);
        BoundStatement tenUnits = store.prepare(quorum("INSERT INTO plain (p, c, v) VALUES (?, 1, ?)"))
                .bind(60, "x".repeat(10_000));

        var first = store.executeAsync(tenUnits);
        assertThatThrownBy(() -> store.execute(tenUnits)).isInstanceOf(WriteTimeoutException.class);
        store.execute(tenUnits.setInt(0, 61));

        assertThat(first.toCompletableFuture().join().wasApplied()).isTrue();
        assertThat(store.throttles()).isEqualTo(1);
        await().ignoreException(WriteTimeoutException.class)
                .until(() -> store.execute(tenUnits).wasApplied());
        assertThat(store.refusals()).isZero();
    }

    @Test
    void throttlesOnDemand() {
        store.throttleNext(2);
        assertThatThrownBy(() -> store.execute("SELECT c FROM plain")).isInstanceOf(ReadTimeoutException.class);
        assertThatThrownBy(() -> store.execute(insert(70, 1))).isInstanceOf(WriteTimeoutException.class);
        assertThat(store.execute("SELECT c FROM plain WHERE p = 70")).isEmpty();
    }

    @Test
    void leavesOtherErrorsToCassandra() {
        assertRefused(() -> store.execute("SELECT p FROM missing"), "missing");
        assertRefused(() -> store.execute(quorum("INSERT INTO plain (p, c) VALUES (1)")), "Unmatched");
        assertThat(store.refusals()).isZero();
    }

    private BoundStatement insert(int p, int c) {
        return real.prepare(quorum("INSERT INTO plain (p, c) VALUES (?, ?)")).bind(p, c);
    }

    private BatchStatement batch(BatchType type, int p, int from, int count) {
        var batch = BatchStatement.builder(type).setConsistencyLevel(LOCAL_QUORUM);
        BoundStatement insert = insert(p, 0);
        range(from, count)
                .forEach(c -> batch.addStatement(insert.getPreparedStatement().bind(p, c)));
        return batch.build();
    }

    private static String status(ResultSet poll) {
        return poll.one().getString("status");
    }

    private static SimpleStatement quorum(String cql) {
        return SimpleStatement.newInstance(cql).setConsistencyLevel(LOCAL_QUORUM);
    }

    private static List<Integer> range(int from, int count) {
        return IntStream.range(from, from + count).boxed().toList();
    }

    private static void assertRefused(ThrowingCallable request, String reason) {
        assertThatThrownBy(request).isInstanceOf(InvalidQueryException.class).hasMessageContaining(reason);
    }
}
