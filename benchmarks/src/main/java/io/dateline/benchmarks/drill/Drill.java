package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Checker.Harm;
import io.dateline.benchmarks.drill.Checker.Violation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one drill: {@code Drill [short|single|cluster] [seed]}. See docs/drill.md. */
public final class Drill {
    private static final int VIOLATIONS_SHOWN = 20;

    private Drill() {}

    /**
     * How a drill ended.
     *
     * @param unfinished why the migration did not reach its end; null if it did
     */
    record Result(
            History history,
            List<Violation> violations,
            Map<String, Integer> faults,
            @Nullable String unfinished) {
        boolean passed() {
            return unfinished == null && violations.isEmpty();
        }

        long mutations(boolean acknowledged) {
            return history.writes().stream()
                    .filter(write -> write.acknowledged() == acknowledged)
                    .mapToLong(write -> write.edits().size())
                    .sum();
        }

        /** How many writes a read showed the value of. The rest were replaced first, or were deletes. */
        long valuesSeen() {
            return history.reads().stream()
                    .flatMap(read -> read.rows().stream())
                    .flatMap(row -> row.cells().stream())
                    .filter(value -> value != History.NULL)
                    .distinct()
                    .count();
        }

        String summary() {
            return (unfinished == null ? "" : "UNFINISHED ")
                    + "acknowledged=%d lost=%d resurrected=%d stale=%d faults=%d"
                            .formatted(
                                    mutations(true),
                                    count(Harm.LOST),
                                    count(Harm.RESURRECTED),
                                    count(Harm.STALE),
                                    faults.values().stream()
                                            .mapToInt(Integer::intValue)
                                            .sum());
        }

        private long count(Harm harm) {
            return violations.stream().filter(each -> each.harm() == harm).count();
        }
    }

    public static void main(String[] args) throws IOException {
        Setup setup;
        long seed;
        try {
            setup = args.length > 0 ? Setup.valueOf(args[0].toUpperCase(Locale.ROOT)) : Setup.SINGLE;
            seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
        } catch (IllegalArgumentException e) {
            System.err.println("Usage: scripts/drill [short|single|cluster] [seed, a whole number]");
            System.exit(2);
            return;
        }
        Path directory = Files.createTempDirectory(Files.createDirectories(Path.of("benchmarks/target")), "drill-");
        System.exit(run(setup, seed, directory).passed() ? 0 : 1);
    }

    /** Leaves each process's history and log in the directory. */
    static Result run(Setup setup, long seed, Path directory) throws IOException {
        long start = System.nanoTime();
        Consumer<String> log = line ->
                System.out.printf(Locale.ROOT, "%5.1f %s%n", (System.nanoTime() - start) / 1e9, line.stripTrailing());
        log.accept("%s drill with seed %d, in %s".formatted(setup, seed, directory));
        Result result;
        try (Stores stores = Stores.start(setup)) {
            log.accept("the stores are up");
            CompletableFuture<Boolean> finished = new CompletableFuture<>();
            Fleet fleet = new Fleet(stores, setup.accounts, seed, directory);
            Operator operator = new Operator(setup, stores, fleet, seed, line -> {
                if (!finished.isDone()) {
                    log.accept(line);
                }
            });
            String unfinished;
            try (fleet) {
                fleet.start(finished::completeExceptionally);
                inBackground(operator::migrate)
                        .handle((done, error) ->
                                error == null ? finished.complete(true) : finished.completeExceptionally(error));
                unfinished = finished.orTimeout(
                                setup.limit().toNanos() - (System.nanoTime() - start), TimeUnit.NANOSECONDS)
                        .handle((done, error) -> error instanceof TimeoutException
                                ? "it ran for " + setup.limit().toSeconds() + " s"
                                : error == null ? null : error.toString())
                        .join();
            }
            History history = fleet.history();
            result = new Result(history, Checker.check(history), Map.copyOf(operator.faults()), unfinished);
            log.accept("faults: " + operator.faults());
        }
        log.accept(
                "checked %d reads of %d rows, which showed %d different values; %d mutations failed or went unanswered"
                        .formatted(
                                result.history().reads().size(),
                                result.history().reads().stream()
                                        .mapToLong(read -> read.rows().size())
                                        .sum(),
                                result.valuesSeen(),
                                result.mutations(false)));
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
