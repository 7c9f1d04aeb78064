package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Store;
import io.dateline.testkit.CassandraExtension;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.config.AbstractCassandraConfiguration;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.convert.CassandraConverter;
import org.springframework.data.cassandra.core.cql.CqlTemplate;
import org.springframework.data.cassandra.core.cql.ReactiveCqlTemplate;
import org.springframework.data.cassandra.core.cql.session.DefaultBridgedReactiveSession;
import org.springframework.data.cassandra.core.cql.session.init.KeyspacePopulator;
import org.springframework.data.cassandra.core.cql.session.init.ResourceKeyspacePopulator;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.observability.ObservableCqlSessionFactory;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** Where the application's session comes from, and the statements that it gets during start-up and shutdown. */
class SessionLifecycleTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Table("seed")
    public record Seed(@Id String id) {}

    @DateRouted(buckets = 2)
    interface Seeds extends CassandraRepository<Seed, String> {}

    /** Spring Data's way to configure a session without Boot. */
    @Configuration
    static class Populating extends AbstractCassandraConfiguration {
        @Override
        protected String getKeyspaceName() {
            return cassandra.legacy().name();
        }

        @Override
        protected String getContactPoints() {
            return cassandra.legacy().node().hostAndPort();
        }

        @Override
        protected String getLocalDataCenter() {
            return cassandra.legacy().node().datacenter();
        }

        @Override
        protected Resource getDriverConfigurationResource() {
            return new ClassPathResource("quick-driver.conf");
        }

        @Override
        public String[] getEntityBasePackages() {
            return new String[] {"no.other.tests.entities"};
        }

        @Override
        protected KeyspacePopulator keyspacePopulator() {
            return new ResourceKeyspacePopulator(scriptOf("""
                    CREATE TABLE IF NOT EXISTS seed (id text PRIMARY KEY);
                    INSERT INTO seed (id) VALUES ('populator');
                    CREATE TABLE IF NOT EXISTS later (id text PRIMARY KEY);
                    INSERT INTO later (id) VALUES ('populator');"""));
        }

        @Override
        protected KeyspacePopulator keyspaceCleaner() {
            return session -> session.execute(insert("cleaner"));
        }
    }

    static class Busy {
        @Bean
        DisposableBean busy(CqlSession session) {
            // Another thread cannot open the table, and so waits until this one has.
            CompletableFuture<?> background = CompletableFuture.runAsync(() -> session.execute(insert("background")));
            session.execute(session.prepare("INSERT INTO seed (id) VALUES (?)").bind("constructor"));
            background.join();
            return () -> session.execute(insert("destroy"));
        }
    }

    static class Chained {
        @Bean
        InitializingBean chained(CqlSession session) {
            return () -> session.executeAsync("SELECT * FROM plain")
                    .thenCompose(first -> session.executeAsync(insert("callback")))
                    .toCompletableFuture()
                    .join();
        }
    }

    static class Customizing {
        @Bean
        DatelineCustomizer reading(CqlSession session, @Value("${test.table}") String table) {
            session.execute("INSERT INTO " + table + " (id) VALUES ('customizer')");
            return new DatelineCustomizer() {};
        }
    }

    static class Dropping {
        @Bean
        InitializingBean dropping(CqlSession session) {
            return () -> {
                for (String table :
                        List.of("IF EXISTS Seed", cassandra.legacy().name() + ".seed_v2;", "\"dateline_routes\"")) {
                    assertThatThrownBy(() -> session.execute("drop  table " + table))
                            .hasMessageContaining("the rows of seed are past LEGACY");
                }
                session.execute("DROP TABLE IF EXISTS absent");
            };
        }
    }

    static class GivingTheRoutedSession {
        @Bean
        DatelineCustomizer stores(CqlSession session) {
            return new DatelineCustomizer() {
                @Override
                public void customize(Dateline.Builder dateline) {
                    dateline.legacy(Store.of(session));
                }
            };
        }
    }

    static class GivingAProxy {
        @Bean
        DatelineCustomizer stores(@Lazy CqlSession session) {
            return new GivingTheRoutedSession().stores(session);
        }
    }

    static class Elsewhere {
        @Bean
        DatelineCustomizer stores() {
            return new DatelineCustomizer() {
                @Override
                public void customize(Dateline.Builder dateline) {
                    dateline.legacy(Store.of(cassandra.target().session()));
                }
            };
        }
    }

    static class UnroutedTemplates {
        @Bean
        @Primary
        CassandraTemplate cassandraTemplate(CqlSession session, CassandraConverter converter) {
            return new CassandraTemplate(session, converter);
        }

        @Bean
        CqlTemplate plainCql() {
            return new CqlTemplate(cassandra.legacy().session());
        }

        @Bean
        CassandraTemplate withoutEntities() {
            return new CassandraTemplate(cassandra.legacy().session());
        }

        @Bean
        ReactiveCqlTemplate reactiveCql() {
            return new ReactiveCqlTemplate(
                    new DefaultBridgedReactiveSession(cassandra.legacy().session()));
        }

        @Bean
        CqlTemplate otherCluster() {
            return new CqlTemplate(cassandra.target().session());
        }
    }

    static class TwoSessions {
        @Bean(destroyMethod = "")
        @Primary
        CqlSession observed() {
            return ObservableCqlSessionFactory.wrap(cassandra.legacy().session(), ObservationRegistry.create());
        }

        @Bean
        CqlSession other() {
            return cassandra
                    .legacy()
                    .node()
                    .sessionBuilder()
                    .withKeyspace(cassandra.legacy().name())
                    .build();
        }

        @Bean
        @Primary
        CassandraTemplate cassandraTemplate(CqlSession session, CassandraConverter converter) {
            return new CassandraTemplate(session, converter);
        }

        @Bean
        CassandraTemplate otherTemplate(@Value("#{@other}") CqlSession other, CassandraConverter converter) {
            return new CassandraTemplate(other, converter);
        }
    }

    /** Takes seed to TARGET, in a table beside legacy's. The populator has created it just before. */
    @BeforeAll
    static void move() {
        cassandra.legacy().session().execute("CREATE TABLE plain (id text PRIMARY KEY)");
        new TestApplication(Seeds.class)
                .with(Populating.class)
                .with(
                        "dateline.control.poll=100ms",
                        "dateline.tables.seed.route.phase=TARGET",
                        "dateline.tables.later=")
                .start()
                .close();
    }

    @Test
    void aPopulatorAndItsCleanerAreRouted() {
        assertInTargetAlone("populator", "cleaner");
        assertThat(idsIn("later")).containsExactly("populator");
    }

    @Test
    void beansAreRoutedAsTheyStartAndClose() {
        withoutRepository().with(Busy.class).start().close();
        withoutRepository().with(Chained.class).start().close();

        assertInTargetAlone("constructor", "background", "destroy", "callback");
    }

    @Test
    void startUpCannotDropWhatAMovedTableNeeds() {
        withoutRepository().with(Dropping.class).start().close();

        assertInTargetAlone("populator");
    }

    @Test
    void aBeanThatDatelineNeedsCanUseEveryTableButAMovedOne() {
        application().with(Customizing.class).with("test.table=plain").start().close();
        assertThat(idsIn("plain")).containsExactly("customizer");

        assertThat(application().with(Customizing.class).with("test.table=seed").refusal())
                .contains("Table seed", "TARGET", "ApplicationRunner");
        assertThat(idsIn("seed")).isEmpty();
    }

    @Test
    void aStoreThatIsGivenTheRoutedSessionUsesTheOneUnderIt() {
        try (var context = application().with(GivingTheRoutedSession.class).start()) {
            context.getBean(CqlSession.class).execute(insert("given"));
        }
        assertInTargetAlone("given");
        assertThat(application().with(GivingAProxy.class).refusal()).contains("datelineLegacySession");
    }

    @Test
    void thePrimarySessionIsRoutedAndATemplateOnAnotherIsNoticed() {
        Supplier<TestApplication> application = () -> new TestApplication(Seeds.class).with(TwoSessions.class);
        assertThat(application.get().refusal()).contains("Table seed", "otherTemplate");

        try (var context = application
                .get()
                .with("dateline.tables.seed.acknowledge=otherTemplate, OldFragment")
                .start()) {
            CqlSession session = context.getBean(CqlSession.class);
            session.execute(insert("primary"));
            assertThat(session.executeAsync("SELECT * FROM later")
                            .toCompletableFuture()
                            .join()
                            .currentPage())
                    .hasSize(1);
        }
        assertInTargetAlone("primary");
    }

    @Test
    void aTemplateThatKnowsNoEntityIsNoticedToo() {
        assertThat(application().with(UnroutedTemplates.class).refusal())
                .contains("Table seed", "plainCql", "withoutEntities", "reactiveCql")
                .doesNotContain("otherCluster", "cassandraTemplate");
    }

    @Test
    void theApplicationsStatementsNeverGoToAnotherLegacy() {
        try (var context = new TestApplication()
                .legacy(cassandra.legacy())
                .with(Elsewhere.class)
                .start()) {
            assertThat(context.getBean(CqlSession.class).execute("SELECT * FROM later"))
                    .hasSize(1);
        }
        assertThat(application().with(Elsewhere.class).refusal()).contains("another cluster or keyspace");
    }

    @Test
    void aParentsSessionIsRoutedInTheChild() {
        try (GenericApplicationContext parent = new GenericApplicationContext()) {
            parent.getBeanFactory()
                    .registerSingleton("session", cassandra.legacy().session());
            parent.refresh();
            try (var context = new TestApplication(Seeds.class).childOf(parent).start()) {
                context.getBean(CassandraTemplate.class).insert(new Seed("child"));
            }
        }
        assertInTargetAlone("child");
    }

    private static TestApplication application() {
        return new TestApplication(Seeds.class).legacy(cassandra.legacy());
    }

    /** A repository would have the tables opened before the test's own beans are made. */
    private static TestApplication withoutRepository() {
        return new TestApplication().legacy(cassandra.legacy()).with("dateline.tables.seed.buckets=2");
    }

    private static String insert(String id) {
        return "INSERT INTO seed (id) VALUES ('" + id + "')";
    }

    private static void assertInTargetAlone(String... ids) {
        assertThat(idsIn("seed_v2")).contains(ids);
        assertThat(idsIn("seed")).isEmpty();
    }

    private static List<String> idsIn(String table) {
        return cassandra
                .legacy()
                .session()
                .execute("SELECT id FROM " + table)
                .map(row -> row.getString(0))
                .all();
    }
}
