package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.http.MediaType;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

@SpringBootTest(
        properties = {
            "spring.cassandra.config=classpath:demo-driver.conf",
            "dateline.target.config=classpath:demo-driver.conf",
            "dateline.tables.position.route.phase=TARGET",
            "dateline.tables.position.route.cutover=2024-02-01"
        })
@AutoConfigureMockMvc(addFilters = false)
@DirtiesContext
class RestApiTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String VAN = "/accounts/acme/vehicles/van";

    @Autowired
    MockMvcTester http;

    @TestBean
    Clock calendar;

    static Clock calendar() {
        return Clock.fixed(Instant.parse("2024-02-10T00:00:00Z"), ZoneOffset.UTC);
    }

    @BeforeAll
    static void createTheLegacyTable() {
        Fleet.createLegacyTable(cassandra.legacy());
    }

    @DynamicPropertySource
    static void stores(DynamicPropertyRegistry properties) {
        properties.add("spring.cassandra.contact-points", SharedNodes.legacy()::hostAndPort);
        properties.add("spring.cassandra.local-datacenter", SharedNodes.legacy()::datacenter);
        properties.add(
                "spring.cassandra.keyspace-name", () -> cassandra.legacy().name());
        properties.add("dateline.target.contact-points", SharedNodes.target()::hostAndPort);
        properties.add("dateline.target.local-datacenter", SharedNodes.target()::datacenter);
        properties.add("dateline.target.keyspace-name", () -> cassandra.target().name());
    }

    @Test
    void readsOneTrackFromBothStores() {
        report("2024-01-31T23:59:59.999Z", 10);
        report("2024-02-01", 20);
        report("2024-02-01T07:00+01:00", 25);
        report("2024-02-02", 99);
        String days = "?from=2024-01-31&to=2024-02-02";

        String ofTheVan = " WHERE account = 'acme' AND vehicle = 'van' ALLOW FILTERING";
        assertThat(cassandra.legacy().session().execute("SELECT * FROM position" + ofTheVan))
                .hasSize(1);
        assertThat(cassandra.target().session().execute("SELECT * FROM position_2024_02" + ofTheVan))
                .hasSize(3);
        assertThat(get("/positions" + days)).bodyJson().isLenientlyEqualTo("""
                [{speed: 25, recordedAt: "2024-02-01T06:00:00Z", telemetry: {sensors: {rpm: 900}}},
                 {speed: 20}, {speed: 10, telemetry: {firmware: "1"}}]""");
        assertThat(get("/positions" + days + "&limit=2"))
                .bodyJson()
                .extractingPath("[*].speed")
                .asArray()
                .containsExactly(25, 20);
        assertThat(get("/positions/latest")).bodyJson().isLenientlyEqualTo("{speed: 99}");
        assertThat(get("/days" + days)).bodyJson().isStrictlyEqualTo("""
                [{date: "2024-01-31", positions: 1, averageSpeed: 10, topSpeed: 10},
                 {date: "2024-02-01", positions: 2, averageSpeed: 22.5, topSpeed: 25}]""");
        assertThat(get("/positions/plan" + days)).bodyText().contains("legacy", "position_2024_02");
    }

    @Test
    void theViewGivesTheFastestOfBothStores() {
        String car = "/accounts/acme/vehicles/car";
        report(car, "2024-01-30", 50);
        report(car, "2024-01-31", 10);
        report(car, "2024-02-01", 70);
        report(car, "2024-02-02", 30);

        assertThat(http.get().uri(car + "/positions/fastest?limit=3"))
                .bodyJson()
                .isLenientlyEqualTo("""
                [{speed: 70, recordedAt: "2024-02-01T00:00:00Z", latitude: 52.5}, {speed: 50}, {speed: 30}]""");
        assertThat(http.get().uri(car + "/positions/fastest"))
                .bodyJson()
                .extractingPath("[*].speed")
                .asArray()
                .containsExactly(70, 50, 30, 10);
    }

    @Test
    void theIndexFindsWhatTheTemplateWroteToEitherStore() {
        String bus = "/accounts/acme/vehicles/bus";
        String taxi = "/accounts/other/vehicles/taxi";
        report(bus, "2024-01-31", 1);
        report(bus, "2024-02-01", 2);
        report(taxi, "2024-02-02", 3);

        assertThat(assign(bus, "2024-01-31", "ada")).hasStatus(204);
        assertThat(assign(bus, "2024-02-01", "ada")).hasStatus(204);
        assertThat(assign(bus, "2024-02-01", "bo")).hasStatus(204);
        assertThat(assign(taxi, "2024-02-02T00:00:00Z", "ada")).hasStatus(204);
        assertThat(assign(taxi, "2024-02-03", "ada")).hasStatus(404);
        assertRefused(assign(taxi, "2024-02-02", " "), "'name' must have");

        assertThat(http.get().uri("/drivers/ada/positions")).bodyJson().isLenientlyEqualTo("""
                [{vehicle: "taxi", speed: 3, driver: "ada", telemetry: {firmware: "1"}}, {vehicle: "bus", speed: 1}]""");
    }

    @Test
    void storesAReportFromBeyondTheLastTable() {
        String positions = "/accounts/acme/vehicles/stray/positions";
        assertThat(http.post()
                        .uri(positions)
                        .contentType(MediaType.APPLICATION_JSON)
                        .content("""
                        {"latitude": 1, "longitude": 1, "speed": 7, "recordedAt": "2025-01-01"}"""))
                .hasStatus(201);

        assertThat(http.get().uri(positions + "/latest")).bodyJson().isLenientlyEqualTo("{speed: 7}");
    }

    @Test
    void anUnknownVehicleHasNoLatestPosition() {
        assertThat(http.get().uri("/accounts/acme/vehicles/none/positions/latest"))
                .hasStatus(404);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /positions?to=2024-02-01                             | 'from' is not present
            /positions?from=01/02/2024&to=2024-02-01             | 'from' must be a date or a time
            /days?from=2024-02-01&to=2024-02-30                  | 'to' must be a date or a time
            /positions/plan?from=2024-02-02&to=2024-02-01        | 'from' must be before 'to'
            /positions?from=2024-02-01&to=2024-02-02&limit=10001 | 'limit' must be from 1 to 10000
            /positions?from=2024-02-01&to=2024-02-02&limit=ten   | 'limit'
            """)
    void refusesABadQuery(String request, String problem) {
        assertRefused(get(request), problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            latitude=1                                                              | not a JSON object
            {"latitude": 1, "speed": 1}                                             | 'longitude' is missing
            {"latitude": "north", "longitude": 1, "speed": 1}                       | 'latitude' is missing or of the wrong type
            {"latitude": 91, "longitude": 1, "speed": 1}                            | 'latitude' must be from -90 to 90
            {"latitude": 1, "longitude": 1, "speed": -1}                            | 'speed' cannot be negative
            {"latitude": 1, "longitude": 1, "speed": 1, "recordedAt": "9999-01-01"} | in the future
            """)
    void refusesABadReport(String body, String problem) {
        assertRefused(post(VAN, body), problem);
    }

    private static void assertRefused(MvcTestResult result, String problem) {
        assertThat(result)
                .hasStatus(400)
                .bodyJson()
                .extractingPath("detail")
                .asString()
                .contains(problem);
    }

    private MvcTestResult assign(String vehicle, String time, String driver) {
        return http.put()
                .uri(vehicle + "/positions/" + time + "/driver")
                .param("name", driver)
                .exchange();
    }

    private void report(String time, int speed) {
        report(VAN, time, speed);
    }

    private void report(String vehicle, String time, int speed) {
        String body = """
                {"recordedAt": "%s", "latitude": 52.5, "longitude": 13.4, "speed": %d,
                 "telemetry": {"firmware": "1", "sensors": {"rpm": 900}}}""";
        assertThat(post(vehicle, body.formatted(time, speed))).hasStatus(201);
    }

    private MvcTestResult get(String path) {
        return http.get().uri(VAN + path).exchange();
    }

    private MvcTestResult post(String vehicle, String body) {
        return http.post()
                .uri(vehicle + "/positions")
                .contentType(MediaType.APPLICATION_JSON)
                .content(body)
                .exchange();
    }
}
