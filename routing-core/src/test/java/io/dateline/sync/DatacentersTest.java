package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dateline.Dateline;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.StoreHealth;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraCluster;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Legacy has two datacenters of one node each, and the application runs in the first. */
@Tag("slow")
class DatacentersTest {
    private static final int ROWS = 50;

    @Test
    void withOneDownInstancesStartAndServeAndMovesSayWhatTheyNeed() {
        try (CassandraCluster cluster = CassandraNode.builder()
                        .durable()
                        .setting("phi_convict_threshold", 5)
                        .jvmOptions("-Dcassandra.fd_initial_value_ms=1000", "-Dcassandra.fd_max_interval_ms=2000")
                        .startDatacenters(1, 1);
                TestKeyspace target = SharedNodes.target().newKeyspace()) {
            TestKeyspace legacy = cluster.newKeyspace();
            CassandraNode remote = cluster.nodes().get(1);
            Fleet.create(legacy, ROWS);
            try (Dateline running = Fleet.open(legacy.session(), target.session(), Fleet.PATIENT)) {
                Migration migration = running.migration("position");
                Sync sync = running.sync("position").with(Fleet.OPTIONS.withSplits(1));
                assertThat(sync.migrate(Scope.percent(50).from(Fleet.EVERYTHING.from()))
                                .await()
                                .stoppedBecause())
                        .isNull();
                migration.move(Move.to(Phase.SHADOW_READ, Fleet.EVERYTHING), Fleet.WAIT);
                assertThat(running.health()).allMatch(store -> store.problem() == null && store.limitation() == null);

                remote.kill();
                servesEveryRow(running);
                await().atMost(Fleet.WAIT)
                        .until(() -> Objects.toString(running.health().get(0).limitation())
                                .contains("too few of its replicas"));

                try (Dateline started = Fleet.open(legacy.session(), target.session(), Fleet.PATIENT)) {
                    servesEveryRow(started);
                    servesEveryRow(running);
                    assertThat(started.health()).noneMatch(StoreHealth::failsRequests);
                    MigrationStatus status = started.migration("position").status();
                    assertThat(status.instances()).hasSize(2).noneMatch(MigrationStatus.Instance::silent);
                    assertThat(status.hold().gate()).isEqualTo(Hold.Gate.REPLICAS);
                    for (Runnable refused : List.<Runnable>of(
                            () -> migration.move(Move.rollback(Phase.LEGACY, Scope.all())),
                            () -> sync.verify(Scope.all()))) {
                        assertThatThrownBy(refused::run)
                                .isInstanceOf(MoveHeldException.class)
                                .hasMessageContainingAll("a quorum in every datacenter", "every replica");
                    }

                    remote.restart();
                    await().atMost(Fleet.WAIT)
                            .until(() -> running.health().get(0).limitation() == null);
                    assertThat(sync.migrate(Fleet.EVERYTHING).await().stoppedBecause())
                            .isNull();
                    servesEveryRow(started);
                }
                Fleet.assertSameRows(legacy.session(), target.session());
            }
        }
    }

    private static void servesEveryRow(Dateline instance) {
        RoutedTable table = instance.tables().get(0);
        int speed = ThreadLocalRandom.current().nextInt();
        for (int row = 0; row < ROWS; row++) {
            table.write(Mutation.update(Map.of("speed", speed), Traffic.key(row)));
            assertThat(table.list(Query.where(Traffic.key(row))).get(0).getInt("speed"))
                    .isEqualTo(speed);
        }
    }
}
