package io.dateline.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.testkit.CassandraExtension;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The console is served where the endpoint is, to whoever may use it, and nowhere else. */
class ConsoleAccessTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static class OnlyTheEndpointIsGuarded {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(EndpointRequest.to("dateline"))
                            .authenticated()
                            .anyRequest()
                            .permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
    }

    @BeforeAll
    static void createLegacyTable() {
        Fleet.createLegacyTable(cassandra.legacy());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"management.endpoints.web.exposure.include=health", "management.endpoint.dateline.access=none"})
    void thereIsNoConsoleWithoutTheEndpoint(String property) {
        try (Fleet fleet = Fleet.start(cassandra, property)) {
            assertThat(asAlice(fleet.address("/actuator/health")).statusCode()).isEqualTo(200);
            assertThat(asAlice(fleet.address("/actuator/dateline/console/")).statusCode())
                    .isEqualTo(404);
        }
    }

    @Test
    void itFollowsTheEndpointsPortPathAndSecurityRule() {
        try (Fleet fleet = Fleet.start(
                cassandra,
                OnlyTheEndpointIsGuarded.class,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.server.base-path=/inside",
                "management.endpoints.web.base-path=/manage",
                "management.endpoints.web.path-mapping.dateline=moving")) {
            String console = fleet.managementAddress("/inside/manage/moving/console");

            HttpResponse<String> page = asAlice(console + "/");
            assertThat(page.body()).contains("<title>Dateline</title>");
            assertThat(page.headers().allValues("Content-Security-Policy"))
                    .singleElement()
                    .asString()
                    .contains("default-src 'self'");
            assertThat(asAlice(console).headers().firstValue("Location")).contains("console/");
            assertThat(asAlice(console + "/ConsoleFiles.class").statusCode()).isEqualTo(404);
            assertThat(asAlice(console + "/missing.js").statusCode()).isEqualTo(404);
            assertThat(asAlice(fleet.address("/manage/moving/console/")).statusCode())
                    .isEqualTo(404);
            for (String file : List.of("/", "/main.js", "/csrf.txt")) {
                assertThat(send(HttpRequest.newBuilder(URI.create(console + file)))
                                .statusCode())
                        .isEqualTo(401);
            }
        }
    }

    private static HttpResponse<String> asAlice(String address) {
        String credentials = Base64.getEncoder().encodeToString((Fleet.USER + ":" + Fleet.PASSWORD).getBytes(UTF_8));
        return send(HttpRequest.newBuilder(URI.create(address)).header("Authorization", "Basic " + credentials));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
