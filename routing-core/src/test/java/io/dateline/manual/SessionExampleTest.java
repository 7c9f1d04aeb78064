package io.dateline.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.testkit.CassandraExtension;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example of docs/session.md. */
class SessionExampleTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void routesRawCql() {
        CqlSession legacySession = cassandra.legacy().session();
        CqlSession targetSession = cassandra.target().session();
        legacySession.execute(
                "CREATE TABLE position (vehicle text, at timestamp, speed int, PRIMARY KEY (vehicle, at))");
        Instant now = Instant.now();
        Instant cutover = now.minusSeconds(60);

        // region session
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacySession))
                .target(Store.of(targetSession))
                .build();
        dateline.open(TableSpec.builder("position")
                .time("at")
                .target(Layout.of(Split.MONTH).withBuckets(4))
                .route(Route.of(Phase.READ_TARGET, cutover))
                .build());

        CqlSession session = dateline.session();
        session.execute("INSERT INTO position (vehicle, at, speed) VALUES ('van-1', ?, 50) IF NOT EXISTS", now);
        ResultSet latest =
                session.execute("SELECT at, speed FROM position WHERE vehicle = 'van-1' ORDER BY at DESC LIMIT 1");
        // endregion

        assertThat(latest.one().getInt("speed")).isEqualTo(50);
        session.close();
        assertThat(legacySession.isClosed()).isTrue();
    }
}
