package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;

/** Which tables the settings route. */
class AllTablesTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Table(value = "shipment", keyspace = "#{@environment.getProperty('test.keyspace')}")
    public record Shipment(@Id String id) {}

    @DateRouted
    interface Shipments extends CassandraRepository<Shipment, String> {}

    @BeforeAll
    static void createTables() {
        for (String table : List.of("order_line", "\"Invoice\"", "scratch_1", "audit")) {
            cassandra.legacy().session().execute("CREATE TABLE " + table + " (id text PRIMARY KEY)");
        }
        cassandra.legacy().session().execute("CREATE TABLE event_2024 (id text, at timestamp, PRIMARY KEY (id, at))");
    }

    @Test
    void allTablesAreThoseOfTheApplicationEvenOnceLegacysIsGone() {
        try (var context =
                all().with("dateline.tables.orderline.route.phase=TARGET").start()) {
            assertThat(routed(context)).containsExactly("Invoice", "event", "order_line");
            context.getBean(CqlSession.class).execute("INSERT INTO order_line (id) VALUES ('a')");
        }
        try (var context = all().with(
                        "dateline.control.write-deadline=500ms",
                        "dateline.control.grace=600ms",
                        "dateline.sync.splits=1")
                .start()) {
            assertThat(routed(context)).containsExactly("Invoice", "event", "order_line");
            assertThat(context.getBean(Dateline.class)
                            .sync("order_line")
                            .retire()
                            .await()
                            .retired())
                    .isTrue();
        }
        cassandra.legacy().session().execute("DROP TABLE order_line");
        try (var context = all().start()) {
            assertThat(routed(context)).containsExactly("Invoice", "event", "order_line");
            assertThat(context.getBean(CqlSession.class).execute("SELECT * FROM order_line"))
                    .hasSize(1);
        }
    }

    @Test
    void anEntityMayNameAnotherKeyspace() {
        try (TestKeyspace other = cassandra.legacy().node().newKeyspace()) {
            cassandra.legacy().session().execute("CREATE TABLE " + other.name() + ".shipment (id text PRIMARY KEY)");
            cassandra.legacy().session().execute("CREATE TABLE " + other.name() + ".parcel (id text PRIMARY KEY)");
            try (var context = new TestApplication(Shipments.class)
                    .legacy(cassandra.legacy())
                    .with(
                            "test.keyspace=" + other.name(),
                            "dateline.control.poll=100ms",
                            "dateline.keyspaces." + other.name() + ".all-tables=true",
                            "dateline.tables.shipment.route.phase=TARGET")
                    .start()) {
                context.getBean(Shipments.class).save(new Shipment("a"));
                context.getBean(CassandraTemplate.class).insert(new Shipment("b"));

                assertThat(routed(context)).containsExactly(other.name() + ".parcel", other.name() + ".shipment");
                assertThat(cassandra.legacy().session().execute("SELECT * FROM " + other.name() + ".shipment_v2"))
                        .hasSize(2);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dateline.tables.audits=                                                    | dateline.tables.audits is not the table
            dateline.tables.audit.keyspace=absent                                      | nor one in keyspace absent
            dateline.tables.audit=; dateline.tables.b.name=AUDIT                       | are both the table audit
            dateline.tables.audit.time=when                                            | when
            dateline.all-tables=true; dateline.except-tables=audits                    | except-tables lists 'audits'
            dateline.all-tables=true; dateline.except-tables=audit; dateline.tables.audit= | Remove one of the two
            dateline.except-tables=audit                                               | no effect without
            dateline.keyspaces.absent.target=other                                     | not the keyspace of any routed table
            """)
    void aWrongNameStopsStartUp(String properties, String reason) {
        assertThat(new TestApplication()
                        .legacy(cassandra.legacy())
                        .with(properties.split("; "))
                        .refusal())
                .contains(reason);
    }

    private static TestApplication all() {
        return new TestApplication()
                .legacy(cassandra.legacy())
                .with(
                        "dateline.control.poll=100ms",
                        "dateline.all-tables=true",
                        "dateline.except-tables=scratch_*, AUDIT",
                        "dateline.tables.event.time=at",
                        "dateline.tables.event.legacy.split=year");
    }

    private static List<String> routed(ConfigurableApplicationContext context) {
        return context.getBean(Dateline.class).tables().stream()
                .map(table -> table.spec().qualifiedName())
                .toList();
    }
}
