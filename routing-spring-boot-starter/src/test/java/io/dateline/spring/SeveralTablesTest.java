package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.mapping.UserDefinedType;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** Two tables, of which one has no time, in two instances that are asked in turn, as by a load balancer. */
class SeveralTablesTest {
    private static final ActuatorTest.Trip TRIP =
            new ActuatorTest.Trip(1, Instant.parse("2024-02-02T00:00:00Z"), "ann");
    private static final Licence LICENCE = new Licence(1, "B", List.of(new Office("Oslo")));

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private final List<EndpointClient> clients = new ArrayList<>();
    private int asked;

    @Table("licence")
    public record Licence(@Id long account, String grade, List<Office> offices) {}

    @UserDefinedType("office")
    public record Office(String city) {}

    @DateRouted(account = "account")
    interface Licences extends CassandraRepository<Licence, Long> {}

    interface PlainLicences extends CassandraRepository<Licence, Long> {}

    @Test
    void oneBodyTakesAllTablesToTheEndAndThePlainOneIsHandedBack() {
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE trip (account bigint, at timestamp, driver text, PRIMARY KEY (account, at))");
        cassandra.legacy().session().execute("CREATE TYPE office (city text)");
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE licence (account bigint PRIMARY KEY, grade text, offices list<frozen<office>>)");
        try (ConfigurableApplicationContext one = start();
                ConfigurableApplicationContext other = start()) {
            one.getBean(ActuatorTest.Trips.class).save(TRIP);
            other.getBean(Licences.class).save(LICENCE);
            String scope = "{'percent': 100, 'cutover': 'beginning'}";

            assertThat(any().get("dateline/ALL").text("next.action")).isEqualTo("MIGRATE");
            assertThat(finish("all/preflight", scope).all("jobs[0].report.*.rows"))
                    .containsExactly(1, 1);
            assertThat(any().get("dateline/trip,%20Licence/migrate?percent=100&cutover=2024-01-01")
                            .all("plans.*.summary"))
                    .hasSize(2);
            assertThat(finish("all/migrate", scope).text("jobs[0].report.complete"))
                    .isEqualTo("true");

            move("all/rollback", "shadow_read");
            move("*/move", "target");
            assertThat(any().get("dateline/all").text("next.action")).isEqualTo("RETIRE");
            assertThat(finish("all/retire", "{}").all("jobs[0].report.*.retired"))
                    .containsExactly(true, true);

            assertThat(other.getBean(ActuatorTest.Trips.class).findAll()).containsExactly(TRIP);
            // The application's converter still makes values of legacy's UDT.
            other.getBean(Licences.class).save(LICENCE);
            assertThat(one.getBean(Licences.class).findAll()).containsExactly(LICENCE);
            assertThat(onTarget(PlainLicences.class).refusal()).contains("not handed back");
            any().post("dateline/trip/hand-back", "{}").isRefusal(400, "split into periods");
            assertThat(any().post("dateline/licence/hand-back", "{}").text("next.action"))
                    .isEqualTo("NONE");
        }
        try (ConfigurableApplicationContext moved =
                onTarget(ActuatorTest.Trips.class, PlainLicences.class).start()) {
            assertThat(moved.getBean(ActuatorTest.Trips.class).findAll()).containsExactly(TRIP);
            assertThat(moved.getBean(PlainLicences.class).findAll()).containsExactly(LICENCE);
        }
    }

    private ConfigurableApplicationContext start() {
        ConfigurableApplicationContext context = new TestApplication(ActuatorTest.Trips.class, Licences.class)
                .legacy(cassandra.legacy())
                .target(cassandra.target())
                .with(ActuatorTest.Web.class)
                .with(
                        "spring.main.web-application-type=servlet",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=dateline",
                        "management.endpoint.dateline.access=unrestricted",
                        "dateline.control.poll=100ms",
                        "dateline.control.write-deadline=1500ms",
                        "dateline.control.grace=1600ms",
                        "dateline.sync.splits=1")
                .start();
        clients.add(new EndpointClient(context));
        return context;
    }

    private TestApplication onTarget(Class<?>... repositories) {
        return new TestApplication(repositories).legacy(cassandra.target());
    }

    private EndpointClient any() {
        return clients.get(asked++ % clients.size());
    }

    private void move(String path, String phase) {
        assertThat(any().post("dateline/" + path, "{'percent': 100, 'phase': '" + phase + "'}")
                        .all("plans.*.summary"))
                .hasSize(2);
        soon().until(() -> any().get("dateline/all")
                .all("tables[?(@.moving == true || @.settled == false)]")
                .isEmpty());
    }

    private EndpointClient.Reply finish(String path, String json) {
        String job = any().post("dateline/" + path, json).text("job.status.id");
        return soon().until(
                        () -> any().get("dateline/all/jobs?job=" + job),
                        reply -> !reply.text("jobs[0].status.state").equals("RUNNING"));
    }

    private static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(50)).atMost(Duration.ofSeconds(60));
    }
}
