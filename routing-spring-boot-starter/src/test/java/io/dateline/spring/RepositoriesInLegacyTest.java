package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Dateline;
import io.dateline.migration.UnroutableStatement;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.DeleteOptions;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.mapping.CassandraType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.AllowFiltering;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;
import org.springframework.data.repository.NoRepositoryBean;

/** In LEGACY, a repository with the annotation against one without it, on a twin table. */
class RepositoriesInLegacyTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String ROW = " WHERE team = ?0 AND id = ?1";
    private static final int TEAMS = 10;

    @Table("player")
    public record Player(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String team,

            @PrimaryKeyColumn(ordinal = 1) int id,
            String email,
            String shirt,
            Set<String> tags) {}

    @Table("tally")
    public record Tally(
            @Id String id,

            @CassandraType(type = CassandraType.Name.COUNTER)
            long hits) {}

    @NoRepositoryBean
    interface Players extends CassandraRepository<Player, MapId> {
        List<Player> findByTeam(String team, QueryOptions options);

        List<Player> findByTeamAndEmail(String team, String email);

        @AllowFiltering
        List<Player> findByEmail(String email);

        @AllowFiltering
        List<Player> findByTagsContaining(String tag);

        List<Player> findByShirt(String shirt);

        CompletableFuture<List<Player>> readByShirt(String shirt);

        List<Player> findByTeamOrShirt(String team, String shirt);

        boolean deleteByTeamAndId(String team, int id, QueryOptions options);

        @Query("SELECT * FROM player WHERE team = ?0")
        List<Map<String, Object>> maps(String team);

        @Query("SELECT * FROM player WHERE team = ?0")
        ResultSet raw(String team);

        @Query("SELECT * FROM player WHERE team = ?0")
        Iterator<Player> iterate(String team);

        @Query("SELECT * FROM player WHERE team = :${test.team} AND id = ?#{[0] - 1}")
        List<Player> evaluated(int next);

        @Query("SELECT JSON email FROM player" + ROW)
        String json(String team, int id);

        @Query("SELECT writetime(shirt) FROM player" + ROW)
        long written(String team, int id);

        @Query("SELECT * FROM player WHERE team = ?0 AND (id) > (?1)")
        List<Player> after(String team, int id);

        @Query("SELECT * FROM player WHERE token(team) > ?0")
        List<Player> beyond(long token);

        @Query("SELECT title FROM player WHERE team = ?0")
        List<String> titles(String team);

        @Query("SELECT hits FROM tally WHERE id = ?0")
        List<Long> hits(String id);

        @Query("INSERT INTO player (team, id, shirt) VALUES (?0, ?1, 'x') USING TIMESTAMP ?2")
        void add(String team, int id, long timestamp);

        @Query("UPDATE player SET shirt = ?3" + ROW + " IF shirt = ?2")
        boolean swap(String team, int id, String expected, String next);

        @Query("UPDATE player SET tags = tags + ?2" + ROW)
        void tag(String team, int id, Set<String> tags);
    }

    @NoRepositoryBean
    interface Tallies extends CassandraRepository<Tally, String> {
        @Query("UPDATE tally SET hits = hits + ?1 WHERE id = ?0")
        void hit(String id, long times);
    }

    interface PlainPlayers extends Players {}

    interface PlainTallies extends Tallies {}

    @DateRouted
    interface RoutedPlayers extends Players {
        List<Player> findByTeamAndShirtNot(String team, String shirt);

        @AllowFiltering
        List<Player> findByTeamStartingWith(String start);
    }

    @DateRouted
    interface RoutedTallies extends Tallies {}

    private static TestKeyspace oracle;
    private static RecordingSession recording;
    private static ConfigurableApplicationContext plainContext;
    private static ConfigurableApplicationContext routedContext;
    private static Players plain;
    private static RoutedPlayers routed;

    @BeforeAll
    static void start() {
        oracle = SharedNodes.legacy().newKeyspace();
        for (CqlSession session : List.of(oracle.session(), cassandra.legacy().session())) {
            session.execute("CREATE TABLE player (team text, id int, email text, shirt text, tags set<text>, "
                    + "venue text STATIC, PRIMARY KEY (team, id))");
            session.execute("CREATE INDEX ON player (email) USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}");
            session.execute("CREATE INDEX ON player (shirt) USING 'sai'");
            session.execute("CREATE TABLE tally (id text PRIMARY KEY, hits counter)");
        }
        recording = RecordingSession.of(cassandra.legacy().session());
        plainContext = new TestApplication(PlainPlayers.class, PlainTallies.class)
                .legacy(oracle)
                .with("test.team=red")
                .start();
        routedContext = new TestApplication(RoutedPlayers.class, RoutedTallies.class)
                .legacy(recording)
                .with("test.team=red")
                .start();
        plain = plainContext.getBean(Players.class);
        routed = routedContext.getBean(RoutedPlayers.class);
        for (Players players : List.of(plain, routed)) {
            players.save(new Player("red", 1, "Ann@Example.org", "one", null));
            players.save(new Player("red", 2, "bob@example.org", "two", Set.of("left")));
            IntStream.range(0, TEAMS).forEach(team -> players.save(new Player("team" + team, 1, null, null, null)));
        }
    }

    @AfterAll
    static void stop() {
        Stream.of(routedContext, plainContext).filter(Objects::nonNull).forEach(ConfigurableApplicationContext::close);
        oracle.close();
    }

    private static DynamicTest same(String name, Function<Players, Object> call) {
        return dynamicTest(name, () -> assertThat(call.apply(routed)).isEqualTo(call.apply(plain)));
    }

    private static DynamicTest failsAlike(String name, Consumer<Players> call) {
        return dynamicTest(name, () -> {
            Throwable expected = catchThrowable(() -> call.accept(plain));
            assertThatThrownBy(() -> call.accept(routed)).hasSameClassAs(expected);
        });
    }

    @TestFactory
    Stream<DynamicTest> methodsAnswerAndFailAsTheyDid() {
        return Stream.of(
                same("an index", players -> players.findByShirt("two")),
                same(
                        "an index, in a future",
                        players -> players.readByShirt("two").join()),
                same("a filter", players -> players.findByTagsContaining("left")),
                same("a map's nulls", players -> players.maps("red")),
                same(
                        "a ResultSet",
                        players -> players.raw("red")
                                .map(Row::getFormattedContents)
                                .all()),
                same("a property and an expression", players -> players.evaluated(3)),
                same("JSON", players -> players.json("red", 1)),
                same("a tuple", players -> players.after("red", 1)),
                same("a token", players -> players.beyond(0)),
                same("another table", players -> players.hits("none")),
                same(
                        "the order of a scan",
                        players -> Stream.generate(players::findAll).limit(20).toList()),
                same("count", Players::count),
                same("writes", RepositoriesInLegacyTest::write),
                failsAlike("Or", players -> players.findByTeamOrShirt("red", "one")),
                failsAlike("an Iterator", players -> players.iterate("red")),
                failsAlike("an unknown column", players -> players.titles("red")));
    }

    private static List<Object> write(Players players) {
        players.add("blue", 1, 1234);
        long written = players.written("blue", 1);
        players.tag("blue", 1, Set.of("a"));
        players.tag("blue", 1, Set.of("b"));
        QueryOptions ifExists = DeleteOptions.builder().withIfExists().build();
        return List.of(
                written,
                players.swap("blue", 1, "y", "z"),
                players.swap("blue", 1, "x", "y"),
                players.findByTeam("blue", QueryOptions.empty()),
                players.deleteByTeamAndId("blue", 2, ifExists),
                players.deleteByTeamAndId(
                        "blue", 1, DeleteOptions.builder().timestamp(1).build()),
                players.findByTeam("blue", QueryOptions.empty()),
                players.deleteByTeamAndId("blue", 1, ifExists));
    }

    @Test
    void aMapIsInColumnOrder() {
        assertThat(List.copyOf(routed.maps("red").get(0).keySet()))
                .isEqualTo(StreamSupport.stream(
                                plain.raw("red").getColumnDefinitions().spliterator(), false)
                        .map(column -> column.getName().asInternal())
                        .toList());
    }

    @Test
    void anIndexComparesInItsOwnWay() {
        assertThat(routed.findByTeamAndEmail("red", "ann@example.org"))
                .extracting(Player::id)
                .containsExactly(1);
        assertThat(routed.findByEmail("ANN@example.org")).extracting(Player::id).containsExactly(1);
    }

    @Test
    void whatCannotBeRoutedIsNamedAtOnceAndDatelinesOwnMethodsAreNot() {
        assertThat(routedContext.getBean(Dateline.class).migration("player").unroutable())
                .extracting(UnroutableStatement::name)
                .filteredOn(name -> name.startsWith("RoutedPlayers."))
                .map(name -> name.substring("RoutedPlayers.".length()))
                .containsExactly("beyond");
        assertThat(routed.findByTeamAndShirtNot("red", "one"))
                .extracting(Player::id)
                .containsExactly(2);
        assertThat(routed.findByTeamStartingWith("team")).hasSize(TEAMS);
    }

    @Test
    void countersCount() {
        Tallies tallies = routedContext.getBean(Tallies.class);
        tallies.hit("page", 2);
        tallies.hit("page", 3);

        assertThat(tallies.findById("page")).contains(new Tally("page", 5));
        tallies.deleteById("page");
        assertThat(tallies.existsById("page")).isFalse();
    }

    @Test
    void theStoreCounts() {
        recording.clear();

        assertThat(routed.count()).isEqualTo(TEAMS + 2);
        assertThat(recording.executed())
                .filteredOn(cql -> cql.contains("player"))
                .singleElement()
                .asString()
                .containsIgnoringCase("count(");
    }

    @Test
    void deleteAllTruncatesAndHoldsNoMove() {
        List<Player> all = routed.findAll();
        recording.clear();
        routed.deleteAll();

        assertThat(recording.executed())
                .filteredOn(cql -> cql.contains("player"))
                .singleElement()
                .asString()
                .startsWith("TRUNCATE");
        assertThat(routed.findAll()).isEmpty();
        assertThat(routedContext.getBean(Dateline.class).migration("player").unroutable())
                .noneMatch(statement -> statement.cql().contains("TRUNCATE"));
        routed.saveAll(all);
    }

    @Test
    void theOptionsGiveThePageSizeAndTheTimeOutOfAWrite() {
        recording.clear();
        assertThat(routed.findByTeam("red", QueryOptions.builder().pageSize(1).build()))
                .hasSize(2);
        assertThat(sent(recording, "SELECT"))
                .hasSizeGreaterThan(1)
                .extracting(Statement::getPageSize)
                .containsOnly(1);

        routed.deleteByTeamAndId(
                "none",
                1,
                QueryOptions.builder().timeout(Duration.ofSeconds(77)).build());
        assertThat(sent(recording, "DELETE")).extracting(Statement::getTimeout).containsExactly(Duration.ofSeconds(77));
    }

    @Test
    void timeOutsBoundACallAndTheServerMayStampWrites() {
        DriverConfigLoader settings = DriverConfigLoader.programmaticBuilder()
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofMillis(1500))
                .withString(DefaultDriverOption.TIMESTAMP_GENERATOR_CLASS, "ServerSideTimestampGenerator")
                .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                .build();
        try (FaultProxy proxy = FaultProxy.to(SharedNodes.legacy());
                CqlSession session = CqlSession.builder()
                        .addContactPoint(proxy.contactPoint())
                        .withLocalDatacenter(proxy.datacenter())
                        .withKeyspace(cassandra.legacy().name())
                        .withConfigLoader(settings)
                        .build()) {
            RecordingSession seen = RecordingSession.of(session);
            try (var context =
                    new TestApplication(RoutedPlayers.class).legacy(seen).start()) {
                Players players = context.getBean(Players.class);
                players.delete(players.save(new Player("late", 1, null, null, null)));
                assertThat(players.findByTeam("late", QueryOptions.empty())).isEmpty();
                for (String verb : List.of("INSERT", "DELETE")) {
                    assertThat(sent(seen, verb)).singleElement().satisfies(write -> {
                        assertThat(write.getQueryTimestamp()).isEqualTo(Statement.NO_DEFAULT_TIMESTAMP);
                        assertThat(((BoundStatement) write)
                                        .getPreparedStatement()
                                        .getQuery())
                                .doesNotContain("TIMESTAMP");
                    });
                }

                proxy.stall();
                QueryOptions brief =
                        QueryOptions.builder().timeout(Duration.ofMillis(300)).build();
                assertThat(untilTimeOut(() -> players.findByTeam("red", brief))).isBetween(250L, 1300L);
                assertThat(untilTimeOut(() -> players.findByTeam("red", QueryOptions.empty())))
                        .isBetween(1400L, 2900L);
                proxy.restore();
            }
        }
    }

    private static long untilTimeOut(Runnable call) {
        long start = System.nanoTime();
        assertThatThrownBy(call::run).isInstanceOf(QueryTimeoutException.class);
        return Duration.ofNanos(System.nanoTime() - start).toMillis();
    }

    /** The statements on the players' table that begin with the verb. */
    private static List<Statement<?>> sent(RecordingSession session, String verb) {
        return session.statements().stream()
                .filter(statement -> {
                    String cql = statement instanceof BoundStatement bound
                            ? bound.getPreparedStatement().getQuery()
                            : statement instanceof SimpleStatement simple ? simple.getQuery() : "";
                    return cql.startsWith(verb) && cql.matches("(?s).*(FROM|INTO) \\S*player.*");
                })
                .toList();
    }
}
