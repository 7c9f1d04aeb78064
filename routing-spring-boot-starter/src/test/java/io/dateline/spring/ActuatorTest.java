package io.dateline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dateline.Split;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URLEncoder;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** One web application, whose tests each move accounts of their own and roll them back. */
class ActuatorTest {
    private static final Instant DAY = Instant.parse("2024-02-02T00:00:00Z");
    private static final String TRIP = "dateline/trip";

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static FaultProxy proxy;
    private static ConfigurableApplicationContext application;
    private static EndpointClient client;
    private static Trips trips;

    @Table("trip")
    public record Trip(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            long account,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            String driver) {}

    @DateRouted(time = "at", account = "account", split = Split.YEAR, buckets = 2)
    interface Trips extends CassandraRepository<Trip, MapId> {
        List<Trip> findByAccount(long account);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EntityScan("no.other.tests.entities")
    static class Web {
        /** Stands in for the application's authentication. */
        @Bean
        Filter user() {
            return (request, response, chain) -> chain.doFilter(
                    new HttpServletRequestWrapper((HttpServletRequest) request) {
                        @Override
                        public Principal getUserPrincipal() {
                            return () -> getHeader(EndpointClient.USER);
                        }
                    },
                    response);
        }
    }

    @BeforeAll
    static void start() {
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE trip (account bigint, at timestamp, driver text, PRIMARY KEY (account, at))");
        proxy = FaultProxy.to(cassandra.target().node());
        application = application()
                .with("management.endpoint.dateline.access=unrestricted")
                .start();
        client = new EndpointClient(application);
        trips = application.getBean(Trips.class);
    }

    @AfterEach
    void rollBack() {
        proxy.restore();
        client.post(TRIP + "/stop", "{}");
        move("rollback", "{'phase': 'legacy', 'percent': 100, 'force': true}");
        soon().until(() -> client.get(TRIP).text("status.journal.entries").equals("0"));
    }

    @AfterAll
    static void stop() {
        application.close();
        proxy.close();
    }

    @Test
    void changesAreOffUntilGranted() {
        try (ConfigurableApplicationContext readOnly = application().start()) {
            EndpointClient visitor = new EndpointClient(readOnly);

            assertThat(visitor.get("dateline").text("writable")).isEqualTo("false");
            assertThat(visitor.post(TRIP + "/move", "{'phase': 'dual_write', 'accounts': '1', 'cutover': '2024-01-01'}")
                            .status())
                    .isEqualTo(405);
            assertThat(visitor.get(TRIP + "/move?phase=dual_write&accounts=1&cutover=2024-01-01")
                            .text("plan.summary"))
                    .startsWith("Will move account 1");
            assertThat(phasesOf(1)).containsExactly("LEGACY");
        }
        assertThat(client.get("dateline").text("writable")).isEqualTo("true");
        assertThat(client.get(TRIP).all("status.instances"))
                .as("the closed instance has deregistered")
                .hasSize(1);
    }

