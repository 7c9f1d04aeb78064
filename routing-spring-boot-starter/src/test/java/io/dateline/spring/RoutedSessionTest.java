package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.ReactiveCassandraTemplate;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.query.CassandraPageRequest;
import org.springframework.data.cassandra.core.query.Criteria;
import org.springframework.data.cassandra.core.query.Query;
import org.springframework.data.cassandra.core.query.Update;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.domain.Slice;

/** Templates and raw CQL on tables that have no repository, and whose target has another layout than legacy. */
class RoutedSessionTest {
    private static final Instant JANUARY = Instant.parse("2024-01-05T00:00:00Z");
    private static final Instant FEBRUARY = Instant.parse("2024-02-05T00:00:00Z");

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static TestKeyspace archive;
    private static TestKeyspace newArchive;
    private static ConfigurableApplicationContext context;
    private static EndpointClient client;
    private static CqlSession session;

    @Table("visit")
    public record Visit(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String guest,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            String note,
            Fix.Place place) {}

    @Table("shelf")
    public record Shelf(@Id String id, String label) {}

    interface Shelves extends CassandraRepository<Shelf, String> {
        @org.springframework.data.cassandra.repository.Query("SELECT * FROM shelf WHERE token(id) > ?0 LIMIT 2")
        List<Shelf> findByToken(long token);

        @org.springframework.data.cassandra.repository.Query("TRUNCATE shelf")
        void clear();
    }

    /** Each phase has an account of its own, named after it. */
    @BeforeAll
    static void start() {
        archive = cassandra.legacy().node().newKeyspace();
        newArchive = cassandra.target().node().newKeyspace();
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TYPE place (city text, zip int)");
        legacy.execute(
                "CREATE TABLE visit (guest text, at timestamp, note text, place frozen<place>, PRIMARY KEY (guest, at))");
        legacy.execute("CREATE TABLE shelf (id text PRIMARY KEY, label text)");

        legacy.execute("CREATE TABLE " + archive.name() + ".visit (id int PRIMARY KEY, note text)");
        context = new TestApplication(Shelves.class)
                .connect(
                        "spring.cassandra",
                        cassandra.legacy().node(),
                        cassandra.legacy().name())
                .target(cassandra.target())
                .with(ActuatorTest.Web.class)
                .with(
                        "spring.main.web-application-type=servlet",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=dateline,health",
                        "management.endpoint.health.show-details=always",
                        "management.endpoint.dateline.access=unrestricted",
                        "dateline.control.poll=100ms",
                        "dateline.tables.shelf=",
                        "dateline.tables.Visit.time= AT",
                        "dateline.tables.Visit.account=guest",
                        "dateline.tables.Visit.split=month",
                        "dateline.tables.Visit.buckets=3",
                        "dateline.tables.Visit.compressed=note",
                        "dateline.tables.Visit.ahead=1",
                        "dateline.tables.old.name=visit",
                        "dateline.tables.old.keyspace=" + archive.name(),
                        "dateline.keyspaces." + archive.name() + ".target=" + newArchive.name())
                .start();
        client = new EndpointClient(context);
        session = context.getBean(CqlSession.class);
        Dateline dateline = context.getBean(Dateline.class);
        for (Phase phase : List.of(Phase.READ_TARGET, Phase.TARGET)) {
            Scope guests = Scope.accounts(List.of(phase + "-template", phase + "-batch", phase + "-reactive"))
                    .from(JANUARY.minusSeconds(1));
            dateline.migration("visit").move(Move.to(phase, guests).forced(), Duration.ofSeconds(60));
        }
        dateline.group(archive.name() + ".*")
                .move(Move.to(Phase.TARGET, Scope.all()).forced(), Duration.ofSeconds(60));
    }

