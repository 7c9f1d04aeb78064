package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import io.dateline.benchmarks.app.Application;
import io.dateline.benchmarks.app.PlainPositions;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Throughput and tail latency with 64 callers, each sending its next request as soon as the last is answered. */
final class Callers {
    private static final int CALLERS = 64;
    private static final int TURNS = 3;
    private static final Duration TURN = Duration.ofMillis(1500);

    private Callers() {}

    static void run(Rig rig, HandWritten hand) {
        RoutedPositions routed = rig.year().routed();
        PlainPositions plain = rig.year().plain();
        List<Position> rows = Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, 120_000);
        Supplier<Instant> anyRow =
                () -> rows.get(ThreadLocalRandom.current().nextInt(rows.size())).at();
        Map<String, Supplier<?>> jobs = new LinkedHashMap<>();
        jobs.put(
                "point-read dateline",
                () -> routed.findByAccountAndAt(1, anyRow.get()).orElseThrow());
        jobs.put("point-read hand", () -> hand.point(1, anyRow.get()).orElseThrow());
        jobs.put(
                "point-read spring",
                () -> plain.findByAccountAndAt(1, anyRow.get()).orElseThrow());
        jobs.put("newest-100 dateline", () -> Workloads.newest100(routed));
        jobs.put("newest-100 hand", () -> hand.newest100(1, Application.NOW));
        jobs.put("newest-100 spring", () -> Workloads.newest100(plain));

        rig.addRoundTrip(Duration.ofMillis(1));
        jobs.values().forEach(job -> turn(job, new ConcurrentHistogram(3)));
        Map<String, Histogram> micros = new LinkedHashMap<>();
        for (int turn = 0; turn < TURNS; turn++) {
            jobs.forEach((name, job) -> turn(job, micros.computeIfAbsent(name, absent -> new ConcurrentHistogram(3))));
        }
        rig.addRoundTrip(Duration.ZERO);
        micros.forEach((name, times) -> System.out.printf(
                Locale.ROOT,
                "64 callers, %-20s %7.0f a second, p99 %6.1f ms%n",
                name,
                times.getTotalCount() * 1000.0 / (TURNS * TURN.toMillis()),
                times.getValueAtPercentile(99) / 1000.0));
    }

    private static void turn(Supplier<?> job, Histogram micros) {
        long end = System.nanoTime() + TURN.toNanos();
        Runnable caller = () -> {
            for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
                requireNonNull(job.get());
                micros.recordValue((System.nanoTime() - start) / 1000);
            }
        };
        together(CALLERS, caller);
    }

    /** Runs copies of a caller, each on a thread of its own, to their end. */
    static void together(int callers, Runnable caller) {
        Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(callers)
                .toList()
                .forEach(CompletableFuture::join);
    }
}
