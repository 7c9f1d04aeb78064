package io.dateline.benchmarks.drill;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Runs one drill: {@code Drill [setup] [seed] [faults per step] [seconds allowed]}. See docs/drill.md. */
public final class Drill {
    private static final int VIOLATIONS_SHOWN = 20;

    private Drill() {}

    /** @param limitSeconds after which the drill gives up */
    record Options(Setup setup, long seed, int faultsPerStep, int limitSeconds) {
        /** Throws IllegalArgumentException for an argument that it cannot read. */
        static Options parse(String... args) {
            Setup setup = args.length > 0 ? Setup.valueOf(args[0].toUpperCase(Locale.ROOT)) : Setup.SINGLE;
            Options options = new Options(
                    setup,
                    args.length > 1 ? Long.parseLong(args[1]) : 1,
                    args.length > 2 ? Integer.parseInt(args[2]) : setup.faultsPerStep,
                    args.length > 3 ? Integer.parseInt(args[3]) : setup.limitSeconds);
            if (args.length > 4 || options.faultsPerStep() < 1 || options.limitSeconds() < 1) {
                throw new IllegalArgumentException();
            }
            return options;
        }
    }

    public static void main(String[] args) throws IOException {
        Options options;
        try {
            options = Options.parse(args);
        } catch (IllegalArgumentException e) {
            System.err.println(
                    "Usage: scripts/drill [short|single|cassandra3|datacenters] [seed] [faults per step] [seconds allowed]");
            System.exit(2);
            return;
        }
        Path directory = Files.createTempDirectory(Files.createDirectories(Path.of("benchmarks/target")), "drill-");
        System.exit(run(options, directory).passed() ? 0 : 1);
    }

    /** Leaves each process's history and log in the directory. */
    static Result run(Options options, Path directory) throws IOException {
        Setup setup = options.setup();
        long start = System.nanoTime();
        Consumer<String> log = line ->
                System.out.printf(Locale.ROOT, "%5.1f %s%n", (System.nanoTime() - start) / 1e9, line.stripTrailing());
        log.accept("%s drill with seed %d, in %s".formatted(setup, options.seed(), directory));
        Fleet fleet;
        Operator operator;
        String unfinished;
        try (Stores stores = Stores.start(setup)) {
            log.accept("the stores are up");
            CompletableFuture<Boolean> finished = new CompletableFuture<>();
            fleet = new Fleet(stores, setup, options.seed(), directory);
            operator = new Operator(options, stores, fleet, line -> {
                if (!finished.isDone()) {
                    log.accept(line);
                }
            });
            try (fleet) {
                fleet.start(finished::completeExceptionally);
                inBackground(operator::migrate)
                        .handle((done, error) ->
                                error == null ? finished.complete(true) : finished.completeExceptionally(error));
                unfinished = finished.orTimeout(
                                TimeUnit.SECONDS.toNanos(options.limitSeconds()) - (System.nanoTime() - start),
                                TimeUnit.NANOSECONDS)
                        .handle((done, error) -> error instanceof TimeoutException
                                ? "it ran for " + options.limitSeconds() + " s"
                                : error == null ? null : error.toString())
                        .join();
            }
        }
        log.accept("the stores are down");
        History history = fleet.history();
        Result result = new Result(
                history, Checker.check(history, Application.GRACE), new TreeMap<>(operator.faults()), unfinished);
        result.details().forEach(log);
        result.violations().stream()
                .limit(VIOLATIONS_SHOWN)
                .forEach(each -> log.accept(each.harm() + ": " + each.detail()));
        if (result.unfinished() != null) {
            log.accept("THE MIGRATION DID NOT FINISH: " + result.unfinished());
        }
        System.out.println(result.summary());
        return result;
    }

    static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> {
            Thread thread = new Thread(task, "drill");
            thread.setDaemon(true);
            thread.start();
        });
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted");
        }
    }
}
