package io.dateline.testkit;

import static com.datastax.oss.driver.api.core.config.DefaultDriverOption.METADATA_SCHEMA_REFRESHED_KEYSPACES;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QuickSchemaSessionBuilderTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @BeforeAll
    static void createSchema() {
        CqlSession session = cassandra.legacy().session();
        session.execute("CREATE TYPE place (name text)");
        session.execute("CREATE TABLE t (p int PRIMARY KEY, v text, at place)");
        session.execute("CREATE INDEX ON t (v)");
    }

    static Stream<List<String>> filters() {
        String own = cassandra.legacy().name();
        return Stream.of(
                List.of(own), List.of("/" + own + "|system_auth/"), List.of("/none/"), List.of("system_views"));
    }

    @ParameterizedTest
    @MethodSource("filters")
    void hasTheMetadataOfTheDriversOwnSession(List<String> filter) {
        try (CqlSession quick = open(new QuickSchemaSessionBuilder(), filter);
                CqlSession plain = open(CqlSession.builder(), filter)) {
            assertThat(quick.getMetadata().getKeyspaces())
                    .isEqualTo(plain.getMetadata().getKeyspaces());
        }
    }

    private static CqlSession open(CqlSessionBuilder builder, List<String> filter) {
        CassandraNode node = cassandra.legacy().node();
        return builder.addContactPoint(node.contactPoint())
                .withLocalDatacenter(node.datacenter())
                .withConfigLoader(Endpoint.driverConfig()
                        .withStringList(METADATA_SCHEMA_REFRESHED_KEYSPACES, filter)
                        .build())
                .build();
    }
}
