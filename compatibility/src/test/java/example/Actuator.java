package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.context.ApplicationContext;

/** The endpoint, health and metrics of a running application, over HTTP. */
record Actuator(ApplicationContext context) {
    void check() {
        assertThat(get("dateline"))
                .startsWith("200")
                .contains("\"writable\":true", "\"from\":\"2024-01-15T00:00:00Z\"", "\"accounts\":[\"New York\"]");
        assertThat(get("dateline/reading/explain?cql=select+*+from+reading+where+city+%3D+'Oslo'"))
                .startsWith("200")
                .contains("reading_2024_02");
        assertThat(post("dateline/reading/rollback", "{\"phase\": \"read-target\", \"percent\": 100}"))
                .startsWith("409")
                .contains("\"gate\":\"FIXED\"");
        assertThat(post("dateline/reading/move", "{\"faze\": \"target\"}"))
                .startsWith("400")
                .contains("no parameter 'faze'");
        assertThat(get("dateline/console/")).startsWith("200").contains("<title>Dateline</title>");
        assertThat(get("dateline/console/main.js")).startsWith("200").contains("import ");
        assertThat(get("dateline/console/csrf.txt")).isEqualTo("200 ");
        assertThat(get("health/dateline")).startsWith("200").contains("\"UP\"", "\"target\":{\"need\":\"REQUIRED\"}");
        assertThat(get("metrics/dateline.requests?tag=table:reading&tag=store:both")).startsWith("200");
        assertThat(get("metrics/dateline.journal.entries")).startsWith("200");
    }

    void checkReadOnly() {
        assertThat(get("dateline")).startsWith("200").contains("\"writable\":false");
        assertThat(post("dateline/reading/preflight", "{}")).startsWith("403").contains("dateline.access to unrestricted");
    }

    private String get(String path) {
        return send(request(path));
    }

    private String post(String path, String json) {
        return send(request(path).header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private HttpRequest.Builder request(String path) {
        String port = context.getEnvironment().getProperty("local.server.port");
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path));
    }

    private static String send(HttpRequest.Builder request) {
        HttpResponse<String> response = HttpClient.newHttpClient()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return response.statusCode() + " " + response.body();
    }
}
