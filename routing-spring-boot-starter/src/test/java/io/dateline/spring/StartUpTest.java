package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.spring.autoconfigure.Sessions;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.BasicMapId;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactoryBean;
import org.springframework.data.repository.NoRepositoryBean;

/** What stops an application from starting, and what must not. */
class StartUpTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Table("note")
    public record Note(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String owner,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            String body) {}

    @Table("note")
    public record Misfit(@Id String owner, Instant at, UUID body, String extra) {}

    @Table(value = "note", keyspace = "elsewhere")
    public record Elsewhere(@Id String owner, Instant at) {}

    @Table("memo")
    public record Memo(@Id String id, Fix.Place place) {}

    @NoRepositoryBean
    interface Base extends CassandraRepository<Note, MapId> {}

    @DateRouted(time = "at", account = "owner")
    interface Notes extends Base {
        List<Note> findByOwner(String owner);
    }

    @DateRouted
    interface Memos extends CassandraRepository<Memo, String> {}

    interface PlainMemos extends CassandraRepository<Memo, String> {}

    interface Unrouted extends Base {}

    interface Unannotated extends RoutedRepository<Note, MapId> {}

    @DateRouted(time = "at", account = "owner", buckets = 2)
    interface Disagreeing extends Base {}

    @DateRouted(time = "when")
    interface UnknownTime extends Base {}

    @DateRouted(time = "body")
    interface TimeOutsideKey extends Base {}

    @DateRouted(buckets = 0)
    interface NoBuckets extends Base {}

    @DateRouted
    interface Misfits extends CassandraRepository<Misfit, String> {}

    @DateRouted
    interface OtherKeyspace extends CassandraRepository<Elsewhere, String> {}

    interface Greeter {
        String greet();
    }

    static class GreeterImpl implements Greeter {
        @Override
        public String greet() {
            return "hello";
        }
    }

    @DateRouted(time = "at", account = "owner")
    interface WithFragment extends Base, Greeter {}

    @DateRouted(time = "at")
    interface Accountless extends Base {}

    static class Customizing {
        @Bean
        DatelineCustomizer accounts() {
            return new DatelineCustomizer() {
                @Override
                public void customizeTable(String name, TableSpec.Builder table) {
                    table.account(key -> name + ":" + key.getString("owner"));
                }
            };
        }
    }

    /** Named as ahead-of-time processing names what it generates. */
    public static class Notes__AotRepository {
        public List<Note> findByOwner(String owner) {
            throw new AssertionError("would read legacy alone");
        }
    }

    static class Generating extends FactoryBeanEditor {
        @Override
        void edit(CassandraRepositoryFactoryBean<?, ?, ?> factory) {
            factory.setCustomImplementation(new Notes__AotRepository());
        }
    }

    abstract static class FactoryBeanEditor implements BeanPostProcessor {
        abstract void edit(CassandraRepositoryFactoryBean<?, ?, ?> factory);

        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
            if (bean instanceof CassandraRepositoryFactoryBean<?, ?, ?> factory) {
                edit(factory);
            }
            return bean;
        }
    }

    @BeforeAll
    static void createTables() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE note (owner text, at timestamp, body text, PRIMARY KEY (owner, at))");
        legacy.execute("CREATE TYPE place (city text, zip int)");
        legacy.execute("CREATE TABLE memo (id text PRIMARY KEY, place frozen<place>)");
    }

    private static TestApplication application(Class<?>... repositories) {
        return new TestApplication(repositories).legacy(cassandra.legacy());
    }

    static Stream<Arguments> wrongRepositories() {
        return Stream.of(
                arguments(Unannotated.class, "Unannotated extends RoutedRepository. Add @DateRouted"),
                arguments(UnknownTime.class, "@DateRouted(time) on UnknownTime: Note has no property 'when'"),
                arguments(TimeOutsideKey.class, "body"),
                arguments(NoBuckets.class, "Table note: buckets must be from 1"),
                arguments(Misfits.class, "property 'body' is stored as a UUID, but column \"body\" is text"),
                arguments(Misfits.class, "property 'extra' needs a column \"extra\""),
                arguments(OtherKeyspace.class, "elsewhere"));
    }

    @ParameterizedTest
    @MethodSource("wrongRepositories")
    void aWrongRepositoryIsRefusedWithItsReason(Class<?> repository, String reason) {
        assertThat(application(repository).refusal()).contains(reason);
    }

    @Test
    void theAnnotationsOfATableMustAgree() {
        assertThat(application(Notes.class, Disagreeing.class).refusal()).contains("must agree", "2 bucket(s)");
    }

    @Test
    void aGeneratedImplementationIsDropped() {
        try (var context = application(Notes.class).with(Generating.class).start()) {
            assertThat(context.getBean(Notes.class).findByOwner("nobody")).isEmpty();
        }
    }

    @Test
    void wrongSettingsAreRefusedEvenWhereBeansAreLazy() {
        assertThat(application(Notes.class)
                        .with("spring.main.lazy-initialization=true", "dateline.tables.notes.zone=UTC")
                        .refusal())
                .contains("dateline.tables.notes is not the table", "[memo, note]");
        assertThat(application(Notes.class)
                        .with("dateline.tables.note.route.phase=TARGET")
                        .refusal())
                .contains("cutover");
    }

    @Test
    void lazyRepositoriesAreRoutedAndPlainOnesUntouched() {
        try (var context = application(Notes.class, PlainMemos.class)
                .with("spring.main.lazy-initialization=true")
                .start()) {
            Note note = new Note("lazy", Instant.EPOCH, "text");
            context.getBean(Notes.class).save(note);
            context.getBean(PlainMemos.class).save(new Memo("m", null));

            assertThat(context.getBean(Notes.class)
                            .findAllById(List.of(BasicMapId.id("owner", "lazy").with("at", Instant.EPOCH))))
                    .containsExactly(note);
            assertThat(context.getBean(PlainMemos.class).existsById("m")).isTrue();
            assertThat(context.getBean(Dateline.class).tables())
                    .extracting(table -> table.spec().name())
                    .containsExactly("note");
        }
    }

    @Test
    void fragmentsAndUnannotatedRepositoriesAreNoBypasses() {
        try (var context = application(Unrouted.class, WithFragment.class)
                .with("dateline.tables.note.acknowledge=Greeter")
                .start()) {
            assertThat(context.getBean(WithFragment.class).greet()).isEqualTo("hello");
            assertThat(TableConfig.of(context.getBean(Dateline.class)
                                    .tables()
                                    .get(0)
                                    .spec())
                            .bypasses())
                    .isEmpty();
        }
    }

    @Test
    void customizersCompleteTheTable() {
        try (var context =
                application(Accountless.class).with(Customizing.class).start()) {
            assertThat(TableConfig.of(context.getBean(Dateline.class)
                                    .tables()
                                    .get(0)
                                    .spec())
                            .accountFunction())
                    .isNotNull();
        }
    }

    @Test
    void aDeadTargetDoesNotStopAnApplicationThatIsOnLegacy() {
        try (FaultProxy target = FaultProxy.to(SharedNodes.target())) {
            target.cut();
            try (var context = application(Notes.class)
                    .connect("dateline.target", target, "absent")
                    .start()) {
                assertThat(context.getBean(Notes.class).findByOwner("nobody")).isEmpty();
                assertThat(context.getBeansOfType(CqlSession.class)).hasSize(1);
            }
        }
    }

    @Test
    void aRetiredLegacyNeedsNoConnectionAndTheTargetClosesWithTheApplication() {
        cassandra.target().session().execute("CREATE TYPE place (city text, zip int)");
        CqlSession[] opened = new CqlSession[1];
        try (FaultProxy legacy = FaultProxy.to(SharedNodes.legacy())) {
            legacy.cut();
            Supplier<TestApplication> retired = () -> new TestApplication(Memos.class)
                    .connect("spring.cassandra", legacy, "gone")
                    .target(cassandra.target())
                    .with("dateline.tables.memo.legacy-retired=true", "dateline.tables.memo.route.phase=TARGET");
            String token = retired.get().refusal().replaceFirst(".*confirm: (\\S+)\\.", "$1");
            try (var context =
                    retired.get().with("dateline.tables.memo.confirm=" + token).start()) {
                Memo memo = new Memo("m", new Fix.Place("Oslo", 1));
                context.getBean(Memos.class).save(memo);

                assertThat(context.getBean(Memos.class).findAll()).containsExactly(memo);
                opened[0] = org.springframework.test.util.ReflectionTestUtils.invokeMethod(
                        context.getBean(Sessions.class), "target");
            }
        }
        assertThat(opened[0].isClosed()).isTrue();
    }
}
