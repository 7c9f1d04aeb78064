package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Phase;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.SharedNodes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

/** The factory's jar on real Spark, beside the connector and its older driver. */
@EnabledForJreRange(max = JRE.JAVA_17, disabledReason = "Spark 3.5 supports no JDK after 17")
@Tag("slow")
class RoutingConnectionFactoryIT {

    @Test
    void routesADataFrameByAccountAndMonth(@TempDir Path home) throws Exception {
        Submission.pack(DevicePrefix.class, home.resolve("accounts.jar"));
        Submission.pack(PositionLoader.class, home.resolve("loader.jar"));
        Files.createSymbolicLink(home.resolve("jars"), Path.of(System.getProperty("spark.jars")));
        try (Fleet fleet = new Fleet(new DevicePrefix())) {
            fleet.migration.move(
                    Move.to(Phase.READ_TARGET, Scope.accounts("a0 a1").from(Fleet.START))
                            .forced(),
                    Fleet.PATIENCE);
            fleet.migration.move(
                    Move.to(Phase.TARGET, Scope.accounts("a0").from(Fleet.START))
                            .forced(),
                    Fleet.PATIENCE);

            try (Submission job = new Submission(home, options(fleet), "loader.jar", fleet.legacy.name())) {
                assertThat(job.endsWith(0))
                        .contains("read 100 of one device")
                        .containsPattern("scan refused: .*Table position: .*token");
            }

            for (String device : List.of("a0-new", "a1-new", "a2-new")) {
                assertThat(rows(fleet.legacy.session(), "position", device))
                        .hasSize(device.equals("a0-new") ? 0 : PositionLoader.ROWS_PER_DEVICE);
                assertThat(rows(fleet.target.session(), "position_2025_01", device))
                        .hasSize(48);
                assertThat(rows(fleet.target.session(), "position_2025_02", device))
                        .hasSize(52);
                assertThat(rows(fleet.dateline.session(), "position", device))
                        .hasSize(PositionLoader.ROWS_PER_DEVICE)
                        .allMatch(row -> row.getString("body").startsWith("loaded "));
            }
            assertThat(fleet.migration.status().instances())
                    .as("the job has deregistered")
                    .hasSize(1);
        } finally {
            Files.delete(home.resolve("jars"));
        }
    }

    private static List<String> options(Fleet fleet) {
        String jars = String.join(
                ",", System.getProperty("connector.jar"), System.getProperty("factory.jar"), "accounts.jar");
        List<String> options = new ArrayList<>(
                List.of("--master", "local[2]", "--jars", jars, "--class", PositionLoader.class.getName()));
        for (String setting : List.of(
                "spark.cassandra.connection.factory=" + RoutingConnectionFactory.class.getName(),
                "spark.cassandra.connection.host=" + SharedNodes.legacy().hostAndPort(),
                "spark.cassandra.connection.timeoutMS=30000",
                "spark.dateline.target.connection.host=" + SharedNodes.target().hostAndPort(),
                "spark.dateline.target.connection.timeoutMS=30000",
                "spark.dateline.target.keyspace." + fleet.legacy.name() + "=" + fleet.target.name())) {
            options.addAll(List.of("--conf", setting));
        }
        return options;
    }

    private static List<Row> rows(CqlSession session, String table, String device) {
        return session.execute("SELECT device, body FROM " + table).all().stream()
                .filter(row -> row.getString("device").equals(device))
                .toList();
    }
}
