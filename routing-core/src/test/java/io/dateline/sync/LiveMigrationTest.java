package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class LiveMigrationTest {
    private static final int ROWS = 4000;

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void aTableMigratesUnderLiveWritesAlthoughItsCopierIsKilledTwice() throws Exception {
        Fleet.create(cassandra.legacy(), ROWS);
        CqlSession legacy = cassandra.legacy().session();
        CqlSession target = cassandra.target().session();
        try (Dateline dateline = Fleet.open(legacy, target, Fleet.PATIENT)) {
            Migration migration = dateline.migration("position");
            Sync sync = dateline.sync("position").with(Fleet.OPTIONS.withSplits(Copier.SPLITS));
            try (Traffic traffic = new Traffic(dateline.tables().get(0), ROWS)) {
                migration.move(Move.to(Phase.DUAL_WRITE, Fleet.EVERYTHING), Fleet.WAIT);

                int first = Copier.runAndKill(cassandra.legacy(), cassandra.target(), Copier.SPLITS / 3);
                int second = Copier.runAndKill(cassandra.legacy(), cassandra.target(), first + Copier.SPLITS / 8);
                int writesBefore = traffic.writes();

                MigrateReport report = sync.migrate(Fleet.EVERYTHING).await();

                assertThat(report.stoppedBecause()).isNull();
                assertThat(report.passes().get(0).report().resumedUnits())
                        .isGreaterThanOrEqualTo(second)
                        .isPositive();
                assertThat(report.passes())
                        .as("the copy needed no repair, and live writes were not taken for differences")
                        .extracting(pass -> pass.report().verdict())
                        .containsExactly(Verdict.COPIED, Verdict.CLEAN);
                assertThat(sync.verify(Scope.all()).await().verdict())
                        .as("from the target's side")
                        .isEqualTo(Verdict.CLEAN);
                assertThat(traffic.writes()).isGreaterThan(writesBefore + 100);
            }
            assertThat(Fleet.phases(migration, 1)).containsExactly(Phase.READ_TARGET);
        }
        String cells = Fleet.COLUMNS + ", WRITETIME(speed), WRITETIME(note), WRITETIME(doc)";
        assertThat(Dump.of(target, "position_2024_.*", cells))
                .isNotEmpty()
                .isEqualTo(Dump.of(legacy, "position", cells));
    }
}
