package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.DeleteOptions;
import org.springframework.data.cassandra.core.UpdateOptions;
import org.springframework.data.cassandra.core.convert.CassandraConverter;
import org.springframework.data.cassandra.core.cql.CqlTemplate;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.cql.session.DefaultSessionFactory;
import org.springframework.data.cassandra.core.cql.session.lookup.AbstractRoutingSessionFactory;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.query.Criteria;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;

/** What a template or a call's options would change for a plain repository is kept or refused. */
class TemplateSettingsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    /** One node cannot give this level, so a request that has it fails. */
    private static final ConsistencyLevel UNAVAILABLE = ConsistencyLevel.THREE;

    private static Consumer<CqlTemplate> adjustment;

    @Table
    public record Card(@Id String id, int points) {}

    @DateRouted
    interface Cards extends CassandraRepository<Card, String> {
        List<Card> findById(String id, QueryOptions options);

        void deleteById(String id, QueryOptions options);

        long removeById(String id, QueryOptions options);

        @Query("UPDATE card SET points = 0 WHERE id = ?0")
        boolean reset(String id, QueryOptions options);
    }

    static class OwnTemplate {
        @Bean
        CassandraTemplate cassandraTemplate(CqlSession session, CassandraConverter converter) {
            CqlTemplate cql = new CqlTemplate(session);
            adjustment.accept(cql);
            return new CassandraTemplate(cql, converter);
        }
    }

    @BeforeAll
    static void createTable() {
        cassandra.legacy().session().execute("CREATE TABLE card (id text PRIMARY KEY, points int)");
    }

    private static TestApplication application(Consumer<CqlTemplate> template) {
        adjustment = template;
        return new TestApplication(Cards.class).legacy(cassandra.legacy()).with(OwnTemplate.class);
    }

    @Test
    void legacyKeepsTheTemplatesConsistencyLevel() {
        try (var context =
                application(cql -> cql.setConsistencyLevel(UNAVAILABLE)).start()) {
            Cards cards = context.getBean(Cards.class);
            assertThatThrownBy(() -> cards.findById("a")).hasMessageContaining("THREE");
            assertThatThrownBy(() -> cards.save(new Card("a", 1))).hasMessageContaining("THREE");
        }
        try (var context = application(cql -> cql.setConsistencyLevel(UNAVAILABLE))
                .with("dateline.legacy.consistency=one")
                .start()) {
            assertThat(context.getBean(Cards.class).findById("a")).isEmpty();
        }
    }

    @Test
    void anExecutionProfileGivesItsConsistencyLevel() {
        var strict = cassandra
                .legacy()
                .session()
                .getContext()
                .getConfig()
                .getDefaultProfile()
                .withString(DefaultDriverOption.REQUEST_CONSISTENCY, UNAVAILABLE.name());
        try (var context = application(
                        cql -> cql.setExecutionProfileResolver(statement -> statement.setExecutionProfile(strict)))
                .start()) {
            Cards cards = context.getBean(Cards.class);
            assertThatThrownBy(() -> cards.findById("a")).hasMessageContaining("THREE");
            assertThat(cards.findById(
                            "a",
                            QueryOptions.builder().executionProfile("default").build()))
                    .isEmpty();
        }
    }

    @Test
    void optionsThatOnlySpringDataCanApplyAreLeftToItOrRefused() {
        try (var context = application(cql -> {}).start()) {
            Cards cards = context.getBean(Cards.class);
            Card card = cards.save(new Card("kept", 1));
            for (QueryOptions options : List.of(
                    DeleteOptions.builder()
                            .ifCondition(Criteria.where("points").is(9))
                            .build(),
                    DeleteOptions.builder().withIfExists().build(),
                    UpdateOptions.builder()
                            .ifCondition(Criteria.where("points").is(9))
                            .build(),
                    DeleteOptions.builder().timestamp(1).build())) {
                assertThatThrownBy(() -> cards.removeById("kept", options))
                        .isInstanceOf(InvalidDataAccessApiUsageException.class);
            }
            QueryOptions tuning = QueryOptions.builder()
                    .pageSize(7)
                    .timeout(Duration.ofSeconds(9))
                    .build();
            cards.deleteById(
                    "kept",
                    DeleteOptions.builder()
                            .ifCondition(Criteria.where("points").is(9))
                            .build());
            cards.deleteById("kept", DeleteOptions.builder().timestamp(1).build());
            assertThat(cards.findById("kept", tuning)).containsExactly(card);
            assertThat(cards.reset("kept", tuning)).isTrue();
            assertThat(cards.findById("kept")).contains(new Card("kept", 0));
        }
    }

    @Test
    void aTemplateOnAnotherSessionOrAMissingKeyspaceIsRefused() {
        assertThat(application(cql -> cql.setSession(cassandra.legacy().node().session()))
                        .refusal())
                .contains("another session");
        assertThat(application(cql -> cql.setKeyspace(CqlIdentifier.fromCql("elsewhere")))
                        .refusal())
                .contains("elsewhere");

        AbstractRoutingSessionFactory perTenant = new AbstractRoutingSessionFactory() {
            @Override
            protected Object determineCurrentLookupKey() {
                return "a";
            }
        };
        perTenant.setTargetSessionFactories(
                Map.of("a", new DefaultSessionFactory(cassandra.legacy().session())));
        perTenant.afterPropertiesSet();
        assertThat(application(cql -> cql.setSessionFactory(perTenant)).refusal())
                .contains("Cards chooses its session for each call");
    }
}
