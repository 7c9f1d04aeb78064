package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An application whose table keeps its layout needs Dateline for the migration, and not afterwards. */
@Tag("slow")
class LeavingTest {

    private static final String TABLE = "/actuator/dateline/position";
    private static final String EVERYTHING = "\"percent\": 100, \"cutover\": \"beginning\"";
    private static final List<String> VEHICLES =
            List.of("/accounts/acme/vehicles/van", "/accounts/zenith/vehicles/bus");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void theApplicationGivesTheSameAnswersFromTheTargetWithDatelineRemoved(@TempDir Path directory) throws Exception {
        Fleet.createLegacyTable(cassandra.legacy());
        List<String> answers;
        Map<String, Object> migrating = Fleet.properties(cassandra);
        migrating.put("management.endpoint.dateline.access", "unrestricted");
        try (PlainCopy application = new PlainCopy(directory.resolve("with"), true, configured(migrating))) {
            drive(application, 1, 2, 3);
            List<String> fromLegacy = answers(application);

            assertThat(job(application, "preflight", "{}").get("problems")).isEmpty();
            JsonNode migration = job(application, "migrate", "{" + EVERYTHING + "}");
            assertThat(migration.get("complete").asBoolean())
                    .as("%s", migration)
                    .isTrue();
            application.send("POST", TABLE + "/move", "{\"phase\": \"target\", " + EVERYTHING + "}", 200);
            await().atMost(PATIENCE).until(() -> {
                JsonNode status = json(application.get(TABLE)).get("status");
                return status.get("settled").asBoolean()
                        && !status.get("moving").asBoolean();
            });
            assertThat(answers(application)).isEqualTo(fromLegacy);

            drive(application, 4, 5);
            JsonNode retirement = job(application, "retire", "{}");
            assertThat(retirement.get("retired").asBoolean())
                    .as("%s", retirement)
                    .isTrue();
            application.send("POST", TABLE + "/hand-back", "{}", 200);
            answers = answers(application);
        }
        assertThat(cassandra.legacy().session().execute("SELECT * FROM position"))
                .hasSize(6);
        cassandra.legacy().close();
        CqlSession target = cassandra.target().session();
        target.refreshSchema().getKeyspace(cassandra.target().name()).orElseThrow().getTables().keySet().stream()
                .filter(table -> table.asInternal().startsWith("dateline_"))
                .forEach(table -> target.execute("DROP TABLE " + table));

        Map<String, Object> alone = Fleet.connection("spring.cassandra.", cassandra.target());
        try (PlainCopy application = new PlainCopy(directory.resolve("without"), false, configured(alone))) {
            application.send("GET", TABLE, "", 404);
            assertThat(answers(application)).isEqualTo(answers);

            drive(application, 6);
            assertThat(json(application.get("/drivers/ada/positions"))).hasSize(6);
            assertThat(json(application.get(VEHICLES.get(0) + "/positions/fastest"))
                            .findValuesAsString("speed"))
                    .containsExactly("60", "50", "40", "30", "20", "10");
        }
    }

    /** The copy has none of the sample's resources. */
    private static Map<String, Object> configured(Map<String, Object> properties) {
        Map<String, Object> all = new HashMap<>(properties);
        all.replaceAll((name, value) -> value.toString().replace("classpath:", "file:src/main/resources/"));
        all.put("server.port", 0);
        all.put("logging.level.org.springframework.boot.tomcat.TomcatWebServer", "info");
        return all;
    }

    /** Each vehicle reports on these days, and Ada drives on the odd ones. */
    private static void drive(PlainCopy application, int... days) throws IOException, InterruptedException {
        for (String vehicle : VEHICLES) {
            for (int day : days) {
                String date = "2024-02-0" + day;
                String report = """
                        {"recordedAt": "%s", "latitude": 52.5, "longitude": 13.4, "speed": %d, "telemetry": "day %d"}""";
                application.send("POST", vehicle + "/positions", report.formatted(date, day * 30 % 70, day), 201);
                application.send(
                        "PUT",
                        vehicle + "/positions/" + date + "/driver?name=" + (day % 2 == 1 ? "ada" : "bo"),
                        "",
                        204);
            }
        }
    }

    private static List<String> answers(PlainCopy application) throws IOException, InterruptedException {
        List<String> paths = new ArrayList<>(List.of("/drivers/ada/positions", "/drivers/bo/positions"));
        for (String vehicle : VEHICLES) {
            Stream.of("?from=2024-02-02&to=2024-03-01", "/latest", "/fastest?limit=3")
                    .forEach(request -> paths.add(vehicle + "/positions" + request));
        }
        List<String> answers = new ArrayList<>();
        for (String path : paths) {
            answers.add(application.get(path));
        }
        assertThat(answers).allMatch(answer -> answer.contains("speed"));
        return answers;
    }

    /** Runs a job, and gives its report. */
    private static JsonNode job(PlainCopy application, String kind, String parameters)
            throws IOException, InterruptedException {
        String id = json(application.send("POST", TABLE + "/" + kind, parameters, 200))
                .findValue("id")
                .asString();
        return await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(200))
                .until(() -> json(application.get(TABLE + "/jobs?job=" + id)).findValue("report"), Objects::nonNull);
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }
}
