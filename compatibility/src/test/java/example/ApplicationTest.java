package example;

import org.springframework.boot.WebApplicationType;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Condition;
import io.dateline.Query;
import io.dateline.rollup.Rollup;
import io.dateline.rollup.Series;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.mapping.BasicMapId;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Window;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.springframework.aot.AotDetector;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.SpringProperties;
import org.springframework.context.annotation.AnnotationConfigUtils;

class ApplicationTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @BeforeAll
    static void createTables() {
        assertThat(SpringBootVersion.getVersion()).startsWith(System.getProperty("expected.boot"));
        System.setProperty("datastax-java-driver.advanced.netty.io-group.shutdown.quiet-period", "0");
        System.setProperty("datastax-java-driver.advanced.netty.admin-group.shutdown.quiet-period", "0");
        System.setProperty("datastax-java-driver.advanced.session-leak.threshold", "0");
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE reading (city text, day date, degrees int, tags set<text>, source text, "
                + "PRIMARY KEY (city, day))");
        legacy.execute("CREATE TABLE station (name text PRIMARY KEY)");
        legacy.execute(Rollup.ddl("visits"));
    }

    @ParameterizedTest(name = "ahead of time: {0}")
    @ValueSource(booleans = {false, true})
    void routes(boolean aheadOfTime) {
        try (ConfigurableApplicationContext context = start(aheadOfTime, "--management.endpoint.dateline.access=unrestricted")) {
            assertThat(context.containsBean(AnnotationConfigUtils.CONFIGURATION_ANNOTATION_PROCESSOR_BEAN_NAME))
                    .as("configuration classes are parsed at run time")
                    .isEqualTo(!aheadOfTime);
            Readings readings = context.getBean(Readings.class);
            List<Reading> oslo = List.of(reading("Oslo", 14, 1), reading("Oslo", 15, 2), reading("Oslo", 32, 4));
            readings.saveAll(oslo);
            readings.save(reading("New York", 32, 9));

            assertThat(degrees(cassandra.legacy(), "reading")).containsExactlyInAnyOrder(1, 9);
            assertThat(degrees(cassandra.target(), "reading_2024_01")).containsExactly(2);
            assertThat(degrees(cassandra.target(), "reading_2024_02")).containsExactly(4);

            assertThat(readings.findByCity("Oslo")).isEqualTo(oslo);
            assertThat(readings.findAll()).hasSize(4);
            assertThat(readings.findById(BasicMapId.id("city", "Oslo").with("day", day(15)))).contains(oslo.get(1));
            Slice<Reading> slice = readings.findByCity("Oslo", PageRequest.ofSize(2));
            assertThat(readings.findByCity("Oslo", slice.nextPageable())).containsExactly(oslo.get(2));
            Window<Reading> window = readings.findByCity("Oslo", ScrollPosition.offset(), Limit.of(1));
            assertThat(readings.findByCity("Oslo", window.positionAt(0), Limit.of(1))).containsExactly(oslo.get(1));
            assertThat(readings.findTop1ByCityOrderByDayDesc("Oslo", Readings.Dated.class))
                    .containsExactly(new Readings.Dated(day(32), 4));
            assertThat(readings.findTop1ByCityOrderByDayDesc("Oslo", Readings.Degrees.class))
                    .extracting(Readings.Degrees::getDegrees)
                    .containsExactly(4);
            assertThat(readings.countByCity("Oslo", QueryOptions.empty()).join()).isEqualTo(3);
            assertThat(readings.average(" Oslo ", day(15))).isEqualTo(3.0);
            assertThat(readings.findAsync(Query.where(Condition.eq("city", "Oslo"))).join()).isEqualTo(oslo);
            assertThat(readings.describe()).isEqualTo("daily readings");

            Reading bergen = new Reading("Bergen", day(33), 6, Set.of("wet"), null);
            context.getBean(CassandraTemplate.class).insert(bergen);
            readings.note("Bergen", day(34), 7);
            assertThat(degrees(cassandra.legacy(), "reading")).containsExactlyInAnyOrder(1, 9);
            assertThat(degrees(cassandra.target(), "reading_2024_02")).containsExactlyInAnyOrder(4, 6, 7);
            assertThat(readings.findByCity("Bergen")).hasSize(2).startsWith(bergen);
            for (Reading stored : List.of(bergen, oslo.get(0))) {
                assertThat(context.getBean(CassandraTemplate.class).select("SELECT * FROM reading WHERE city = '" + stored.city() + "'", Reading.class))
                        .contains(stored);
            }
            readings.deleteByCity("Bergen");

            Stations stations = context.getBean(Stations.class);
            stations.save(new Station("Blindern"));
            assertThat(stations.findByName("Blindern")).hasSize(1);

            Rollup visits = context.getBean(Rollup.class);
            visits.track(Series.of("visit"));
            assertThat(visits.flush()).succeedsWithin(Duration.ofSeconds(30));

            if (!isBare(aheadOfTime)) {
                new Actuator(context).check();
            }

            readings.deleteByCity("Oslo");
            assertThat(readings.count()).isEqualTo(1);
            readings.deleteAll();
        }
    }

    /** Spring Boot 3.3 has no setting for an endpoint's access, so there the starter must refuse by itself. */
    @Test
    @EnabledIfSystemProperty(named = "expected.boot", matches = "3\\.3")
    void theEndpointIsReadOnlyByDefault() {
        try (ConfigurableApplicationContext context = start(false)) {
            new Actuator(context).checkReadOnly();
        }
    }

    /** Whether this run was built with no web server, Actuator or Micrometer. */
    private static boolean isBare(boolean aheadOfTime) {
        return aheadOfTime && Boolean.getBoolean("bare.ahead.of.time");
    }

    private static ConfigurableApplicationContext start(boolean aheadOfTime, String... more) {
        SpringApplication application = new SpringApplication(Application.class);
        application.setWebApplicationType(isBare(aheadOfTime) ? WebApplicationType.NONE : WebApplicationType.SERVLET);
        application.setMainApplicationClass(Application.class);
        SpringProperties.setProperty(AotDetector.AOT_ENABLED, String.valueOf(aheadOfTime));
        return application.run(Stream.of(
                        connection("spring.cassandra", cassandra.legacy()), connection("dateline.target", cassandra.target()), Stream.of(more))
                .flatMap(arguments -> arguments)
                .toArray(String[]::new));
    }

    private static Stream<String> connection(String prefix, TestKeyspace keyspace) {
        return Stream.of(
                        "contact-points=" + keyspace.node().hostAndPort(),
                        "local-datacenter=" + keyspace.node().datacenter(),
                        "keyspace-name=" + keyspace.name(),
                        "request.timeout=30s",
                        "connection.init-query-timeout=30s")
                .map(property -> "--" + prefix + "." + property);
    }

    private static Reading reading(String city, int day, int degrees) {
        return new Reading(city, day(day), degrees, Set.of("dry"), new Reading.Source(URI.create("urn:a"), Instant.EPOCH));
    }

    private static LocalDate day(int ofYear) {
        return LocalDate.ofYearDay(2024, ofYear);
    }

    private static List<Integer> degrees(TestKeyspace store, String table) {
        return store.session().execute("SELECT degrees FROM " + table).map(row -> row.getInt(0)).all();
    }
}
