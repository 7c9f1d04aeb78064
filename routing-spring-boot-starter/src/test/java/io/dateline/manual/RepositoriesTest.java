package io.dateline.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.spring.DateRouted;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.RoutedRepository;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.data.cassandra.test.autoconfigure.DataCassandraTest;
import org.springframework.context.annotation.Bean;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.mapping.Column;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** The manual's Spring examples, in the test slice that an application would use, on tables that Boot creates. */
@DirtiesContext
@DataCassandraTest(
        properties = {"spring.cassandra.schema-action=create", "spring.cassandra.config=classpath:quick-driver.conf"})
class RepositoriesTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @DateRouted(time = "recordedAt", account = "accountId", split = Split.MONTH, buckets = 10)
    interface Positions extends RoutedRepository<Position, MapId> {}

    @Table
    public record Device(@Id @Column("device_id") String id) {}

    @DateRouted
    interface Devices extends CassandraRepository<Device, String> {}

    @SpringBootConfiguration
    @AutoConfigurationPackage
    @EnableCassandraRepositories(considerNestedRepositories = true)
    static class Application {
        // region customizer
        @Bean
        DatelineCustomizer accountFromDeviceId() {
            return new DatelineCustomizer() {
                @Override
                public void customizeTable(String name, TableSpec.Builder table) {
                    if (name.equals("device")) {
                        table.account(key -> key.getString("device_id").substring(0, 4));
                    }
                }
            };
        }
        // endregion
    }

    // region properties
    @DynamicPropertySource
    static void legacy(DynamicPropertyRegistry properties) {
        properties.add("spring.cassandra.contact-points", SharedNodes.legacy()::hostAndPort);
        properties.add("spring.cassandra.local-datacenter", SharedNodes.legacy()::datacenter);
        properties.add(
                "spring.cassandra.keyspace-name", () -> cassandra.legacy().name());
    }
    // endregion

    @Test
    void queries(@Autowired PositionRepository repository, @Autowired Positions positions) {
        Instant day = Instant.parse("2024-02-01T00:00:00Z");
        Position first = repository.save(new Position(42, "bus-7", day, 1));
        Position second = repository.save(new Position(42, "bus-7", day.plusSeconds(1), 2));
        String cursor = null;

        // region queries
        record Daily(Instant window, double avgSpeed) {}

        Query vehicle = Query.where(Condition.eq("accountId", 42), Condition.eq("vehicleId", "bus-7"));

        Page<Position> page = positions.page(
                vehicle.orderBy(Order.desc("recordedAt")).limit(50).after(cursor));
        List<Daily> days = positions.find(
                vehicle.select(Field.avg("speed")).groupBy(Field.window("recordedAt", ChronoUnit.DAYS)), Daily.class);
        // endregion

        assertThat(repository.findTop100ByAccountIdAndVehicleIdOrderByRecordedAtDesc(42, "bus-7"))
                .containsExactly(second, first);
        assertThat(page.items()).containsExactly(second, first);
        assertThat(days).containsExactly(new Daily(day, 1.5));
    }

    @Test
    void theCustomizerGivesOneTableItsAccount(@Autowired Dateline dateline) {
        assertThat(dateline.tables())
                .filteredOn(table -> TableConfig.of(table.spec()).accountFunction() != null)
                .extracting(table -> table.spec().name())
                .containsExactly("device");
    }
}
