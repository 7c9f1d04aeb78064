package io.dateline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RecordingSessionTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void recordsEachBatchAndPage() {
        RecordingSession session = RecordingSession.of(cassandra.legacy().session());
        session.execute("CREATE TABLE a (p int PRIMARY KEY)");
        session.execute("CREATE TABLE \"B\" (p int PRIMARY KEY)");
        session.clear();

        String insert = "INSERT INTO a (p) VALUES (?)";
        String delete = "DELETE FROM " + cassandra.legacy() + ".\"B\" WHERE p = 1";
        session.execute(BatchStatement.newInstance(
                BatchType.UNLOGGED, session.prepare(insert).bind(1), SimpleStatement.newInstance(delete)));
        assertThat(session.execute(
                                SimpleStatement.newInstance("SELECT p FROM a").setPageSize(1))
                        .all())
                .hasSize(1);

        assertThat(session.executed())
                .containsExactly(
                        "BEGIN UNLOGGED BATCH " + insert + "; " + delete + "; APPLY BATCH",
                        "SELECT p FROM a",
                        "SELECT p FROM a");
        assertThat(session.prepared()).containsExactly(insert);
        assertThat(session.tables()).containsExactly("a", "B");
        assertThat(session.execute("INSERT INTO a (p) VALUES (1) IF NOT EXISTS").wasApplied())
                .isFalse();
    }
}
