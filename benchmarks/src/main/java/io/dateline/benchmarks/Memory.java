package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.benchmarks.app.Application;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Shows that the heap does not follow the number of rows. Each size runs in an application of its own with 128 MB, and a
 * full collection is forced every second, so that what is measured is live and not garbage.
 */
public final class Memory {
    private static final Duration WAIT = Duration.ofMinutes(1);

    private Memory() {}

    static void run(Rig rig) {
        for (int rows : List.of(500_000, 5_000_000)) {
            Rig.Deployment app = rig.deploy();
            app.context().close();
            History history = History.of(rows);
            history.load(app.legacy().session());
            List<String> arguments = new ArrayList<>(List.of(String.valueOf(history.accounts())));
            arguments.addAll(app.properties());
            Children.run(
                    "The application with " + history.rows() + " rows",
                    Children.java(
                            List.of(
                                    "-Xmx128m",
                                    "-XX:+UseSerialGC",
                                    "-XX:+ExitOnOutOfMemoryError",
                                    "--enable-native-access=ALL-UNNAMED"),
                            System.getProperty("java.class.path"),
                            Memory.class.getName(),
                            arguments));
        }
    }

    /** Takes the number of accounts, and then the application's properties. */
    public static void main(String[] arguments) {
        History history = new History(Integer.parseInt(arguments[0]));
        double speeds = history.sumOfSpeeds();
        try (ConfigurableApplicationContext context =
                Application.start(List.of(arguments).subList(1, arguments.length))) {
            Dateline dateline = context.getBean(Dateline.class);
            RoutedPositions routed = context.getBean(RoutedPositions.class);
            Migration migration = dateline.migration("position");
            migration.move(Move.to(Phase.DUAL_WRITE, Scope.all().from(Rig.YEAR_START)), WAIT);
            System.out.printf(Locale.ROOT, "memory  %-9s %22s heap after GC %.1f MB%n", "idle", "", liveBytes() / 1e6);

            measure("backfill", history, () -> Backfill.backfill(dateline, history));
            migration.move(Move.to(Phase.READ_TARGET, Scope.all()).forced(), WAIT);
            measure("stream", history, () -> {
                try (Stream<Position> rows = routed.streamByAccountIn(history.ids())) {
                    DoubleSummaryStatistics seen =
                            rows.mapToDouble(Position::speed).summaryStatistics();
                    check(seen.getCount() == history.rows() && seen.getSum() == speeds);
                }
            });
            measure("aggregate", history, () -> {
                Row totals = routed.aggregate(Query.where(Condition.in("account", history.ids()))
                                .select(Field.count(), Field.sum("speed")))
                        .get(0);
                check(totals.getLong(0) == history.rows()
                        && ((Number) requireNonNull(totals.getObject(1))).doubleValue() == speeds);
            });
        }
    }

    private static void measure(String name, History history, Runnable work) {
        long start = System.nanoTime();
        CompletableFuture<Boolean> done = CompletableFuture.runAsync(work, task -> new Thread(task).start())
                .thenApply(ended -> true);
        LongSummaryStatistics live = new LongSummaryStatistics();
        do {
            live.accept(liveBytes());
        } while (!done.copy().completeOnTimeout(false, 1, TimeUnit.SECONDS).join());
        System.out.printf(
                Locale.ROOT,
                "memory  %-9s %,11d rows  peak heap after GC %.1f MB  (mean %.1f, n=%d, %.1f s)%n",
                name,
                history.rows(),
                live.getMax() / 1e6,
                live.getAverage() / 1e6,
                live.getCount(),
                (System.nanoTime() - start) / 1e9);
    }

    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("The rows that were read are not those that were loaded");
        }
    }
}
