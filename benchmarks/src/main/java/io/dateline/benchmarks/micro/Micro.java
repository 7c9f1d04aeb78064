package io.dateline.benchmarks.micro;

import io.dateline.internal.layout.Compression;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs every JMH benchmark briefly, and prints a line for each. */
public final class Micro {
    private Micro() {}

    public static void run() {
        Options options = new OptionsBuilder()
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(500))
                .measurementIterations(5)
                .measurementTime(TimeValue.milliseconds(200))
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true)
                .build();
        try {
            new Runner(options).run().forEach(Micro::print);
        } catch (RunnerException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void print(RunResult run) {
        double nanos = run.getPrimaryResult().getScore();
        System.out.printf(
                Locale.ROOT,
                "%-12s %10.0f ns (deviation %.0f)",
                run.getPrimaryResult().getLabel(),
                nanos,
                run.getPrimaryResult().getStatistics().getStandardDeviation());
        String fixes = run.getParams().getParam("fixes");
        if (fixes != null) {
            ByteBuffer text = CompressionBenchmark.trip(Integer.parseInt(fixes));
            double bytes = text.remaining();
            System.out.printf(
                    Locale.ROOT,
                    ", %.0f bytes at %.0f MB/s, ratio %.1f",
                    bytes,
                    bytes * 1e3 / nanos,
                    bytes / Compression.compress(text).remaining());
        }
        System.out.println();
    }
}
