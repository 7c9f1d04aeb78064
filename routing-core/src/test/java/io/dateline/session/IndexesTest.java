package io.dateline.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.CqlVector;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import io.dateline.testkit.TestKeyspace;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Indexes and views, against a plain twin of each table. */
@Tag("slow")
class IndexesTest {
    private static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    private static final Instant FEBRUARY = Instant.parse("2024-02-01T00:00:00Z");
    private static final Scope ALL = Scope.all().from(JANUARY);
    private static final Layout MONTHS = Layout.of(Split.MONTH).withBuckets(2);

    private static final String TABLE =
            "CREATE TABLE t (k int, at timestamp, seq int, owner text, email text, n int, v vector<float, 2>, doc text, PRIMARY KEY (k, at, seq))";
    private static final String BY_OWNER =
            "CREATE MATERIALIZED VIEW by_owner AS SELECT * FROM t WHERE owner IS NOT NULL AND k IS NOT NULL AND at IS NOT NULL "
                    + "AND seq IS NOT NULL PRIMARY KEY (owner, at, k, seq) WITH CLUSTERING ORDER BY (at DESC, k ASC, seq ASC) AND gc_grace_seconds = 7200";
    private static final String BY_EMAIL =
            "CREATE INDEX by_email ON t (email) USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}";

    private static final String READS = """
            SELECT * FROM t WHERE email = 'ann@example.org' -- in any order
            SELECT k, at FROM t WHERE k = 1 AND email = 'ANN@example.org'
            SELECT k, at FROM t WHERE k = 1 AND at > '2024-01-20Z' AND email = 'ANN@example.org' LIMIT 3
            SELECT count(*), sum(n) FROM t WHERE email = 'bob@example.org' AND n > 3 ALLOW FILTERING
            SELECT k, at FROM t WHERE seq = 1 -- in any order
            SELECT at, seq FROM t WHERE k = 2 AND seq = 1
            SELECT k FROM t WHERE n = 3
            SELECT k FROM t WHERE k = 1 AND email = 'ann@example.org' ORDER BY at DESC
            SELECT * FROM by_owner WHERE owner = 'o1'
            SELECT at, k, doc FROM by_owner WHERE owner IN ('o0', 'o2') AND at < '2024-02-20Z' LIMIT 7
            SELECT at, k FROM by_owner WHERE owner = 'o1' ORDER BY at ASC
            SELECT owner, count(*) FROM by_owner GROUP BY owner -- in any order
            SELECT owner, at, k FROM by_owner -- in any order
            SELECT n FROM by_owner WHERE owner = 'o1' AND at = '2024-01-01Z' AND k = 1 AND seq = 1
            SELECT k, n FROM t ORDER BY v ANN OF [1, 0.3] LIMIT 5
            SELECT n, similarity_cosine(v, [0.2, 1]) AS score FROM t WHERE k = 2 ORDER BY v ANN OF [0.2, 1] LIMIT 3
            SELECT n FROM t WHERE email = 'ann@example.org' ORDER BY v ANN OF [1, 1] LIMIT 4
            SELECT n FROM t ORDER BY v ANN OF [1, 1]
            UPDATE by_owner SET n = 1 WHERE owner = 'o1' AND at = '2024-01-11Z' AND k = 1 AND seq = 1""";

