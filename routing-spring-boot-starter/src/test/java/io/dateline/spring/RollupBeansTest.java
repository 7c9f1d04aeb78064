package io.dateline.spring;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.rollup.Count;
import io.dateline.rollup.Rollup;
import io.dateline.rollup.Series;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;

class RollupBeansTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final Instant NOW = Instant.parse("2024-02-10T00:00:00Z");

    // region use
    record PushStatistics(Rollup pushes) {

        void sent(String os, String via) {
            pushes.track("push_sent", Map.of("os", os, "via", via));
        }

        List<Count> dailyOn(String os, Instant from, Instant to) {
            return pushes.counts(Series.of("push_sent").with("os", os), DAYS, from, to);
        }
    }
    // endregion

    @BeforeAll
    static void createTables() throws IOException {
        cassandra.legacy().session().execute(Files.readString(Path.of("src/test/resources/rollups/push_counts.cql")));
        cassandra.legacy().session().execute(Rollup.ddl("open_counts"));
    }

    @Test
    void aListedTableIsRoutedLikeAnyOtherAndFlushedAtShutdown() {
        try (ConfigurableApplicationContext context = pushes().start()) {
            PushStatistics statistics = context.getBean(PushStatistics.class);
            statistics.sent("ios", "rest");
            statistics.sent("ios", "queue");
            statistics.sent("android", "rest");
            assertThat(statistics.dailyOn("ios", NOW, NOW.plusSeconds(1)))
                    .extracting(Count::events)
                    .containsExactly(0L);
        }
        try (ConfigurableApplicationContext context = pushes().start()) {
            assertThat(context.getBean(PushStatistics.class).dailyOn("ios", NOW.minus(1, DAYS), NOW))
                    .containsExactly(
                            new Count(Instant.parse("2024-02-08T23:00:00Z"), Instant.parse("2024-02-09T23:00:00Z"), 0),
                            new Count(Instant.parse("2024-02-09T23:00:00Z"), Instant.parse("2024-02-10T23:00:00Z"), 2));
        }
        assertThat(cassandra.legacy().session().execute("SELECT total FROM push_counts"))
                .isEmpty();
        assertThat(cassandra.legacy().session().execute("SELECT total FROM push_counts_2024"))
                .hasSize(16);
    }

    @Test
    void namesAreTakenAsCqlTakesThemAndSettingsApply() {
        try (ConfigurableApplicationContext context = application()
                .with(
                        "dateline.rollups= Open_Counts ,,open_counts",
                        "dateline.tables.open_counts.rollup.max-dimensions=1")
                .start()) {
            assertThatThrownBy(() ->
                            context.getBean("open_counts", Rollup.class).track("opened", Map.of("a", "", "b", "")))
                    .hasMessageContaining("max-dimensions is 1");
        }
    }

    @Test
    void mistakesStopStartUp() {
        assertThat(application()
                        .with("dateline.rollups=missing", "spring.main.lazy-initialization=true")
                        .refusal())
                .contains(Rollup.ddl("missing"));
        assertThat(application().with("dateline.rollups=open counts").refusal()).contains("'open counts'");
        assertThat(application()
                        .with("dateline.tables.open_counts.rollup.max-totals=500")
                        .refusal())
                .contains("list it in dateline.rollups");
        assertThat(application()
                        .with(
                                "dateline.rollups=open_counts",
                                "dateline.tables.open_counts.rollup.max-totals=5",
                                "spring.main.lazy-initialization=true")
                        .refusal())
                .contains("max-totals must be at least 128");
    }

    /** With a session of its own, which closes with the application. */
    private static TestApplication pushes() {
        return new TestApplication()
                .connect(
                        "spring.cassandra",
                        cassandra.legacy().node(),
                        cassandra.legacy().name())
                .with(PushStatistics.class)
                .with(
                        "spring.config.import=classpath:rollups/application.yaml",
                        "dateline.tables.push-counts.rollup.flush-interval=1h");
    }

    private static TestApplication application() {
        return new TestApplication().legacy(cassandra.legacy());
    }
}