    @Test
    void aPastedListIsMovedAndAuditedUnderItsPrincipal() {
        String request = "'Phase': ' dual write', 'accounts': ' 11, 012;13\\r\\n\\n11 ', 'cutover': '2024/2/1'";
        assertThat(client.post("dateline/TRIP/move", "{" + request + ", 'dry_run': 'yes'}")
                        .all("plan.paths[0]"))
                .containsExactly("LEGACY", "DUAL_WRITE");
        assertThat(phasesOf(12)).containsExactly("LEGACY");

        move("move", "{" + request + "}");

        assertThat(client.get(TRIP + "/routes").all("routes[?(@.accountCount == 3)].accounts[*]"))
                .containsExactlyInAnyOrder("11", "12", "13");
        assertThat(client.get(TRIP + "/routes?account=12").text("accounts.12[1].from"))
                .as("midnight in the table's zone")
                .isEqualTo("2024-01-31T23:00:00Z");
        assertThat(client.get(TRIP + "/audit?limit=5").all("audit[?(@.action == 'MOVE')].by"))
                .containsOnly("alice");

        move("cutover", "{'accounts': '12', 'cutover': '2024-01-15T00:00Z'}");
        assertThat(client.get(TRIP + "/routes?account=12").text("accounts.12[1].from"))
                .isEqualTo("2024-01-15T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            trap/move          | {}                                                                         | 404 | These are: [trip]
            trip/mvoe          | {}                                                                         | 404 | no 'mvoe' to POST
            trip/move          | {'accounts': '1', 'cutover': '2024-01-01'}                                 | 400 | needs 'phase'
            trip/move          | {'phase': 'dual', 'accounts': '1'}                                         | 400 | 'dual' is not a phase
            trip/move          | {'phase': 'dual_write', 'accounts': '1, x', 'cutover': '2024-01-01'}       | 400 | 'x' is not an account
            trip/move          | {'phase': 'dual_write', 'accounts': '1', 'cutover': '1/2/24'}              | 400 | year first
            trip/move          | {'phase': 'dual_write', 'accounts': '1'}                                   | 400 | needs a cutover
            trip/move          | {'phase': 'dual_write', 'cutover': '2024-01-01'}                           | 400 | No account is named
            trip/move          | {'phase': 'dual_write', 'percent': 0.5, 'cutover': '2024-01-01'}           | 400 | from 1 to 100
            trip/move          | {'phase': 'dual_write', 'percent': 1, 'from': '2024-01-01', 'dyrRun': true} | 400 | no parameter 'dyrRun'
            trip/move?dryRun   | {'phase': 'dual_write', 'percent': 1, 'from': '2024-01-01'}                | 400 | true or false
            trip/move          | {'phase': 'dual_write', 'account': '1', 'accounts': '2'}                   | 400 | one parameter
            trip/move          | {'phase': 'read_target', 'accounts': '1', 'cutover': '2024-01-01'}         | 409 | No clean verification
            trip/evict         | {'instance': 'nobody'}                                                     | 400 | no instance 'nobody'
            trip/discard-parked | {'dryRun': true}                                                          | 400 | no parameter 'dryRun'
            trip/backfill      | {'accounts': ' '}                                                          | 400 | No account is named
            trip/backfill      | {'parallelism': 0}                                                         | 400 | parallelism must be
            trip/migrate       | {'percent': 100, 'cutover': '2024-01-01', 'batches': '50, 10'}             | 400 | must be rising
            trip/migrate       | {'percent': 100, 'cutover': '2024-01-01', 'batches': '1,10'}               | 400 | end with 100
            trip,trap/move     | {}                                                                         | 404 | These are: [trip]
        all/follow         | {}                                                                         | 404 | for several tables
        all/move           | {'phase': 'read_target', 'accounts': '1', 'cutover': '2024-01-01'}         | 409 | No clean verification
        trip/hand-back     | {}                                                                         | 400 | Retire it first
        trip/retire        | {'dryRun': true}                                                           | 400 | no parameter 'dryRun'
        trip/pause         | {'job': 'none'}                                                            | 404 | no job 'none'
            """)
    void badInputIsRefusedWithItsReasonAndChangesNothing(String path, String json, int status, String reason) {
        String version = client.get(TRIP).text("status.version");
        int jobs = client.get(TRIP).all("jobs").size();

        client.post("dateline/" + path, json).isRefusal(status, reason);

        assertThat(client.get(TRIP).text("status.version")).isEqualTo(version);
        assertThat(client.get(TRIP).all("jobs")).hasSize(jobs);
    }

    @Test
    void aLiveInstanceCannotBeEvictedAndNothingIsParked() {
        move("move", "{'phase': 'dual_write', 'accounts': '15', 'cutover': '2024-01-01'}");
        String self =
                (String) client.get(TRIP).all("status.instances[?(@.self)].id").get(0);

        client.get(TRIP + "/evict?instance=" + URLEncoder.encode(self, UTF_8)).isRefusal(400, "is alive");
        assertThat(client.get(TRIP + "/parked").all("parked")).isEmpty();
        assertThat(client.post(TRIP + "/retry-parked", "{}").text("retried")).isEqualTo("0");
    }

    @Test
    void aForcedMoveIsExplainedAndItsTargetBecomesPartOfHealth() {
        move("move", "{'phase': 'shadow_read', 'accounts': '21', 'cutover': '2024-01-01'}");
        proxy.cut();
        soon().until(() -> client.get("health/dateline").body().contains("No node is connected"));
        assertThat(client.get("health/dateline").text("status")).isEqualTo("UP");
        proxy.restore();
        soon().until(() -> !client.get("health/dateline").body().contains("problem"));

        assertThat(move("move", "{'phase': 'read_target', 'accounts': '21', 'force': true}")
                        .all("plan.skipped[*].gate"))
                .contains("VERIFICATION");
        assertThat(client.get(TRIP + "/audit").all("audit[?(@.action == 'FORCED_MOVE')].by"))
                .contains("alice");
        assertThat(explain("select * from trip where account = 21 and at >= '2023-12-01' order by at desc limit 5")
                        .text("plan"))
                .contains("limit 5", "trip_2024", "legacy");
        explain("select * from trip where account = ?").isRefusal(400, "constant");
        explain("select * from trip where account = 'secret'").isRefusal(400, "The constant given for account is not");
        assertThat(explain("select * from trip where account = 21 'secret'").body())
                .contains("a constant")
                .doesNotContain("secret");
        explain("select * from elsewhere.trip where account = 21").isRefusal(400, "not in the keyspace elsewhere");
        explain("delete from trip where account = 21").isRefusal(400, "only a SELECT");

        proxy.cut();
        soon().until(() -> client.get("health").status() == 503);
        assertThatThrownBy(() -> trips.findByAccount(21)).hasMessageContaining("target");
        assertThat(meters().get("dateline.requests")
                        .tags(
                                "table",
                                "trip",
                                "operation",
                                "read",
                                "store",
                                "target",
                                "phase",
                                "READ_TARGET",
                                "outcome",
                                "error")
                        .timer()
                        .count())
                .isOne();

        move("rollback", "{'phase': 'legacy', 'accounts': '21'}");
        assertThat(client.get("health/dateline").text("details.target.need")).isEqualTo("UNUSED");
    }

    @Test
    void shadowReadsShowInTheStatusAndMetricsWithoutValuesOrAccounts() {
        trips.save(new Trip(31, DAY, "secret"));
        move("move", "{'phase': 'shadow_read', 'accounts': '31', 'cutover': '2024-01-01'}");
        trips.save(new Trip(31, DAY.plusSeconds(1), "secret"));

        soon().until(() -> trips.findByAccount(31).size() == 2
                && !client.get(TRIP + "/shadow").all("shadow.mismatches").isEmpty());

        assertThat(client.get(TRIP).text("status.shadow.mismatches[0].kind")).isEqualTo("MISSING_ROW");
        assertThat(client.get("dateline").body())
                .contains("account=31", "accountCount")
                .doesNotContain("secret");
        soon().until(() -> meters().get("dateline.shadow.reads")
                        .tag("outcome", "mismatched")
                        .functionCounter()
                        .count()
                > 0);
        assertThat(meters().get("dateline.shadow.latency")
                        .tag("store", "target")
                        .timer()
                        .count())
                .isPositive();
        assertThat(meters().get("dateline.mirror.writes")
                        .tag("outcome", "mirrored")
                        .functionCounter()
                        .count())
                .isPositive();
        assertThat(meters().get("dateline.requests")
                        .tags("operation", "write", "phase", "SHADOW_READ")
                        .timer()
                        .count())
                .isPositive();
        assertThat(meters().get("dateline.journal.entries").gauge().value()).isZero();
        assertThat(meters().getMeters())
                .filteredOn(meter -> meter.getId().getName().startsWith("dateline."))
                .flatExtracting(meter -> meter.getId().getTags())
                .extracting(tag -> tag.getKey())
                .containsOnly("table", "operation", "store", "phase", "outcome", "kind");
    }

    @Test
    void eachSyncJobRunsAndReports() {
        trips.save(new Trip(41, DAY, "a"));
        assertThat(finish("preflight", "{'accounts': '41', 'cutover': '2024-01-01'}")
                        .text("jobs[0].report.rows"))
                .isEqualTo("1");
        move("move", "{'phase': 'shadow_read', 'accounts': '41', 'cutover': '2024-01-01'}");
        assertThat(finish("backfill", "{}").text("jobs[0].report.counts.copied"))
                .isEqualTo("1");

        cassandra.legacy().session().execute("UPDATE trip SET driver = 'b' WHERE account = 41 AND at = ?", DAY);
        assertThat(finish("verify", "{}").text("jobs[0].report.verdict")).isEqualTo("DIFFERENT");
        assertThat(finish("repair", "{'rows-per-second': 1000}").text("jobs[0].report.counts.updated"))
                .isEqualTo("1");
        assertThat(finish("check-retirement", "{}").all("jobs[0].report.problems"))
                .isNotEmpty();
        assertThat(meters().get("dateline.sync.progress")
                        .tag("kind", "backfill")
                        .gauge()
                        .value())
                .isOne();

        String follow =
                client.post(TRIP + "/follow", "{'followInterval': '100ms'}").text("job.status.id");
        assertThat(meters().get("dateline.sync.active")
                        .tag("kind", "follow")
                        .gauge()
                        .value())
                .isOne();
        assertThat(client.post(TRIP + "/pause", "{}").text("jobs[0].status.state"))
                .isEqualTo("PAUSED");
        assertThat(client.post(TRIP + "/resume", "{'job': '" + follow + "'}").text("jobs[0].status.state"))
                .isEqualTo("RUNNING");
        assertThat(client.post(TRIP + "/limit-rate", "{'rowsPerSecond': 500}").text("jobs[0].status.id"))
                .isEqualTo(follow);
        client.post(TRIP + "/stop", "{}");
        assertThat(reportOf(follow).text("jobs[0].status.state")).isEqualTo("STOPPED");
    }

    @Test
    void migrateTakesAnAccountToReadTarget() {
        Trip old = trips.save(new Trip(51, DAY, "a"));
        EndpointClient.Reply dryRun = client.get(TRIP + "/migrate?accounts=51&cutover=2024-01-01");
        assertThat(dryRun.all("plan.paths[0]")).endsWith("READ_TARGET");
        assertThat(dryRun.body()).doesNotContain("hold");

        assertThat(finish("migrate", "{'accounts': '51', 'cutover': '2024-01-01'}")
                        .text("jobs[0].report.complete"))
                .isEqualTo("true");

        assertThat(phasesOf(51)).containsExactly("LEGACY", "READ_TARGET");
        assertThat(trips.findByAccount(51)).containsExactly(old);
        assertThat(client.get(TRIP + "/audit").all("audit[?(@.action == 'VERIFIED')].by"))
                .contains("alice");
        assertThat(finish("repair", "{'accounts': '51'}").text("jobs[0].report.verdict"))
                .isEqualTo("CLEAN");
    }

    private static TestApplication application() {
        return new TestApplication(Trips.class)
                .connect(
                        "spring.cassandra",
                        cassandra.legacy().node(),
                        cassandra.legacy().name())
                .connect("dateline.target", proxy, cassandra.target().name())
                .with(Web.class)
                .with(
                        "spring.main.web-application-type=servlet",
                        "spring.jackson.property-naming-strategy=SNAKE_CASE",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=dateline,health",
                        "management.endpoint.health.show-details=always",
                        "dateline.tables.trip.zone=Europe/Oslo",
                        "dateline.control.poll=100ms",
                        "dateline.control.write-deadline=1500ms",
                        "dateline.control.grace=1600ms",
                        "dateline.shadow.sample-percent=100",
                        "dateline.shadow.recheck=100ms",
                        "dateline.sync.splits=2");
    }

    /** Posts a move, and waits for its last step. */
    private static EndpointClient.Reply move(String operation, String json) {
        EndpointClient.Reply reply = client.post(TRIP + "/" + operation, json);
        assertThat(reply.text("dryRun")).isEqualTo("false");
        soon().until(
                        () -> client.get(TRIP),
                        table -> table.<Boolean>at("status.settled") && !table.<Boolean>at("status.moving"));
        return reply;
    }

    private static EndpointClient.Reply finish(String operation, String json) {
        return reportOf(client.post(TRIP + "/" + operation, json).text("job.status.id"));
    }

    private static EndpointClient.Reply reportOf(String job) {
        return soon().until(
                        () -> client.get(TRIP + "/jobs?job=" + job),
                        reply -> reply.body().contains("\"report\""));
    }

    private static EndpointClient.Reply explain(String cql) {
        return client.get(TRIP + "/explain?cql=" + URLEncoder.encode(cql, UTF_8));
    }

    private static List<Object> phasesOf(long account) {
        return client.get(TRIP + "/routes?accounts=" + account).all("accounts.*[*].phase");
    }

    private static MeterRegistry meters() {
        return application.getBean(MeterRegistry.class);
    }

    private static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(30)).atMost(Duration.ofSeconds(40));
    }
}