    @Test
    void readsAgreeWithAPlainTableWhileAccountsAndTimesAreInDifferentStores() {
        try (Twins twins = new Twins()) {
            twins.aside(TABLE, BY_OWNER, BY_EMAIL, "CREATE INDEX ON t (seq)", "CREATE INDEX ON t (v) USING 'sai'");
            fill(twins);
            twins.open(spec(MONTHS).compressed("doc"));
            twins.compareEach(READS);

            twins.migrate("t", Scope.accounts("1, 2").from(FEBRUARY));
            twins.compareEach(READS);

            twins.force("t", Phase.TARGET, Scope.accounts("1").from(FEBRUARY));
            twins.compareEach("""
                    UPDATE t SET owner = 'o2', email = 'Bob@example.org', v = [-1, -1] WHERE k = 1 AND at = '2024-02-10Z' AND seq = 0
                    DELETE FROM t WHERE k = 1 AND at = '2024-02-20Z'
                    INSERT INTO t (k, at, seq, owner, email, n, v) VALUES (1, '2099-01-01Z', 1, 'o1', 'ANN@EXAMPLE.ORG', 99, [1, 0.31])""");
            twins.compareEach(READS);

            RoutedTable table = twins.dateline.tables().get(0);
            Query anns = Query.where(Condition.eq("k", 1), Condition.eq("email", "ann@example.org"))
                    .select("n");
            assertThat(table.list(anns.orderBy(Order.desc("at")).limit(2)))
                    .extracting(row -> row.getInt(0))
                    .containsExactly(99, 22);
            assertThat(table.list(anns.orderBy(Order.desc("at")).perPartitionLimit(2)))
                    .extracting(row -> row.getInt(0))
                    .containsExactly(99, 22);
            Query even =
                    Query.where(Condition.eq("k", 2), Condition.eq("seq", 0)).select("n");
            assertThat(table.list(even.orderBy(Order.desc("at")).perPartitionLimit(2)))
                    .extracting(row -> row.getInt(0))
                    .containsExactly(20, 14);
            assertThat(table.list(Query.where(
                            Condition.ge("seq", 0),
                            Condition.eq("seq", 1),
                            Condition.eq("seq", 1),
                            Condition.gt("n", 21),
                            Condition.gt("n", 90))))
                    .hasSize(1);
            assertThat(table.explain(anns)).contains("look-up in index by_email");
            assertThat(table.list(anns.exactly())).isEmpty();
            table.write(Mutation.delete(Condition.eq("k", 1), Condition.eq("email", "ann@example.org")));
            assertThat(table.list(Query.all()
                            .select("n")
                            .nearestTo("v", CqlVector.newInstance(1f, 0.31f))
                            .limit(1)))
                    .extracting(row -> row.getInt(0))
                    .containsExactly(99);
        }
    }

    @Test
    void aPlainTargetGetsTheSameIndexesAndViewsAndKeepsThemOnceLegacyIsRetired() {
        try (Twins twins = new Twins()) {
            twins.aside(TABLE, BY_OWNER, BY_EMAIL, "CREATE INDEX ON t (seq)", "CREATE INDEX ON t (v) USING 'sai'");
            fill(twins);
            twins.open(spec(Layout.PLAIN));
            twins.migrate("t", Scope.all().from(Route.BEGINNING));
            twins.compareEach(READS);
            for (String definitions : List.of(
                    "SELECT index_name, options['target'], options['case_sensitive'] FROM system_schema.indexes",
                    "SELECT view_name, where_clause, include_all_columns, gc_grace_seconds FROM system_schema.views")) {
                assertThat(listed(twins.target, definitions)).isNotEmpty().isEqualTo(listed(twins.legacy, definitions));
            }

            retire(twins);
            twins.legacy.session().execute("DROP MATERIALIZED VIEW by_owner");
            twins.legacy.session().execute("DROP TABLE t");
            twins.compareEach(READS.replaceFirst("\nUPDATE.*", ""));
        }
    }

    @Test
    void theTargetFollowsIndexesAndViewsThatComeAndGo() {
        try (Twins twins = new Twins()) {
            twins.aside(TABLE);
            fill(twins);
            twins.open(spec(MONTHS));
            twins.migrate("t", ALL);
            twins.target.session().execute("CREATE INDEX operators_own ON t_2024_01 (doc)");

            twins.compareEach(BY_EMAIL + "\n" + BY_OWNER);
            // Until the view is built it is refused, and never read in part.
            assertThat(await().atMost(Duration.ofSeconds(60))
                            .ignoreException(InvalidQueryException.class)
                            .until(
                                    () -> twins.dateline
                                            .session()
                                            .execute("SELECT k FROM by_owner")
                                            .all(),
                                    Objects::nonNull))
                    .hasSize(24);

            twins.force("t", Phase.TARGET, ALL);
            twins.compareEach("""
                    SELECT k, at FROM t WHERE email = 'ann@example.org' -- in any order
                    SELECT * FROM by_owner WHERE owner = 'o1'
                    DROP INDEX by_email
                    SELECT k, at FROM t WHERE email = 'ann@example.org'
                    SELECT k, at FROM t WHERE email = 'ann@example.org' ALLOW FILTERING
                    DROP MATERIALIZED VIEW by_owner
                    SELECT * FROM by_owner WHERE owner = 'o1'""");
            assertThat(listed(twins.target, "SELECT index_name FROM system_schema.indexes"))
                    .singleElement()
                    .asString()
                    .contains("operators_own");
            assertThat(listed(twins.target, "SELECT view_name FROM system_schema.views"))
                    .isEmpty();
        }
    }

