package io.dateline.sample.demo;

import io.dateline.sample.Position;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.data.cassandra.core.CassandraOperations;
import org.springframework.data.cassandra.core.cql.CqlOperations;
import org.springframework.stereotype.Component;

/** Keeps the tables of {@code demo.cql} with plain CQL, which knows nothing of Dateline. */
@Component
@ConditionalOnBooleanProperty("demo.simulate")
class Logbook {
    private final CqlOperations cql;

    Logbook(CassandraOperations template) {
        this.cql = template.getCqlOperations();
    }

    void note(Position position) {
        cql.execute(
                "INSERT INTO activity (account, hour, vehicle, last_speed) VALUES (?, ?, ?, ?)",
                position.account(),
                position.recordedAt().truncatedTo(ChronoUnit.HOURS),
                position.vehicle(),
                position.speed());
        cql.execute(
                "UPDATE vehicle SET last_seen = ? WHERE account = ? AND name = ?",
                position.recordedAt(),
                position.account(),
                position.vehicle());
    }
}
