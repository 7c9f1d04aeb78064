package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.benchmarks.app.Position;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Times sync's jobs on 500,000 rows of 1,000 accounts, going to 24 months of four buckets, against a backfill of them all. The
 * jobs have default options.
 */
final class SyncJobs {
    private static final int ACCOUNTS = 1_000 / Integer.getInteger("bench.shrink", 1);
    private static final int ROWS_EACH = 500;
    private static final int SAMPLES = Integer.getInteger("bench.samples", 3);
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    private static final Scope ALL = Scope.all().from(START);
    private static final Scope ONE = Scope.accounts("7").from(START);
    private static final Duration WAIT = Duration.ofMinutes(1);
    private static final Pattern PERIOD_TABLE = Pattern.compile("position_\\d+_\\d+");

    private final Rig.Deployment app;
    private final Sync sync;
    private final Migration migration;
    private final Map<String, List<Long>> nanos = new LinkedHashMap<>();

    private SyncJobs(Rig rig) {
        // The waits are short, and are left out of the times.
        app = rig.deploy(
                Rig.FOUR_BUCKETS,
                "dateline.control.poll=200ms",
                "dateline.control.write-deadline=2s",
                "dateline.control.grace=2100ms");
        LongStream.range(0, ACCOUNTS)
                .parallel()
                .forEach(account -> HandWritten.load(
                        app.legacy().session(), "position", Position.spread(account, START, Rig.YEAR_END, ROWS_EACH)));
        Dateline dateline = app.context().getBean(Dateline.class);
        sync = dateline.sync("position");
        migration = dateline.migration("position");
    }

    static List<Race.Result> run(Rig rig) {
        SyncJobs jobs = new SyncJobs(rig);
        jobs.turn();
        jobs.nanos.clear();
        rig.addRoundTrip(Duration.ofMillis(1));
        for (int sample = 0; sample < SAMPLES; sample++) {
            jobs.turn();
        }
        rig.addRoundTrip(Duration.ZERO);
        return List.of(
                jobs.ratio("verify", "backfill"),
                jobs.ratio("backfill-one", "backfill"),
                jobs.ratio("verify-one", "backfill"),
                jobs.ratio("migrate-1-10-100", "migrate-100"));
    }

    private void turn() {
        startAfresh();
        migration.move(Move.to(Phase.SHADOW_READ, ALL), WAIT);
        time("backfill", () -> sync.backfill(ALL), ACCOUNTS);
        time("verify", () -> sync.verify(ALL), 0);
        time("backfill-one", () -> sync.backfill(ONE), 1);
        awaitGrace();
        time("verify-one", () -> sync.verify(ONE), 0);
        startAfresh();
        migrate("migrate-100", 100);
        startAfresh();
        migrate("migrate-1-10-100", 1, 10, 100);
    }

    private void time(String name, Supplier<Job<SyncReport>> job, int accountsCopied) {
        long start = System.nanoTime();
        SyncReport report = job.get().await();
        note(name, System.nanoTime() - start);
        if (report.verdict() != (accountsCopied > 0 ? Verdict.COPIED : Verdict.CLEAN)
                || report.counts().copied() != (long) accountsCopied * ROWS_EACH) {
            throw new IllegalStateException(name + " ended with " + report);
        }
    }

    /** Leaves out the time for which the job's status says that it waits or moves. */
    private void migrate(String name, int... percents) {
        Job<MigrateReport> job = sync.migrate(ALL, percents);
        long working = 0;
        for (long last = System.nanoTime(); !job.result().isDone(); ) {
            LockSupport.parkNanos(5_000_000);
            long now = System.nanoTime();
            working += job.status().activity().startsWith("Running") ? now - last : 0;
            last = now;
        }
        note(name, working);
        if (!job.await().complete()) {
            throw new IllegalStateException(name + " ended with " + job.await());
        }
    }

    private void awaitGrace() {
        sync.verify(ONE).await();
    }

    private void startAfresh() {
        migration.move(Move.rollback(Phase.LEGACY, ALL), WAIT);
        CqlSession target = app.target().session();
        target
                .execute(
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?",
                        app.target().name())
                .all()
                .stream()
                .map(row -> row.getString(0))
                .filter(PERIOD_TABLE.asMatchPredicate())
                .forEach(table -> target.execute("TRUNCATE " + table));
    }

    private void note(String name, long time) {
        nanos.computeIfAbsent(name, absent -> new ArrayList<>()).add(time);
    }

    private Race.Result ratio(String job, String baseline) {
        return new Race.Result(
                job,
                baseline,
                1,
                Race.Times.of(requireNonNull(nanos.get(job))),
                Race.Times.of(requireNonNull(nanos.get(baseline))));
    }
}
