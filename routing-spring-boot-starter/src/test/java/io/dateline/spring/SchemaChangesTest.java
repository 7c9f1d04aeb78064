package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.mapping.Frozen;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.mapping.UserDefinedType;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;

/** A repository goes on working while its table and types change under it. */
class SchemaChangesTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @UserDefinedType("stop")
    record Stop(String name) {}

    @Table("trip")
    record Trip(@Id int id, String title, List<@Frozen Stop> stops) {}

    @DateRouted
    interface Trips extends CassandraRepository<Trip, Integer> {
        @Query("SELECT * FROM trip WHERE id = ?0")
        Map<String, Object> whole(int id);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void savesAndReadsGoOn(boolean routed) {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TYPE stop (name text)");
        legacy.execute("CREATE TABLE trip (id int PRIMARY KEY, card text, stops list<frozen<stop>>, title text)");
        TestApplication application = new TestApplication(Trips.class).legacy(cassandra.legacy());
        if (routed) {
            application.target(cassandra.target()).with("dateline.tables.trip.route.phase=READ_TARGET");
        }
        Trip before = new Trip(1, "before", List.of(new Stop("a")));
        Trip after = new Trip(2, "after", List.of(new Stop("b")));

        try (ConfigurableApplicationContext context = application.start()) {
            Trips trips = context.getBean(Trips.class);
            trips.save(before);

            legacy.execute("ALTER TABLE trip DROP card");
            legacy.execute("ALTER TABLE trip ADD email text");
            legacy.execute("ALTER TYPE stop ADD minutes int");
            trips.save(after);

            assertThat(trips.findAll()).containsExactlyInAnyOrder(before, after);
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(trips.whole(2)).containsOnlyKeys("id", "email", "stops", "title"));
        }
    }
}