    @Test
    void aTargetThatLacksThemHoldsTheMoveAndIsNeverScanned() {
        try (Twins twins = new Twins(SharedNodes.legacy(), StrictStore::keyspaces)) {
            twins.aside(TABLE.replace("v vector<float, 2>", "v int"), BY_OWNER, BY_EMAIL);
            twins.open(spec(Layout.PLAIN).statement("People.findByEmail", "SELECT * FROM t WHERE email = ?"));
            twins.compare("SELECT n FROM by_owner WHERE owner = 'secret'");

            Hold hold = twins.dateline
                    .migration("t")
                    .plan(Move.to(Phase.DUAL_WRITE, ALL).forced())
                    .hold();
            assertThat(hold.gate()).isEqualTo(Hold.Gate.UNSUPPORTED);
            assertThat(hold.reason())
                    .contains(
                            "index by_email",
                            "People.findByEmail",
                            "view by_owner",
                            "SELECT n FROM by_owner WHERE owner = ?",
                            "Amazon Keyspaces")
                    .doesNotContain("secret");
            assertThat(String.join(
                            " ", twins.dateline.sync("t").preflight(ALL).await().problems()))
                    .contains("People.findByEmail", "view by_owner");
        }
        try (Twins twins = new Twins(SharedNodes.legacy(), StrictStore::keyspaces)) {
            twins.aside(TABLE.replace("v vector<float, 2>", "v int"), BY_EMAIL, "CREATE INDEX by_n ON t (n)");
            twins.open(spec(Layout.PLAIN).acknowledge("By_Email").acknowledge("by_n"));
            twins.force("t", Phase.TARGET, Scope.all().from(Route.BEGINNING));
            twins.compareEach("""
                    INSERT INTO t (k, at, seq, n) VALUES (1, 0, 0, 3)
                    SELECT n FROM t WHERE k = 1 AND n = 3 ALLOW FILTERING""");
            for (String where : List.of("n = 3", "k = 1 AND email = 'a'")) {
                assertThatThrownBy(() ->
                                twins.dateline.session().execute("SELECT k FROM t WHERE " + where + " ALLOW FILTERING"))
                        .isInstanceOf(InvalidQueryException.class)
                        .hasMessageContaining("Amazon Keyspaces has no indexes");
            }
        }
    }

    @Test
    void sasiComesAlongWhereItIsSwitchedOn() {
        try (CassandraNode node =
                CassandraNode.builder().setting("sasi_indexes_enabled", true).start()) {
            String index =
                    "CREATE CUSTOM INDEX by_email ON t (email) USING 'org.apache.cassandra.index.sasi.SASIIndex' WITH OPTIONS = {'mode': 'CONTAINS', "
                            + "'analyzer_class': 'org.apache.cassandra.index.sasi.analyzer.NonTokenizingAnalyzer', 'case_sensitive': 'false'}";
            try (Twins twins = new Twins(node, node, session -> session)) {
                twins.aside(TABLE, index);
                fill(twins);
                twins.open(spec(MONTHS));
                twins.migrate("t", Scope.all().from(FEBRUARY));
                twins.compareEach("""
                        SELECT k, at FROM t WHERE email LIKE 'aNN%' -- in any order
                        SELECT k, at FROM t WHERE k = 1 AND email LIKE '%B@ex%'
                        SELECT k, at FROM t WHERE owner LIKE 'o%' ALLOW FILTERING""");
                assertThat(twins.dateline
                                .tables()
                                .get(0)
                                .list(Query.where(Condition.of("email", Condition.Operator.STARTS_WITH, "bob"))))
                        .hasSize(12);
            }
            try (Twins twins = new Twins(node, node, session -> session)) {
                twins.aside(
                        TABLE,
                        index.replace(
                                "NonTokenizingAnalyzer', 'case_sensitive': 'false'",
                                "StandardAnalyzer', 'analyzed': 'true'"));
                twins.open(spec(Layout.PLAIN));
                assertThat(twins.dateline
                                .sync("t")
                                .with(SyncOptions.DEFAULT.withSplits(1))
                                .preflight(Scope.all())
                                .await()
                                .problems())
                        .isEmpty();
            }
            try (Twins twins = new Twins(node, session -> session)) {
                twins.aside(TABLE, index);
                twins.open(spec(Layout.PLAIN));
                assertThatThrownBy(() -> twins.force("t", Phase.DUAL_WRITE, ALL))
                        .isInstanceOf(MoveHeldException.class)
                        .hasMessageContainingAll("by_email", "SASI indexes are disabled");
                assertThat(twins.dateline.tables().get(0).phases()).containsExactly(Phase.LEGACY);
            }
        }
    }

