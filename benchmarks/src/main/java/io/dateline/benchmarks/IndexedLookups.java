package io.dateline.benchmarks;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Split;
import io.dateline.benchmarks.indexed.Permit;
import io.dateline.benchmarks.indexed.PermitOffice;
import io.dateline.benchmarks.indexed.Permits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;

/**
 * A finder on an indexed column of a table in TARGET, against plain Spring Data on the unsplit target's own table. The rows
 * are spread over two years.
 */
final class IndexedLookups {
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    private static final int ROWS_EACH = 1000;
    private static final int WARM_UP_CALLS = 10_000;

    private final Rig rig;
    private final Map<Split, Rig.Deployment> deployments = new EnumMap<>(Split.class);
    private final Map<Split, Integer> loaded = new EnumMap<>(Split.class);

    IndexedLookups(Rig rig) {
        this.rig = rig;
    }

    /** One for each kind of index. Tables only grow, so the fewest rows must come first. */
    List<Race> races(String name, Split split, int rows) {
        Permits routed = filled(split, rows).context().getBean(Permits.class);
        CqlSession session = rig.session(rig.target(), filled(Split.NONE, rows).target());
        Permits plain = new CassandraRepositoryFactory(new CassandraTemplate(session)).getRepository(Permits.class);
        Map<String, BiFunction<Permits, String, List<Permit>>> finders =
                new TreeMap<>(Map.of("-2i", Permits::findByPlate, "-sai", Permits::findByHolder));
        List<Race> races = new ArrayList<>();
        finders.forEach((kind, finder) -> races.add(new Race(name + kind)
                .add("dateline", () -> finder.apply(routed, anyOf(rows)), IndexedLookups::one)
                .add("spring", () -> finder.apply(plain, anyOf(rows)), IndexedLookups::one)
                .warmingUpWith(split == Split.NONE ? WARM_UP_CALLS : WARM_UP_CALLS / 5)
                .warmingUpFor(Duration.ofSeconds(2))));
        return races;
    }

    private Rig.Deployment filled(Split split, int rows) {
        Rig.Deployment deployment = deployments.computeIfAbsent(
                split,
                absent -> rig.deploy(
                        PermitOffice.class,
                        Permit.SCHEMA,
                        // A node that flushes its indexes can pause for longer than the driver's default time-out.
                        "dateline.target.config=classpath:patient-driver.conf",
                        "dateline.tables.permit.split=" + split,
                        "dateline.tables.permit.route.phase=TARGET",
                        "dateline.tables.permit.route.cutover=" + (split == Split.NONE ? "beginning" : START)));
        int from = loaded.getOrDefault(split, 0);
        if (from > rows) {
            throw new IllegalArgumentException("Name the look-ups in the fewest rows first.");
        }
        Permits permits = deployment.context().getBean(Permits.class);
        long step = Duration.between(START, Rig.YEAR_END).toMillis() / ROWS_EACH;
        IntStream.range(from / ROWS_EACH, rows / ROWS_EACH)
                .parallel()
                .forEach(account -> permits.saveAll(IntStream.range(0, ROWS_EACH)
                        .mapToObj(i -> new Permit(
                                account,
                                START.plusMillis(i * step),
                                value(account * ROWS_EACH + i),
                                value(account * ROWS_EACH + i)))
                        .toList()));
        loaded.put(split, rows);
        return deployment;
    }

    private static String anyOf(int rows) {
        return value(ThreadLocalRandom.current().nextInt(rows));
    }

    private static String value(int row) {
        return "P-" + row;
    }

    private static int one(List<Permit> found) {
        if (found.size() != 1) {
            throw new IllegalStateException("A look-up found " + found.size() + " rows");
        }
        return 1;
    }
}
