package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.RecordingSession;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.CassandraManagedTypes;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** An application from which the annotation has been removed, while the starter is still present. */
class UnroutedTablesTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Table("ticket")
    public record Ticket(@Id String id, String body) {}

    @Table("other")
    public record Other(@Id String id) {}

    @DateRouted(account = "id")
    interface Routed extends CassandraRepository<Ticket, String> {}

    interface Plain extends CassandraRepository<Ticket, String> {}

    interface Others extends CassandraRepository<Other, String> {}

    static class EntityAlone {
        @Bean
        CassandraManagedTypes entities() {
            return CassandraManagedTypes.from(Ticket.class);
        }
    }

    @BeforeEach
    void createTable() {
        cassandra.legacy().session().execute("CREATE TABLE ticket (id text PRIMARY KEY, body text)");
    }

    @Test
    void rowsInTheTargetStopEveryDirectUseOfTheTable() {
        application(Routed.class)
                .with("dateline.tables.ticket.route.phase=TARGET")
                .start()
                .close();

        assertThat(application(Plain.class).refusal())
                .contains("Table ticket", "TARGET", "the repository Plain", "@DateRouted", "back to LEGACY");
        assertThat(application(Plain.class)
                        .with("spring.main.lazy-initialization=true")
                        .refusal())
                .contains("the repository Plain");
        assertThat(application(Others.class).with(EntityAlone.class).refusal()).contains("the entity Ticket");
        application(Others.class).start().close();

        try (FaultProxy link = FaultProxy.to(cassandra.legacy().node())) {
            link.cut();
            try (ConfigurableApplicationContext inOutage = new TestApplication(Plain.class)
                    .connect("spring.cassandra", link, cassandra.legacy().name())
                    .start()) {
                link.restore();
                assertThatThrownBy(() -> inOutage.getBean(Plain.class).findById("a"))
                        .hasRootCauseInstanceOf(ConfigurationException.class);
            }
        }
    }

    @Test
    void oneAccountPastLegacyStopsItUntilThatIsRolledBack() {
        move(Move.to(Phase.DUAL_WRITE, Scope.accounts("a")));
        assertThat(application(Plain.class).refusal()).contains("DUAL_WRITE");

        move(Move.rollback(Phase.LEGACY, Scope.all()));
        try (ConfigurableApplicationContext context = application(Plain.class).start()) {
            assertThat(context.getBean(Plain.class).count()).isZero();
        }
    }

    @Test
    void anApplicationThatNeverMovedATableOnlyAsksForTheStoresTimeZone() {
        RecordingSession session = RecordingSession.of(cassandra.legacy().session());

        new TestApplication(Plain.class).legacy(session).start().close();

        assertThat(session.executed()).singleElement().asString().contains("(timestamp)", "system.local");
    }

    private void move(Move move) {
        try (ConfigurableApplicationContext context =
                application(Routed.class).with("dateline.control.poll=100ms").start()) {
            context.getBean(Dateline.class).migration("ticket").move(move, Duration.ofSeconds(30));
        }
    }

    private TestApplication application(Class<?> repository) {
        return new TestApplication(repository).legacy(cassandra.legacy());
    }
}
