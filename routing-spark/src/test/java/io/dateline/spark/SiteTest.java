package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import io.dateline.Phase;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What driver and executors do, without Spark between them. The account function is a lambda. */
@Tag("slow")
class SiteTest {
    private static final SyncOptions IN_TURN = SyncOptions.DEFAULT.withSplits(4).withParallelism(1);
    private static final Fleet fleet = new Fleet(key -> key.getString("device").substring(0, 2));
    private static final Site site = new Site(fleet.configuration(), " Position ");

    private final SyncWorker worker = site.worker();
    private final Sync sync = worker.sync(worker::run).with(IN_TURN);

    @AfterAll
    static void close() {
        site.close();
        fleet.close();
    }

    @Test
    void doesNotRegisterAsAnInstance() {
        assertThat(fleet.migration.status().instances()).hasSize(1);
    }

    @Test
    void refusesOnlyTheJobsThatNeedALambda() {
        assertThatThrownBy(() -> sync.verify(Scope.accounts("a1")).await())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("account function is not here", "public class");

        assertThat(sync.backfill(Scope.all()).await().verdict()).isEqualTo(Verdict.COPIED);
        assertThat(fleet.rowsInTarget()).isEqualTo(Fleet.ROWS);
    }

    @Test
    void theApplicationResumesFromTheSameLedger() {
        AtomicInteger units = new AtomicInteger();
        SyncReport cutShort = worker.sync((assignment, unit) -> {
                    if (units.incrementAndGet() > 2) {
                        return SyncWorker.haltJob("Spark has stopped.");
                    }
                    return worker.run(assignment, unit);
                })
                .with(IN_TURN)
                .backfill(Scope.all())
                .await();
        SyncReport rest = fleet.dateline
                .sync("position")
                .with(IN_TURN)
                .backfill(Scope.all())
                .await();

        assertThat(cutShort.verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(rest.resumedUnits()).isEqualTo(2);
        assertThat(rest.counts().copied()).isEqualTo(Fleet.ROWS);
    }

    @Test
    void aUnitSentBeforeARollbackDoesNotRunAfterIt() {
        SyncReport report = worker.sync((assignment, unit) -> {
                    fleet.migration.move(Move.rollback(Phase.LEGACY, Scope.all()), Fleet.PATIENCE);
                    return worker.run(assignment, unit);
                })
                .with(IN_TURN)
                .repair(Scope.all())
                .await();
        fleet.migration.move(Move.to(Phase.SHADOW_READ, Scope.all().from(Fleet.START)), Fleet.PATIENCE);

        assertThat(report.verdict()).isEqualTo(Verdict.INCOMPLETE);
        assertThat(report.counts().scanned()).isZero();
        assertThat(report.problems()).singleElement().asString().contains("changed while the job ran");
    }

    @Test
    void refusesAnUnknownTableAndAnotherTarget() {
        assertThatThrownBy(new Site(fleet.configuration(), "positions")::worker)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("has no definition");

        Site withoutTarget = new Site(fleet.configuration().lines().findFirst().orElseThrow(), "position");
        try {
            SyncWorker lost = withoutTarget.worker();
            assertThatThrownBy(() -> lost.sync(lost::run).backfill(Scope.all()).await())
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("Check the target's contact points");
        } finally {
            withoutTarget.close();
        }
    }
}