    @AfterAll
    static void stop() {
        context.close();
        archive.close();
        newArchive.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_TARGET", "TARGET"})
    void theTemplateWritesReadsAndPages(Phase phase) {
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        String guest = phase + "-template";
        Query all = Query.query(Criteria.where("guest").is(guest));
        List<Visit> visits = visits(guest);
        visits.forEach(template::insert);

        template.update(all.and(Criteria.where("at").is(FEBRUARY)), Update.update("note", "edited"), Visit.class);
        visits.set(2, new Visit(guest, FEBRUARY, "edited", visits.get(2).place()));

        assertThat(template.select(all, Visit.class)).isEqualTo(visits);
        Slice<Visit> first = template.slice(all.pageRequest(CassandraPageRequest.first(3)), Visit.class);
        assertThat(first.getContent()).isEqualTo(visits.subList(0, 3));
        assertThat(template.slice(all.pageRequest(first.nextPageable()), Visit.class)
                        .getContent())
                .isEqualTo(visits.subList(3, 4));
        assertStored(phase, guest);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_TARGET", "TARGET"})
    void aBatchSpansPeriods(Phase phase) {
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        String guest = phase + "-batch";

        template.batchOps().insert(visits(guest)).execute();

        assertThat(template.select(Query.query(Criteria.where("guest").is(guest)), Visit.class))
                .isEqualTo(visits(guest));
        assertStored(phase, guest);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_TARGET", "TARGET"})
    void theReactiveTemplateIsRouted(Phase phase) {
        ReactiveCassandraTemplate template = context.getBean(ReactiveCassandraTemplate.class);
        String guest = phase + "-reactive";

        visits(guest).forEach(visit -> template.insert(visit).block());

        assertThat(template.select(Query.query(Criteria.where("guest").is(guest)), Visit.class)
                        .collectList()
                        .block())
                .isEqualTo(visits(guest));
        assertStored(phase, guest);
    }

    @Test
    void aNamesakeInAnotherKeyspaceHasItsOwnRoutesAndTarget() {
        String table = archive.name() + ".visit";

        session.execute("INSERT INTO " + table + " (id, note) VALUES (1, 'old')");

        assertThat(session.execute("SELECT note FROM " + table).one().getString(0))
                .isEqualTo("old");
        assertThat(context.getBean("datelineLegacySession", CqlSession.class).execute("SELECT * FROM " + table))
                .isEmpty();
        assertThat(context.getBean("datelineTargetSession", CqlSession.class)
                        .execute("SELECT * FROM " + newArchive.name() + ".visit"))
                .hasSize(1);
        assertThat(client.get("dateline").all("tables[*].table")).containsExactlyInAnyOrder("visit", "shelf", table);
        assertThat(client.get("dateline/" + table).all("status.routes[*].timeline[*].phase"))
                .containsOnly("TARGET");
        assertThat(client.get("dateline/" + archive.name() + ".*").all("tables"))
                .hasSize(1);
        client.get("dateline/all").isRefusal(400, "keyspace.*");
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        assertThat(meters.find("dateline.mirror.pending").tag("table", table).gauge())
                .isNotNull();
        assertThat(meters.find("dateline.requests").tag("table", table).timers())
                .isNotEmpty();
    }

    @Test
    void theUnroutedSessionsAreNeitherInjectedNorWatched() {
        assertThat(context.getBean("datelineLegacySession")).isNotSameAs(session);
        assertThat(context.getBean("datelineTargetSession")).isNotSameAs(session);

        assertThat(context.getBean(CqlSession.class)).isSameAs(session);
        assertThat(session.refreshSchema()
                        .getKeyspace(cassandra.legacy().name())
                        .orElseThrow()
                        .getTable("dateline_routes"))
                .isEmpty();
        assertThat(client.get("health").<Map<String, ?>>at("components.cassandra"))
                .containsOnlyKeys("status", "details");
    }

    @Test
    void whatCannotBeRoutedIsListedHoldsMovesAndCanBeDismissed() {
        String list = "dateline/shelf/unroutable";
        assertThat(client.get(list).all("unroutable[*].name")).containsExactly("Shelves.clear", "Shelves.findByToken");
        assertThat(client.get("dateline/shelf/migrate?percent=100").text("plan.hold.gate"))
                .isEqualTo("UNROUTABLE");

        assertThat(context.getBean(Shelves.class).findByToken(0)).isEmpty();
        session.execute("TRUNCATE TABLE shelf");
        await().until(() -> client.get(list).all("unroutable[*].cql").contains("TRUNCATE TABLE shelf"));
        // The method that has run is not listed a second time.
        assertThat(client.get(list).all("unroutable[*].name")).hasSize(3);

        assertThat(client.post("dateline/shelf/dismiss-unroutable", "{}").text("dismissed"))
                .isEqualTo("2");
        assertThat(client.get(list).all("unroutable[*].name")).containsExactly("Shelves.clear", "Shelves.findByToken");
    }

    private static List<Visit> visits(String guest) {
        return Stream.of(JANUARY, JANUARY.plusSeconds(1), FEBRUARY, FEBRUARY.plusSeconds(1))
                .map(at -> new Visit(guest, at, "at " + at, new Fix.Place("Oslo", 1)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static void assertStored(Phase phase, String guest) {
        String where = " WHERE guest = '" + guest + "' ALLOW FILTERING";
        assertThat(cassandra.legacy().session().execute("SELECT * FROM visit" + where))
                .hasSize(phase == Phase.TARGET ? 0 : 4);
        for (String month : List.of("visit_2024_01", "visit_2024_02")) {
            assertThat(cassandra.target().session().execute("SELECT * FROM " + month + where))
                    .hasSize(2);
        }
    }
}