    @Test
    void aFilterIsSentToTheStoreUntilThatFailsToApplyIt() {
        List<String> sent = new CopyOnWriteArrayList<>();
        AtomicBoolean failsLaterPages = new AtomicBoolean();
        try (Twins twins = new Twins(SharedNodes.legacy(), session -> (CqlSession) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {CqlSession.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("executeAsync") && arguments[0] instanceof BoundStatement bound) {
                        String cql = bound.getPreparedStatement().getQuery();
                        sent.add(cql);
                        if (failsLaterPages.get() && cql.contains("FILTERING") && bound.getPagingState() != null) {
                            return CompletableFuture.failedFuture(new DriverTimeoutException("too few rows pass"));
                        }
                    }
                    return method.invoke(session, arguments);
                }))) {
            twins.aside(TABLE);
            fill(twins);
            twins.open(spec(Layout.PLAIN));
            twins.migrate("t", Scope.all().from(Route.BEGINNING));
            RoutedTable table = twins.dateline.tables().get(0);
            Query query = Query.where(Condition.eq("k", 1), Condition.gt("n", 5), Condition.ne("n", 13))
                    .select("n")
                    .pageSize(2);

            sent.clear();
            assertThat(table.list(query)).extracting(row -> row.getInt(0)).containsExactly(7, 10, 16, 19, 22);
            assertThat(sent).anyMatch(cql -> cql.endsWith("\"n\" > ? ALLOW FILTERING"));

            failsLaterPages.set(true);
            assertThat(table.list(query)).extracting(row -> row.getInt(0)).containsExactly(7, 10, 16, 19, 22);
            sent.clear();
            assertThat(table.list(query)).hasSize(5);
            assertThat(sent).isNotEmpty().noneMatch(cql -> cql.contains("FILTERING"));
        }
    }

    @Test
    void onceLegacyIsRetiredNewPeriodsGetThemAndOldOnesAreDroppedWithThem() {
        String reads = """
                SELECT k, at FROM t WHERE email = 'ann@example.org' -- in any order
                SELECT * FROM by_owner WHERE owner = 'o1'""";
        try (Twins twins = new Twins()) {
            twins.aside(TABLE, BY_OWNER, BY_EMAIL);
            fill(twins);
            twins.open(spec(MONTHS));
            twins.migrate("t", Scope.all().from(Route.BEGINNING));
            twins.target.session().execute("CREATE INDEX operators_own ON t_2024_01 (n)");
            retire(twins);
            twins.compareEach(reads);

            twins.dateline.session().execute(BY_OWNER.replace("by_owner", "too_late"));
            assertThatThrownBy(() -> twins.dateline.session().execute("SELECT * FROM too_late"))
                    .hasMessageContaining("has been retired");
            twins.dateline.close();
            assertThat(listed(twins.target, "SELECT index_name FROM system_schema.indexes"))
                    .anyMatch(name -> name.contains("'operators_own'"));

            try (Dateline later = Dateline.builder()
                    .legacy(Store.of(twins.target.session()))
                    .calendar(Clock.fixed(Instant.parse("2024-04-10T00:00:00Z"), ZoneOffset.UTC))
                    .migration(Application.QUICK)
                    .build()) {
                later.open(spec(MONTHS).retention(Period.ofMonths(2)).build());
                later.session()
                        .execute("INSERT INTO t (k, at, seq, owner, email) VALUES (7, '2024-05-02Z', 0, 'o7', 'Cy')");
                assertThat(later.session()
                                .execute("SELECT k FROM by_owner WHERE owner = 'o7'")
                                .map(row -> row.getInt(0)))
                        .containsExactly(7);
                assertThat(later.session()
                                .execute("SELECT k FROM t WHERE email = 'cy'")
                                .map(row -> row.getInt(0)))
                        .containsExactly(7);
                await().atMost(Duration.ofSeconds(60))
                        .untilAsserted(
                                () -> assertThat(listed(twins.target, "SELECT view_name FROM system_schema.views")
                                                .toString())
                                        .contains("by_owner_2024_05")
                                        .doesNotContain("by_owner_2024_01"));
            }
        }
    }

    @Test
    void whatTheTargetHadBeforeIsUsedUnlessItWouldChangeTheAnswer() {
        try (Twins twins = new Twins()) {
            twins.aside(TABLE, BY_OWNER, BY_EMAIL, "CREATE INDEX by_seq ON t (seq)");
            List.of(TABLE, BY_OWNER, "CREATE INDEX rival ON t (email)").forEach(twins.target.session()::execute);
            twins.open(spec(Layout.PLAIN));
            assertThatThrownBy(() -> twins.force("t", Phase.DUAL_WRITE, ALL))
                    .hasMessageContainingAll("by_email", "rival")
                    .message()
                    .doesNotContain("by_owner");
            twins.target.session().execute("DROP INDEX rival");
            twins.force("t", Phase.READ_TARGET, ALL);
            twins.dateline.close();

            // An instance that leaves the view behind takes it from no other, and an index does not stand in the way of
            // a rename.
            twins.aside("DROP INDEX by_seq", "ALTER TABLE t RENAME seq TO pos", "CREATE INDEX by_seq ON t (pos)");
            try (Dateline next = Dateline.builder()
                    .legacy(Store.of(twins.legacy.session()))
                    .target(Store.of(twins.target.session()))
                    .build()) {
                next.open(spec(Layout.PLAIN).acknowledge("by_owner").build());
                assertThat(listed(twins.target, "SELECT view_name FROM system_schema.views"))
                        .hasSize(1);
                assertThat(listed(twins.target, "SELECT options FROM system_schema.indexes"))
                        .hasSize(2)
                        .anyMatch(options -> options.contains("pos"));
            }
        }
    }

    @Test
    void aPeriodOfLegacyThatLacksAnIndexIsFiltered() {
        try (Twins twins = new Twins()) {
            twins.aside(
                    TABLE.replace(" t ", " t_2024_01 "),
                    TABLE.replace(" t ", " t_2024_02 "),
                    "CREATE INDEX ON t_2024_01 (n)",
                    "INSERT INTO t_2024_01 (k, at, seq, n) VALUES (1, '2024-01-02Z', 0, 3)",
                    "INSERT INTO t_2024_02 (k, at, seq, n) VALUES (1, '2024-02-02Z', 0, 3)");
            twins.open(spec(Layout.PLAIN).legacy(Layout.of(Split.MONTH)));
            RoutedTable table = twins.dateline.tables().get(0);
            assertThat(table.list(Query.where(Condition.eq("n", 3)))).hasSize(2);
            assertThat(table.explain(Query.where(Condition.eq("n", 3)))).contains("index t_n_idx");
        }
    }

    private static void retire(Twins twins) {
        assertThat(twins.dateline.sync("t").verify(Scope.all()).await().verdict())
                .isEqualTo(Verdict.CLEAN);
        twins.dateline.migration("t").move(Move.to(Phase.TARGET, Scope.all()), Duration.ofSeconds(60));
        twins.dateline.sync("t").retire().await();
    }

    private static TableSpec.Builder spec(Layout target) {
        return TableSpec.builder("t").time("at").account("k").target(target);
    }

    /** 24 rows of three accounts, from January to March, whose vectors all point different ways. */
    private static void fill(Twins twins) {
        for (int i = 0; i < 24; i++) {
            twins.aside(
                    "INSERT INTO t (k, at, seq, owner, email, n, v, doc) VALUES (%d, %d, %d, 'o%d', '%s@Example.org', %d, [%d, %d], '%s')"
                            .formatted(
                                    i % 3,
                                    JANUARY.plus(Duration.ofDays(i / 3 * 10L)).toEpochMilli(),
                                    i % 2,
                                    i / 2 % 3 == 0 ? 1 : i % 4 == 0 ? 0 : 2,
                                    i % 2 == 0 ? "Ann" : "Bob",
                                    i,
                                    25 - i,
                                    i * i,
                                    "long ".repeat(40)));
        }
    }

    private static List<String> listed(TestKeyspace keyspace, String select) {
        return keyspace.session()
                .execute(select + " WHERE keyspace_name = ?", keyspace.name())
                .map(Row::getFormattedContents)
                .all();
    }
}
