package io.dateline.benchmarks;

import io.dateline.benchmarks.app.Application;
import io.dateline.benchmarks.app.Finders;
import io.dateline.benchmarks.app.PlainPosition;
import io.dateline.benchmarks.app.PlainPositions;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import io.dateline.spring.autoconfigure.DatelineAutoConfiguration;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.FilterType;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;

/** Times the start of a new process and its first thousand reads, with a hundred more tables that are routed or not. */
public final class ColdStart {
    private static final int TABLES = 100;
    private static final int CALLS = 1000;
    private static final int SAMPLES = Integer.getInteger("bench.samples", 3);
    private static final Position ROW =
            Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, 1).get(0);

    private ColdStart() {}

    @EnableAutoConfiguration(exclude = DatelineAutoConfiguration.class)
    @EnableCassandraRepositories(
            basePackageClasses = PlainPositions.class,
            excludeFilters = @ComponentScan.Filter(type = FilterType.ASSIGNABLE_TYPE, classes = RoutedPositions.class))
    static class WithoutDateline {}

    static void run(Rig rig) {
        Stream<String> tables = Stream.concat(
                Stream.of("position", "plain"), IntStream.range(0, TABLES).mapToObj(i -> "other" + i));
        Rig.Deployment app = rig.deploy(
                Application.class,
                tables.map(table -> "CREATE TABLE " + table + " " + Position.COLUMNS)
                        .toList());
        app.routed().save(ROW);
        app.plain().save(PlainPosition.of(ROW));
        app.context().close();
        Map<String, List<String>> setups = new LinkedHashMap<>();
        setups.put("spring", List.of());
        setups.put("1 routed", List.of());
        setups.put("100 more in LEGACY", eachOther("="));
        setups.put("100 more in DUAL_WRITE", eachOther(".route.phase=DUAL_WRITE"));

        rig.addRoundTrip(Duration.ofMillis(1));
        System.out.println("The first start in DUAL_WRITE also creates the target's tables.");
        setups.forEach((name, properties) -> {
            List<String> arguments = Stream.of(List.of(name), app.properties(), properties)
                    .flatMap(List::stream)
                    .toList();
            for (int sample = 0; sample < SAMPLES; sample++) {
                Children.run(
                        name,
                        Children.java(
                                List.of("--enable-native-access=ALL-UNNAMED"),
                                System.getProperty("java.class.path"),
                                ColdStart.class.getName(),
                                arguments));
            }
        });
        rig.addRoundTrip(Duration.ZERO);
    }

    /** Takes the name of the setup, and then the application's properties. */
    public static void main(String[] arguments) {
        long launched = System.nanoTime();
        try (ConfigurableApplicationContext context = Application.start(
                arguments[0].equals("spring") ? WithoutDateline.class : Application.class,
                List.of(arguments).subList(1, arguments.length))) {
            long started = System.nanoTime();
            Finders<?> rows = arguments[0].equals("spring")
                    ? context.getBean(PlainPositions.class)
                    : context.getBean(RoutedPositions.class);
            for (int call = 0; call < CALLS; call++) {
                if (rows.findByAccountAndAt(ROW.account(), ROW.at()).isEmpty()) {
                    throw new IllegalStateException("The saved row was not found.");
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "cold-start  %-24s start-up %5.0f ms, first %d reads %5.0f ms%n",
                    arguments[0],
                    (started - launched) / 1e6,
                    CALLS,
                    (System.nanoTime() - started) / 1e6);
        }
    }

    private static List<String> eachOther(String setting) {
        return IntStream.range(0, TABLES)
                .mapToObj(i -> "dateline.tables.other" + i + setting)
                .toList();
    }
}
