package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.internal.core.session.SessionWrapper;
import io.dateline.Dateline;
import io.dateline.Dialect;
import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.ScratchName;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.StrictStore;
import java.time.Period;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Preflight's trial of statements on the target. */
@Tag("slow")
class TargetTrialTest {

    private static final String EVERY_TYPE = """
            CREATE TABLE item (owner text, spot frozen<place>, at timeuuid, "Seq" tinyint, label text STATIC,
                marks set<int> STATIC, a ascii, b bigint, c blob, d boolean, e date, f decimal, g double, h duration, i float,
                j inet, k smallint, l time, m timestamp, n uuid, o varint, p list<int>, q map<text, frozen<trip>>, r place,
                s tuple<int, frozen<place>>, t vector<float, 3>, u vector<text, 2>, v frozen<set<date>>,
                PRIMARY KEY ((owner, spot), at, "Seq")) WITH CLUSTERING ORDER BY (at DESC, "Seq" ASC)""";

    private static final String BY_SPEED = "CREATE MATERIALIZED VIEW by_speed AS SELECT * FROM position "
            + "WHERE account IS NOT NULL AND at IS NOT NULL AND speed IS NOT NULL PRIMARY KEY (speed, at, account)";

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    /** A store that does something else with some statements than it is believed to. */
    private static final class OddStore extends SessionWrapper implements CqlSession {
        private final String text;
        private final UnaryOperator<Statement<?>> instead;

        OddStore(CqlSession real, String text, UnaryOperator<Statement<?>> instead) {
            super(real);
            this.text = text;
            this.instead = instead;
        }

        static CqlSession refusing(CqlSession real, String text, String message) {
            return new OddStore(real, text, statement -> {
                throw new InvalidQueryException(null, message);
            });
        }

        @Override
        public CompletionStage<AsyncResultSet> executeAsync(Statement<?> statement) {
            String cql = statement instanceof BoundStatement bound
                    ? bound.getPreparedStatement().getQuery()
                    : statement instanceof SimpleStatement simple ? simple.getQuery() : "BATCH";
            return Futures.attempt(() -> ((CqlSession) getDelegate())
                    .executeAsync(cql.matches(text) ? instead.apply(statement) : statement)
                    .toCompletableFuture());
        }
    }

    @Test
    void everyTypeIsTriedAndTheTargetsOwnTypesStayAsTheyWere() {
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        legacy.execute("CREATE TYPE place (city text, zip int)");
        legacy.execute("CREATE TYPE trip (stops list<frozen<place>>)");
        legacy.execute(EVERY_TYPE);
        target.execute("CREATE TYPE place (city text)");

        PreflightReport report = preflight(Store.of(target), TableSpec.builder("item"));

        assertThat(report.problems()).isEmpty();
        assertThat(report.trial().notTried()).isEmpty();
        assertThat(report.trial().accepted())
                .contains(
                        "CREATE TYPE",
                        "ALTER TYPE",
                        "ALTER TABLE",
                        "a write of static columns",
                        "changes to single elements of r",
                        "a read in reverse order",
                        "sync's read of a row's lifetime",
                        "a DELETE of a range of rows",
                        "the catalog's lightweight transactions");
        assertThat(contents(target)).containsExactly("place");
        assertThat(target.execute(
                                "SELECT field_names FROM system_schema.types WHERE keyspace_name = ?",
                                cassandra.target().name())
                        .one()
                        .getList(0, String.class))
                .containsExactly("city");
    }

