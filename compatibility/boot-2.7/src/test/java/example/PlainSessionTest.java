package example;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.session.Session;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Store;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Sync;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.InsertOptions;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Slice;

class PlainSessionTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final LocalDate FIRST =
            LocalDate.now(ZoneOffset.UTC).withDayOfMonth(1).minusMonths(1);
    private static final Scope ROWS =
            Scope.all().from(FIRST.atStartOfDay(ZoneOffset.UTC).toInstant());

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private final List<Reading> written = new ArrayList<>();

    @Test
    void movesATableToTheTargetUnderATemplateAndARepository() {
        assertThat(Session.OSS_DRIVER_COORDINATES.getVersion().toString()).startsWith("4.14.");
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE reading (city text, day date, degrees int, tags set<text>, note text, "
                + "PRIMARY KEY (city, day))");
        try (ConfigurableApplicationContext context = start()) {
            Dateline dateline = context.getBean(Dateline.class);
            Sync sync = dateline.sync("reading");
            for (Phase phase : List.of(Phase.DUAL_WRITE, Phase.SHADOW_READ, Phase.READ_TARGET, Phase.TARGET)) {
                writeAndRead(context);
                if (phase == Phase.SHADOW_READ) {
                    assertThat(sync.backfill(ROWS).await().verdict()).isEqualTo(Verdict.COPIED);
                } else if (phase == Phase.READ_TARGET) {
                    assertThat(sync.verify(ROWS).await().verdict()).isEqualTo(Verdict.CLEAN);
                }
                dateline.migration("reading").move(Move.to(phase, ROWS), PATIENCE);
            }
            int inLegacy = written.size();
            writeAndRead(context);

            assertThat(legacy.execute("SELECT * FROM reading")).hasSize(inLegacy);
            assertThat(context.getBean(Readings.class).findAll()).containsExactlyInAnyOrderElementsOf(written);
        }
    }

    private void writeAndRead(ConfigurableApplicationContext context) {
        Readings readings = context.getBean(Readings.class);
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        readings.save(next());
        template.batchOps().insert(next(), next()).execute();
        Reading claimed = next();
        InsertOptions ifAbsent = InsertOptions.builder().withIfNotExists().build();
        assertThat(template.insert(claimed, ifAbsent).wasApplied()).isTrue();
        assertThat(template.insert(claimed, ifAbsent).wasApplied()).isFalse();

        assertThat(readings.findByCity("Oslo")).isEqualTo(written);
        Slice<Reading> first = readings.findByCity("Oslo", PageRequest.ofSize(2));
        assertThat(readings.findByCity("Oslo", first.nextPageable())).containsExactlyElementsOf(written.subList(2, 4));
    }

    private Reading next() {
        int number = written.size();
        written.add(new Reading("Oslo", FIRST.plusDays(2L * number), number, Set.of("dry"), "note " + number));
        return written.get(number);
    }

    private static ConfigurableApplicationContext start() {
        SpringApplication application = new SpringApplication(Application.class);
        application.addInitializers((GenericApplicationContext context) -> {
            context.registerBean(Store.class, () -> Store.of(cassandra.target().session()));
            context.registerBean(
                    MigrationSettings.class,
                    () -> MigrationSettings.DEFAULT
                            .withPoll(Duration.ofMillis(100))
                            .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100)));
        });
        TestKeyspace legacy = cassandra.legacy();
        return application.run(
                "--spring.main.banner-mode=off",
                "--spring.data.cassandra.contact-points=" + legacy.node().hostAndPort(),
                "--spring.data.cassandra.local-datacenter=" + legacy.node().datacenter(),
                "--spring.data.cassandra.keyspace-name=" + legacy.name(),
                "--spring.data.cassandra.request.timeout=30s",
                "--spring.data.cassandra.connection.init-query-timeout=30s");
    }
}
