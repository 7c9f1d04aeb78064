package io.dateline.benchmarks;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.migration.Scope;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Copies 500,000 rows from one plain table into 12 months of 10 buckets. Unlike a {@link Race}, each run needs the
 * target emptied first, and takes so long that a fixed few are made.
 */
final class Backfill {
    private static final String WORKLOAD = "backfill-500k";
    private static final int SAMPLES = Integer.getInteger("bench.samples", 5);
    private static final int WARM_UP_RUNS = 3;
    private static final List<String> TABLES = IntStream.rangeClosed(1, 12)
            .mapToObj(month -> "position_2025_" + (month < 10 ? "0" : "") + month)
            .toList();

    private final Rig rig;
    private final History history = History.of(500_000);
    private final CqlSession target;
    private final Map<String, Runnable> contenders = new LinkedHashMap<>();

    private Backfill(Rig rig, Rig.Deployment app) {
        this.rig = rig;
        this.target = app.target().session();
        history.load(app.legacy().session());
        Dateline dateline = app.context().getBean(Dateline.class);
        contenders.put("dateline", () -> backfill(dateline, history));
        CqlSession from = rig.session(rig.legacy(), app.legacy());
        CqlSession to = rig.session(rig.target(), app.target());
        contenders.put("hand", new HandCopy(from, to, HandCopy.Stamps.ONE_WRITE_TIME)::copy);
        contenders.put("hand-cells", new HandCopy(from, to, HandCopy.Stamps.EVERY_CELL)::copy);
    }

    static List<Race.Result> run(Rig rig) {
        Rig.Deployment app = rig.deploy("DUAL_WRITE", Rig.YEAR_START);
        Backfill backfill = new Backfill(rig, app);
        if (!SparkBaseline.runsOnThisJdk()) {
            System.out.println(WORKLOAD + ": the baseline 'spark' is left out, since Spark 3.5 needs JDK 17.");
            return backfill.race();
        }
        try (SparkBaseline spark = new SparkBaseline(rig, app)) {
            backfill.contenders.put("spark", spark::copy);
            return backfill.race();
        }
    }

    /** On default options. */
    static void backfill(Dateline dateline, History history) {
        SyncReport report = dateline.sync("position").backfill(Scope.all()).await();
        if (report.verdict() != Verdict.COPIED || report.counts().copied() != history.rows()) {
            throw new IllegalStateException("The backfill did not copy " + history.rows() + " rows: " + report);
        }
    }

    private List<Race.Result> race() {
        warmUpAndCheck();
        List<Race.Result> results = new ArrayList<>();
        List<String> order = new ArrayList<>(contenders.keySet());
        Random random = new Random(1);
        for (int rtt : List.of(0, 1)) {
            rig.addRoundTrip(Duration.ofMillis(rtt));
            Map<String, List<Long>> nanos = new LinkedHashMap<>();
            contenders.keySet().forEach(name -> nanos.put(name, new ArrayList<>()));
            for (int sample = 0; sample < SAMPLES; sample++) {
                Collections.shuffle(order, random);
                order.forEach(name -> Objects.requireNonNull(nanos.get(name)).add(time(name)));
            }
            Race.Times dateline = Race.Times.of(Objects.requireNonNull(nanos.remove("dateline")));
            nanos.forEach(
                    (name, times) -> results.add(new Race.Result(WORKLOAD, name, rtt, dateline, Race.Times.of(times))));
        }
        rig.addRoundTrip(Duration.ZERO);
        return results;
    }

    private void warmUpAndCheck() {
        Map<String, Long> digests = new HashMap<>();
        for (String name : contenders.keySet()) {
            for (int run = 0; run < WARM_UP_RUNS; run++) {
                time(name);
            }
            digests.put(name, digest(name));
        }
        if (digests.values().stream().distinct().count() > 1) {
            throw new IllegalStateException(WORKLOAD + ": the contenders leave different rows: " + digests);
        }
    }

    private long time(String name) {
        TABLES.forEach(table -> target.execute("TRUNCATE " + table));
        long start = System.nanoTime();
        Objects.requireNonNull(contenders.get(name)).run();
        return System.nanoTime() - start;
    }

    /** Of every row's table, bucket and values. */
    private long digest(String name) {
        LongSummaryStatistics hashes = new LongSummaryStatistics();
        for (String table : TABLES) {
            for (Row row : target.execute("SELECT * FROM " + table)) {
                int hash = table.hashCode();
                for (int column = 0; column < row.size(); column++) {
                    hash = 31 * hash + Objects.hashCode(row.getBytesUnsafe(column));
                }
                hashes.accept((long) hash * hash);
            }
        }
        if (hashes.getCount() != history.rows()) {
            throw new IllegalStateException(WORKLOAD + ": " + name + " leaves " + hashes.getCount() + " rows");
        }
        return hashes.getSum();
    }
}