    @Test
    void indexesAndViewsAreMadeAndReadUnderNamesOfTheirOwn() {
        CqlSession session = cassandra.legacy().session();
        Fleet.create(cassandra.legacy(), 1);
        session.execute("ALTER TABLE position ADD (tags map<int, text>, v vector<float, 2>)");
        session.execute("CREATE INDEX by_tag ON position (ENTRIES(tags))");
        session.execute("CREATE INDEX by_note ON position (note) USING 'sai'");
        session.execute("CREATE INDEX alike ON position (v) USING 'sai'");
        session.execute(BY_SPEED);

        // In one keyspace, legacy's own names are taken.
        PreflightReport report = preflight(Store.of(session), Fleet.spec());

        assertThat(report.problems()).isEmpty();
        assertThat(report.trial().accepted())
                .contains(
                        "a read through the index by_tag",
                        "a read through the index by_note",
                        "a read through the index alike",
                        "a read through the view by_speed");
        assertThat(contents(session)).contains("by_speed").noneMatch(name -> name.contains("scratch"));
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYSPACES", "SCYLLADB"})
    void aStoreThatKeepsToItsDocsRefusesNothingAndSeesNoRowOfLegacys(Dialect dialect) {
        Fleet.create(cassandra.legacy(), 20);
        cassandra.legacy().session().execute("ALTER TABLE position ADD (stops list<text>, tags map<int, text>)");
        CqlSession real = cassandra.target().session();
        StrictStore strict = dialect == Dialect.KEYSPACES ? StrictStore.keyspaces(real) : StrictStore.scylla(real);
        RecordingSession target = RecordingSession.of(strict);

        PreflightReport report = preflight(
                Store.of(target),
                Fleet.spec().target(Layout.of(Split.MONTH).withBuckets(4).withSlot(Layout.Slot.HOUR)));

        assertThat(report.problems()).isEmpty();
        assertThat(report.trial().notTried()).isEmpty();
        assertThat(strict.refusals()).isZero();
        assertThat(target.executed())
                .anyMatch(cql -> cql.matches(
                        "CREATE TABLE .*dateline_scratch_.*\"doc\" blob.*dateline_slot.*dateline_bucket.*"));
        assertThat(target.statements())
                .filteredOn(BoundStatement.class::isInstance)
                .flatMap(statement -> ((BoundStatement) statement).getValues())
                .isNotEmpty()
                .noneMatch(value -> value != null && CqlValues.text(value).contains("secret"));
        assertThat(contents(real)).isEmpty();
    }

    @Test
    void eachRefusalIsAProblemAndShowsBeforeTheRowsHaveBeenRead() {
        Fleet.create(cassandra.legacy(), 200);
        CqlSession target = StrictStore.scylla(cassandra.target().session());
        target = OddStore.refusing(target, ".* IF (NOT EXISTS|version).*(?<!')", "LWT is not supported with tablets");
        target = OddStore.refusing(target, "SELECT .* ORDER BY .*", "No reversed reads.");
        target = OddStore.refusing(target, "CREATE TABLE .* gc_grace_seconds .*", "Unknown property gc_grace_seconds");

        try (Dateline dateline = open(Store.of(target), Fleet.spec())) {
            Job<PreflightReport> job = dateline.sync("position")
                    .with(Fleet.OPTIONS.withRowsPerSecond(1))
                    .preflight(Fleet.EVERYTHING);
            await().atMost(Fleet.WAIT).until(() -> job.status().activity().contains("No reversed reads"));
            job.limitRate(0);
            PreflightReport report = job.await();

            assertThat(report.problems())
                    .satisfiesExactly(
                            problem -> assertThat(problem)
                                    .contains("refused CREATE TABLE: Unknown property", "position.target.options"),
                            problem -> assertThat(problem).contains("a conditional write: LWT", "if the application"),
                            problem -> assertThat(problem).contains("a read in reverse order: No reversed reads. A"),
                            problem -> assertThat(problem)
                                    .contains("catalog's lightweight transactions: LWT", "tablets off"));
            assertThat(report.trial().accepted()).contains("a DELETE of a partition", "ALTER TABLE");
            assertThat(report.rows()).isEqualTo(200);
        }
        assertThat(contents(cassandra.target().session())).isEmpty();
    }

    @Test
    void aStoreThatTakesUnsetForNullIsFoundOut() {
        Fleet.create(cassandra.legacy(), 1);
        CqlSession target = new OddStore(cassandra.target().session(), "INSERT .*", statement -> {
            if (!(statement instanceof BoundStatement given)) {
                return statement;
            }
            BoundStatement bound = given;
            for (int i = 0; i < bound.size(); i++) {
                bound = bound.isSet(i) ? bound : bound.setToNull(i);
            }
            return bound;
        });

        assertThat(preflight(Store.of(target), Fleet.spec()).problems())
                .singleElement()
                .asString()
                .contains("an INSERT with unset values: an unset value cleared its cell");
    }

    @Test
    void withCreationOffOnlyReadsAreTriedOnATableThatExists() {
        Fleet.create(cassandra.legacy(), 1);
        RecordingSession target = RecordingSession.of(cassandra.target().session());
        target.execute(
                "CREATE TABLE position_2024_01 (account int, at timestamp, speed int, note text, doc blob, PRIMARY KEY (account, at))");
        // This makes the control tables, as an operator would.
        open(Store.of(target), Fleet.spec()).close();
        target.clear();

        PreflightReport report = preflight(Store.of(target), Fleet.spec().createTables(false));

        assertThat(report.problems()).isEmpty();
        assertThat(report.trial().notTried()).hasSize(2).allMatch(note -> note.contains("create-tables is off"));
        assertThat(report.trial().accepted()).contains("a read by primary key", "sync's scan of a token range");
        assertThat(target.executed()).allMatch(cql -> cql.startsWith("SELECT"));
    }

    @Test
    void whereNoTableMayBeDroppedNoneIsCreated() {
        Fleet.create(cassandra.legacy(), 1);
        CqlSession target = OddStore.refusing(cassandra.target().session(), "DROP .*", "DROP is not allowed");

        PreflightReport report = preflight(Store.of(target), Fleet.spec().retention(Period.ofYears(1)));

        assertThat(report.problems()).singleElement().asString().contains("DROP TABLE", "remove the retention");
        assertThat(report.trial().notTried()).hasSize(2).allMatch(note -> note.contains("DROP is not allowed"));
        assertThat(contents(target)).isEmpty();
    }

    @Test
    void whatCouldNotBeRemovedIsNamedAndHiddenAndALaterRunRemovesIt() {
        Fleet.create(cassandra.legacy(), 1);
        CqlSession session = cassandra.legacy().session();
        CqlSession keeping = OddStore.refusing(session, "DROP .*_[1-9]\"", "Not now");
        String inUse = new ScratchName(System.currentTimeMillis(), "otherjob", 1).toString();
        String abandoned = new ScratchName(System.currentTimeMillis() - 3_600_000, "otherjob", 1).toString();

        List<String> problems = preflight(Store.of(keeping), Fleet.spec()).problems();
        assertThat(problems).singleElement().asString().contains("could not remove", "Not now");
        try (Dateline dateline = open(Store.of(session), Fleet.spec())) {
            assertThat(dateline.session()
                            .refreshSchema()
                            .getKeyspace(cassandra.legacy().name())
                            .orElseThrow()
                            .getTables())
                    .containsOnlyKeys(CqlIdentifier.fromInternal("position"));
            Stream.of(problems.get(0).replaceFirst(".*may: ", "").split(";")).forEach(dateline.session()::execute);
        }
        session.execute("CREATE TYPE " + abandoned.replaceFirst("1$", "2") + " (n int)");
        session.execute(
                "CREATE TABLE %s (k int PRIMARY KEY, v %s)".formatted(abandoned, abandoned.replaceFirst("1$", "2")));
        session.execute("CREATE TABLE " + inUse + " (k int PRIMARY KEY)");

        assertThat(preflight(Store.of(session), Fleet.spec()).problems()).isEmpty();
        assertThat(contents(session))
                .filteredOn(name -> name.contains("scratch"))
                .containsExactly(inUse);
    }

    @Test
    void twoPreflightsOfAGroupRunAtOnce() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE flag (k boolean PRIMARY KEY)");
        legacy.execute("CREATE TABLE daily (day date, n int, v text, PRIMARY KEY (day, n))");
        Fleet.create(cassandra.legacy(), 1);
        RecordingSession target = RecordingSession.of(cassandra.target().session());

        try (Dateline dateline = open(Store.of(target), Fleet.spec())) {
            dateline.open(TableSpec.builder("flag").build());
            dateline.open(TableSpec.builder("daily")
                    .time("day")
                    .target(Layout.of(Split.YEAR))
                    .build());
            Job<Map<String, PreflightReport>> all = dateline.group().preflight(Scope.all());
            Job<PreflightReport> one = dateline.sync("position").preflight(Fleet.EVERYTHING);

            assertThat(Lists.concat(List.copyOf(all.await().values()), List.of(one.await())))
                    .hasSize(4)
                    .allSatisfy(report -> {
                        assertThat(report.problems()).isEmpty();
                        assertThat(report.trial().accepted()).contains("a DELETE of a row", "ALTER TABLE");
                    });
        }
        assertThat(target.executed())
                .filteredOn(cql -> cql.startsWith("CREATE"))
                .hasSize(4 + 2);
        assertThat(contents(target)).isEmpty();
    }

