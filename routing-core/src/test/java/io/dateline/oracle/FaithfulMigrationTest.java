package io.dateline.oracle;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.dateline.testkit.CassandraVersion;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * A table that Dateline did not write is migrated under writes, outages and schema changes. It ends equal to a plain
 * table, now and after every TTL, or is held for a reason that is true of its rows.
 *
 * <p>These system properties begin with {@code dateline.oracle.}: {@code seed} is the first seed, {@code seeds} their
 * number, {@code together} how many run side by side, and {@code traits} a list of {@link Trait}s to use in place of
 * drawn ones.
 */
class FaithfulMigrationTest {
    private static final long FIRST_SEED = Long.getLong("dateline.oracle.seed", 1);
    private static final int TOGETHER = Integer.getInteger("dateline.oracle.together", 12);
    private static final Set<Trait> TRAITS = Stream.of(
                    System.getProperty("dateline.oracle.traits", "").split("[,\\s]+"))
            .filter(name -> !name.isEmpty())
            .map(name -> Trait.valueOf(name.toUpperCase(Locale.ROOT)))
            .collect(toSet());

    @TestFactory
    Stream<DynamicTest> fromCassandra5() {
        return migrationsFrom(CassandraVersion.V5_0, 8);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> fromCassandra41() {
        return migrationsFrom(CassandraVersion.V4_1, 2);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> fromCassandra40() {
        return migrationsFrom(CassandraVersion.V4_0, 4);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> fromCassandra3() {
        return migrationsFrom(CassandraVersion.V3_11, 8);
    }

    /** Takes the usual number of seeds. Sync reads 4.0 and 4.1 alike, and each has tests of its lifetimes besides. */
    private static Stream<DynamicTest> migrationsFrom(CassandraVersion version, int seeds) {
        long end = FIRST_SEED + Integer.getInteger("dateline.oracle.seeds", seeds);
        return LongStream.iterate(FIRST_SEED, first -> first < end, first -> first + TOGETHER)
                .mapToObj(first -> {
                    long last = Math.min(end, first + TOGETHER) - 1;
                    return dynamicTest("seeds %d to %d".formatted(first, last), () -> check(version, first, last));
                });
    }

    private static void check(CassandraVersion version, long first, long last) {
        try (MigrationStores stores = new MigrationStores(version)) {
            List<CompletableFuture<Optional<AssertionError>>> runs = LongStream.rangeClosed(first, last)
                    .mapToObj(seed -> CompletableFuture.supplyAsync(
                            () -> failureOf(stores, seed), task -> new Thread(task, "seed-" + seed).start()))
                    .toList();
            List<AssertionError> failures =
                    runs.stream().flatMap(run -> run.join().stream()).toList();
            if (!failures.isEmpty()) {
                failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
                throw failures.get(0);
            }
        }
    }

    private static Optional<AssertionError> failureOf(MigrationStores stores, long seed) {
        try (DrawnMigration migration = new DrawnMigration(stores, seed, TRAITS)) {
            String name = "Seed %d from %s with %s".formatted(seed, stores.version, migration.traits);
            try {
                System.out.println(name + ": " + migration.run());
                return Optional.empty();
            } catch (RuntimeException | AssertionError e) {
                System.out.printf("%s FAILED: %s%nIts CQL was:%n%s%n%n", name, e, String.join("\n", migration.log));
                return Optional.of(new AssertionError(name + " failed. Its CQL is in the test's output.", e));
            }
        }
    }
}
