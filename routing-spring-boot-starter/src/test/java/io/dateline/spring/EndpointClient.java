package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.springframework.context.ApplicationContext;

/** Calls an application's actuator as an operator named alice would. */
final class EndpointClient {
    static final String USER = "X-User";

    private final HttpClient http = HttpClient.newHttpClient();
    private final String root;

    record Reply(int status, String body) {
        /** A value of a reply that must be a success. */
        @SuppressWarnings("TypeParameterUnusedInFormals") // as JsonPath itself returns it
        <T> T at(String jsonPath) {
            assertThat(status).as(body).isEqualTo(200);
            return JsonPath.read(body, jsonPath);
        }

        List<Object> all(String jsonPath) {
            return at(jsonPath);
        }

        String text(String jsonPath) {
            return String.valueOf(this.<Object>at(jsonPath));
        }

        void isRefusal(int expected, String reason) {
            assertThat(status).as(body).isEqualTo(expected);
            assertThat(JsonPath.<String>read(body, "error")).contains(reason);
        }
    }

    EndpointClient(ApplicationContext application) {
        root = "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + "/actuator/";
    }

    Reply get(String path) {
        return send(request(path));
    }

    /** Takes JSON with single quotes for double ones. */
    Reply post(String path, String json) {
        return send(request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(root + path)).header(USER, "alice");
    }

    private Reply send(HttpRequest.Builder request) {
        HttpResponse<String> response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Reply(response.statusCode(), response.body());
    }
}