    @Test
    void aRealNodesPermissionsAndGuardrailsAreNamed() {
        Fleet.create(cassandra.legacy(), 1);
        cassandra.legacy().session().execute(BY_SPEED);
        try (CassandraNode node = CassandraNode.builder()
                        .setting("materialized_views_enabled", false)
                        .setting("authenticator", "PasswordAuthenticator")
                        .setting("authorizer", "CassandraAuthorizer")
                        .setting("permissions_validity", "0ms")
                        .setting("allow_filtering_enabled", false)
                        .setting("alter_table_enabled", false)
                        .setting("minimum_timestamp_fail_threshold", "365d")
                        .jvmOptions("-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4")
                        .start();
                CqlSession admin = logIn(node, "cassandra")) {
            admin.execute(
                    "CREATE KEYSPACE moved WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            admin.execute("CREATE ROLE app WITH LOGIN = true AND PASSWORD = 'app'");
            try (CqlSession app = logIn(node, "app")) {
                Store target = Store.of(app).withKeyspace("moved");

                PreflightReport report = preflight(target, Fleet.spec());
                assertThat(report.problems())
                        .singleElement()
                        .asString()
                        .contains("CREATE TABLE", "app has no CREATE permission", "Grant", "create-tables");
                assertThat(report.trial().notTried()).hasSize(2);

                admin.execute("GRANT CREATE ON KEYSPACE moved TO app");
                assertThat(preflight(
                                        target,
                                        Fleet.spec().statement("fastest", "SELECT * FROM by_speed WHERE speed = ?"))
                                .problems())
                        .satisfiesExactlyInAnyOrder(
                                problem -> assertThat(problem)
                                        .contains("view by_speed", "views are disabled", "These need it: fastest"),
                                problem -> assertThat(problem).contains("an old timestamp", "minimum_timestamp"),
                                problem -> assertThat(problem).contains("lifetime", "Guardrail allow_filtering"),
                                problem -> assertThat(problem).contains("ALTER TABLE", "Guardrail alter_table"));
            }
            assertThat(admin.execute("SELECT * FROM system_schema.tables WHERE keyspace_name = 'moved'"))
                    .isEmpty();
        }
    }

    /** The first role appears a moment after the node. Each role's password is its name. */
    private static CqlSession logIn(CassandraNode node, String role) {
        return await().atMost(Fleet.WAIT)
                .ignoreExceptions()
                .until(
                        () -> node.sessionBuilder()
                                .withAuthCredentials(role, role)
                                .build(),
                        Objects::nonNull);
    }

    private Dateline open(Store target, TableSpec.Builder spec) {
        Dateline dateline = Fleet.dateline(Fleet.PATIENT)
                .legacy(Store.of(cassandra.legacy().session()))
                .target(target)
                .sync(Fleet.OPTIONS)
                .build();
        dateline.open(spec.build());
        return dateline;
    }

    private PreflightReport preflight(Store target, TableSpec.Builder spec) {
        try (Dateline dateline = open(target, spec)) {
            return dateline.sync(spec.build().name()).preflight(Scope.all()).await();
        }
    }

    /** The names of the tables, types and views in a session's keyspace. */
    private static List<String> contents(CqlSession session) {
        KeyspaceMetadata keyspace = session.refreshSchema()
                .getKeyspace(session.getKeyspace().orElseThrow())
                .orElseThrow();
        return Stream.of(keyspace.getTables(), keyspace.getUserDefinedTypes(), keyspace.getViews())
                .flatMap(byName -> byName.keySet().stream())
                .map(CqlIdentifier::asInternal)
                .toList();
    }
}
