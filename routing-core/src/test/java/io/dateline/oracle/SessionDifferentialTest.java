package io.dateline.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.servererrors.ProtocolError;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Sends random CQL to a routed session and to a plain session on a twin table, while the table goes through every phase, with
 * some accounts and times ahead of others. Run more with {@code -Dseed=9 -Dseeds=40}.
 */
@Tag("slow")
class SessionDifferentialTest {
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final int SEEDS = Integer.getInteger("seeds", 8);
    private static final int STATEMENTS_PER_STEP = Integer.getInteger("statements", 30);
    private static final int TOGETHER = 8;
    private static final Duration WAIT = Duration.ofSeconds(60);

    @TestFactory
    Stream<DynamicTest> bothSessionsGiveTheSameAnswers() {
        return Lists.chunks(
                        LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).boxed().toList(), TOGETHER)
                .stream()
                .map(seeds -> dynamicTest(
                        "seeds " + seeds,
                        () -> assertThat(seeds.stream()
                                        .map(seed -> CompletableFuture.supplyAsync(
                                                () -> differences(seed),
                                                task -> new Thread(task, "seed-" + seed).start()))
                                        .toList()
                                        .stream()
                                        .flatMap(run -> run.join().stream()))
                                .isEmpty()));
    }

    private static List<String> differences(long seed) {
        try (Stores stores = new Stores();
                TestKeyspace twin = SharedNodes.legacy().newKeyspace()) {
            Run run = new Run(seed, stores, twin.session());
            try {
                run.migrate();
            } catch (RuntimeException | AssertionError e) {
                run.differences.add("Seed %d, %s: %s %s"
                        .formatted(
                                seed,
                                run.step,
                                e,
                                Arrays.toString(Futures.unwrap(e).getStackTrace())));
            } finally {
                run.dateline.close();
            }
            return run.differences;
        }
    }

    private static final class Run {
        final List<String> differences = new ArrayList<>();
        final long seed;
        final Dice dice;
        final CqlTable table;
        final CqlSession plain;
        final Dateline dateline;
        final Scope all;

        String step = "start";

        Run(long seed, Stores stores, CqlSession plain) {
            this.seed = seed;
            this.dice = new Dice(seed * 7919);
            this.table = CqlTable.of(seed);
            this.plain = plain;
            List<String> accessPaths = table.accessPaths(dice);
            for (CqlSession session : List.of(plain, stores.legacy.session())) {
                Stream.of(CqlTable.TYPE, table.ddl(), "CREATE TABLE other (k int PRIMARY KEY, n int)")
                        .forEach(session::execute);
                accessPaths.forEach(session::execute);
            }
            this.dateline = stores.dateline(
                            stores.legacy.session(),
                            stores.target.node().session(),
                            Instant.parse("2024-03-10T00:00:00Z"))
                    .migration(MigrationSettings.DEFAULT
                            .withPoll(Duration.ofMillis(300))
                            .withDeadlineAndGrace(Duration.ofSeconds(6), Duration.ofSeconds(7)))
                    .sync(SyncOptions.DEFAULT.withSplits(1).withYielding(false))
                    .build();
            dateline.open(table.spec());
            this.all = table.key() == CqlTable.Key.SINGLE
                    ? Scope.all()
                    : Scope.all().from(dice.chance(0.5) ? RandomCql.CUTOVER : Instant.parse("2024-01-01T00:00:00Z"));
        }

        void migrate() {
            Scope one = all.from() == null
                    ? Scope.accounts("1")
                    : Scope.accounts("1").from(all.from());
            Sync sync = dateline.sync("t");
            compare("LEGACY");
            compareAfter(Move.to(Phase.DUAL_WRITE, all));
            compareAfter(Move.to(Phase.SHADOW_READ, all));
            assertThat(sync.repair(all).await().verdict()).isEqualTo(Verdict.CLEAN);
            assertThat(sync.verify(all).await().verdict()).isEqualTo(Verdict.CLEAN);
            compareAfter(Move.to(Phase.HANDOVER, all));
            compareAfter(Move.to(Phase.READ_TARGET, one));
            compareAfter(Move.to(Phase.READ_TARGET, all));
            // Nothing has been repaired since the statements began to go to both stores.
            SyncReport verified = sync.verify(all).await();
            assertThat(verified.verdict()).as("%s", verified.differences()).isEqualTo(Verdict.CLEAN);
            compareAfter(Move.to(Phase.TARGET, one));
            compareAfter(Move.to(Phase.TARGET, all));
            compareAfter(Move.rollback(Phase.READ_TARGET, all));
            assertThat(dateline.migration("t").unroutable()).isEmpty();
        }

        private void compareAfter(Move move) {
            step = move.toString();
            dateline.migration("t").move(move, WAIT);
            compare(step);
        }

        private void compare(String name) {
            step = name;
            for (int i = 0; i < STATEMENTS_PER_STEP && differences.size() < 2; i++) {
                DrawnStatement drawn = DrawnStatement.draw(table, dice);
                compare(drawn);
                if (!drawn.singles().get(0).cql().startsWith("SELECT")
                        && !(compare(everything("t")) && compare(everything("other")))) {
                    throw new AssertionError("The tables differ after " + drawn.describe(plain));
                }
            }
        }

        private boolean compare(DrawnStatement drawn) {
            SessionAnswer.Api api = dice.of(SessionAnswer.Api.values());
            StringBuilder errors = new StringBuilder();
            SessionAnswer expected = answer(plain, drawn, api, errors);
            if (expected.error() == ReadFailureException.class || expected.error() == ProtocolError.class) {
                // Cassandra fails some reads that are grouped and paged.
                return true;
            }
            SessionAnswer actual = answer(dateline.session(), drawn, api, errors);
            if (!actual.equals(expected)) {
                boolean large = actual.rows().size() > 3 && actual.columns().equals(expected.columns());
                differences.add("%nSeed %d, %s, %s, %s: %s%n   plain: %s%n  routed: %s%s"
                        .formatted(
                                seed,
                                table,
                                step,
                                api,
                                drawn.describe(plain),
                                large ? onlyIn(expected, actual) : expected,
                                large ? onlyIn(actual, expected) : actual,
                                errors));
            }
            return actual.equals(expected);
        }

        private static SessionAnswer answer(
                CqlSession session, DrawnStatement drawn, SessionAnswer.Api api, StringBuilder errors) {
            if (drawn.conditional()) {
                // A node stamps a conditional write in milliseconds, and it would lose to a write of the same one.
                Futures.pause(Duration.ofMillis(2));
            }
            return SessionAnswer.of(session, drawn, api, errors);
        }

        private static String onlyIn(SessionAnswer one, SessionAnswer other) {
            return one.rows().size() + " rows, with "
                    + one.rows().stream()
                            .filter(row -> !other.rows().contains(row))
                            .toList();
        }

        private static DrawnStatement everything(String table) {
            return new DrawnStatement(
                    List.of(new DrawnStatement.Single("SELECT * FROM " + table, List.of(), true, false)),
                    null,
                    0,
                    false,
                    false);
        }
    }
}
