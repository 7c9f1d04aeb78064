package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.internal.route.Routes;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How much a job reads, and that reading less hides nothing. */
@Tag("slow")
class ScannedRowsTest {
    private static final int ROWS = 4_000;
    private static final int ROWS_EACH = ROWS / Fleet.ACCOUNTS;
    private static final Scope ONE = Scope.accounts("7").from(Fleet.JANUARY);

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static Dateline dateline;
    private static Sync sync;

    @BeforeAll
    static void open() {
        Fleet.create(cassandra.legacy(), ROWS);
        dateline = Fleet.open(legacy(), target(), Fleet.QUICK);
        sync = dateline.sync("position").with(Fleet.OPTIONS.withSplits(2));
        dateline.migration("position").move(Move.to(Phase.SHADOW_READ, Fleet.EVERYTHING), Fleet.WAIT);
        sync.backfill(Fleet.EVERYTHING).await();
    }

    @AfterAll
    static void close() {
        dateline.close();
    }

    @AfterEach
    void repair() {
        assertThat(sync.repair(Fleet.EVERYTHING).await().verdict()).isEqualTo(Verdict.CLEAN);
        Fleet.assertSameRows(legacy(), target());
    }

    @Test
    void equalStoresAreEachScannedOnce() {
        SyncReport report = sync.verify(Fleet.EVERYTHING).await();

        assertThat(report.verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(report.counts().scanned())
                .isEqualTo(2L
                        * legacy().execute("SELECT account FROM position").all().size());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CHANGED_CELL | 0 | UPDATE position USING TIMESTAMP 2000 SET note = 'other' WHERE account = 7 AND at = ?",
                "EXTRA_CELL | 1 | DELETE note FROM position USING TIMESTAMP 2000 WHERE account = 7 AND at = ?",
                "EXTRA_ROW | 2 | DELETE FROM position USING TIMESTAMP 2000 WHERE account = 7 AND at = ?",
                "MISSING_ROW | 3 | INSERT INTO position (account, at, speed) VALUES (700, ?, 1) USING TIMESTAMP 2000"
            })
    void oneDifferenceIsFoundWithoutAnotherScanOfEveryMonth(Difference.Kind kind, int row, String cql) {
        legacy().execute(cql, Fleet.at(7 + Fleet.ACCOUNTS * row));

        SyncReport report = sync.verify(Fleet.EVERYTHING).await();

        assertThat(report.counts().found()).isEqualTo(Map.of(kind, 1L));
        assertThat(report.counts().scanned()).isLessThan(4 * ROWS - ROWS / 4);
    }

    @Test
    void aJobForOneAccountReadsOnlyItsPartitions() {
        long own = legacy().execute("SELECT count(*) FROM position WHERE account = 7")
                .one()
                .getLong(0);
        assertThat(sync.backfill(ONE).await().counts())
                .extracting(Counts::scanned, Counts::copied)
                .containsOnly(own);
        assertThat(sync.verify(ONE).await().counts().scanned()).isEqualTo(2 * own);

        legacy().execute(
                        "DELETE FROM position USING TIMESTAMP 2000 WHERE account = 7 AND at = ?",
                        Fleet.at(ROWS - Fleet.ACCOUNTS + 7));
        assertThat(sync.verify(ONE).await().counts().found()).isEqualTo(Map.of(Difference.Kind.EXTRA_ROW, 1L));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 100})
    void aSmallShareOfTheAccountsIsFoundByTheirKeys(long rowsPerSecond) {
        // A rate limit makes pages small, so the listing takes several.
        int percent = 1
                + Routes.cohortOf(IntStream.range(0, Fleet.ACCOUNTS)
                        .mapToObj(String::valueOf)
                        .filter(account -> !account.equals("7"))
                        .min(Comparator.comparing(Routes::cohortOf))
                        .orElseThrow());
        long wanted = legacy().execute("SELECT account FROM position").all().stream()
                .filter(row -> Routes.cohortOf(String.valueOf(row.getInt(0))) < percent)
                .count();
        Sync paced = sync.with(Fleet.OPTIONS.withSplits(1).withParallelism(1).withRowsPerSecond(rowsPerSecond));

        Counts counts = paced.backfill(Scope.percent(percent).from(Fleet.JANUARY))
                .await()
                .counts();

        assertThat(counts.copied()).isEqualTo(wanted).isGreaterThanOrEqualTo(ROWS_EACH);
        assertThat(counts.scanned()).isLessThan(ROWS / 2);
    }

    private static CqlSession legacy() {
        return cassandra.legacy().session();
    }

    private static CqlSession target() {
        return cassandra.target().session();
    }
}
