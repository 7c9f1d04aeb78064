package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Split;
import io.dateline.internal.model.TableConfig;
import io.dateline.testkit.CassandraExtension;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.query.CassandraPageRequest;
import org.springframework.data.cassandra.repository.AllowFiltering;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;

/** Finders on indexes, and repositories of views, once the rows are in month tables of the target. */
class IndexesAndViewsTest {
    private static final Instant JANUARY = Instant.parse("2024-01-10T00:00:00Z");
    private static final Instant FEBRUARY = Instant.parse("2024-02-03T00:00:00Z");

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Table("licence")
    public record Licence(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String team,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            String email,
            String owner) {}

    @Table("licence_by_owner")
    public record Owned(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String owner,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            @PrimaryKeyColumn(ordinal = 2) String team) {}

    @DateRouted(time = "at", split = Split.MONTH, buckets = 2)
    interface Licences extends CassandraRepository<Licence, MapId> {
        List<Licence> findByEmail(String email);

        Slice<Licence> readByEmail(String email, Pageable page);

        List<Licence> findByTeamAndEmail(String team, String email);

        @AllowFiltering
        List<Licence> findByEmailIn(List<String> emails);

        long deleteByTeamAndEmail(String team, String email);
    }

    interface Owners extends CassandraRepository<Owned, MapId> {
        List<Owned> findByOwner(String owner);
    }

    @DateRouted
    interface AnnotatedOwners extends CassandraRepository<Owned, MapId> {
        List<Owned> findByOwnerOrderByAtDesc(String owner);
    }

    @Test
    void theyAreRoutedWithTheirTable() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute(
                "CREATE TABLE licence (team text, at timestamp, email text, owner text, PRIMARY KEY (team, at))");
        legacy.execute("CREATE INDEX ON licence (email) USING 'sai' WITH OPTIONS = {'case_sensitive': 'false'}");
        legacy.execute("CREATE MATERIALIZED VIEW licence_by_owner AS SELECT owner, at, team FROM licence "
                + "WHERE owner IS NOT NULL AND at IS NOT NULL AND team IS NOT NULL PRIMARY KEY (owner, at, team)");
        try (ConfigurableApplicationContext context = new TestApplication(
                        Licences.class, Owners.class, AnnotatedOwners.class)
                .legacy(cassandra.legacy())
                .target(cassandra.target())
                .with(
                        "dateline.tables.licence.route.phase=TARGET",
                        "dateline.tables.licence.route.cutover=2024-01-01",
                        "dateline.control.poll=100ms")
                .start()) {
            Licences licences = context.getBean(Licences.class);
            Licence first = licences.save(new Licence("red", JANUARY, "Ann@Example.org", "bob"));
            Licence second = licences.save(new Licence("blue", FEBRUARY, "ann@example.org", "ann"));
            Licence sold = licences.save(new Licence("red", JANUARY, first.email(), "ann"));

            assertThat(licences.findByEmail("ANN@example.org")).containsExactlyInAnyOrder(sold, second);
            assertThat(licences.findByTeamAndEmail("red", "ann@example.org")).containsExactly(sold);
            Slice<Licence> page = licences.readByEmail("ann@example.org", CassandraPageRequest.first(1));
            assertThat(page.and(licences.readByEmail("ann@example.org", page.nextPageable())))
                    .containsExactly(sold, second);
            assertThat(licences.findByEmailIn(List.of("ann@example.org"))).containsExactly(second);
            assertThat(licences.deleteByTeamAndEmail("red", "ann@example.org")).isZero();

            assertThat(context.getBean(Owners.class).findByOwner("bob")).isEmpty();
            assertThat(context.getBean(Owners.class).findByOwner("ann"))
                    .extracting(Owned::team)
                    .containsExactly("red", "blue");
            assertThat(context.getBean(AnnotatedOwners.class).findByOwnerOrderByAtDesc("ann"))
                    .extracting(Owned::team)
                    .containsExactly("blue", "red");
            assertThat(legacy.execute("SELECT * FROM licence_by_owner")).isEmpty();
            assertThat(TableConfig.of(context.getBean(Dateline.class)
                                    .tables()
                                    .get(0)
                                    .spec())
                            .statements())
                    .containsKeys("Licences.findByEmail", "Licences.findByTeamAndEmail", "Owners.findByOwner");
        }
    }
}
