package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Scope;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The table that the jobs are tested on: positions of January to March 2024, going to months and four buckets. */
final class Fleet {
    static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    static final Scope EVERYTHING = Scope.all().from(JANUARY);
    static final Duration WAIT = Duration.ofSeconds(60);
    static final int ACCOUNTS = 20;
    static final String COLUMNS = "account, at, speed, note, doc";

    /** For tests in which the application writes nothing, or little. */
    static final MigrationSettings QUICK = MigrationSettings.DEFAULT
            .withPoll(Duration.ofMillis(100))
            .withDeadlineAndGrace(Duration.ofMillis(1500), Duration.ofMillis(1600));

    /** With room for a busy machine. */
    static final MigrationSettings PATIENT = QUICK.withPoll(Duration.ofMillis(200))
            .withDeadlineAndGrace(Duration.ofMillis(3500), Duration.ofSeconds(4))
            .withMirrorWait(Duration.ofSeconds(2));

    static final SyncOptions OPTIONS = SyncOptions.DEFAULT.withSplits(12).withYielding(false);

    private Fleet() {}

    static TableSpec.Builder spec() {
        return TableSpec.builder("position")
                .time("at")
                .account("account")
                .compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(4));
    }

    static Dateline.Builder dateline(MigrationSettings settings) {
        return Dateline.builder()
                .migration(settings)
                .calendar(Clock.fixed(Instant.parse("2024-02-10T00:00:00Z"), ZoneOffset.UTC));
    }

    static Dateline open(CqlSession legacy, CqlSession target, MigrationSettings settings) {
        Dateline dateline = dateline(settings)
                .legacy(Store.of(legacy))
                .target(Store.of(target))
                .build();
        dateline.open(spec().build());
        return dateline;
    }

    /** Creates the legacy table with rows that were written long ago. */
    static void create(TestKeyspace legacy, int rows) {
        CqlSession session = legacy.session();
        session.execute(
                "CREATE TABLE position (account int, at timestamp, speed int, note text, doc text, PRIMARY KEY (account, at))");
        PreparedStatement insert =
                session.prepare("INSERT INTO position (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?) USING TIMESTAMP 1000");
        Futures.await(Futures.forEach(
                IntStream.range(0, rows).boxed().toList(),
                64,
                i -> session.executeAsync(insert.bind(account(i), at(i), i, "secret " + i, doc(i)))
                        .toCompletableFuture()));
    }

    static int account(int row) {
        return row % ACCOUNTS;
    }

    /** Consecutive rows are days apart, so that a few reach every month. */
    static Instant at(int row) {
        return JANUARY.plus(Duration.ofDays(row * 7L % 89)).plusSeconds(row);
    }

    static String doc(int row) {
        return ("{\"secret\": " + row + "}").repeat(1 + row % 30);
    }

    static void assertSameRows(CqlSession legacy, CqlSession target) {
        assertThat(Dump.of(target, "position_2024_.*", COLUMNS))
                .isNotEmpty()
                .isEqualTo(Dump.of(legacy, "position", COLUMNS));
    }

    static Set<Phase> phases(Migration migration, int account) {
        return migration.routeOf(String.valueOf(account)).stream()
                .filter(stretch -> stretch.to() == null)
                .map(MigrationStatus.Stretch::phase)
                .collect(Collectors.toSet());
    }
}
