package io.dateline.oracle;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Three instances race conditional increments and claims while a table goes from LEGACY to TARGET and back, and while their
 * connections are cut and stalled. Each row's history must be that of one register. Take other draws with {@code -Dseed=2}.
 */
@Tag("slow")
class LinearizabilityTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final Duration WAIT = Duration.ofSeconds(90);
    private static final int ROWS = 3;
    private static final Instant AT = Instant.parse("2024-02-05T00:00:00Z");
    private static final String ROW = " WHERE account = ? AND at = " + AT.toEpochMilli();
    private static final Scope ALL = Scope.all().from(Instant.parse("2024-02-01T00:00:00Z"));

    private final Stores stores = new Stores();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final List<FaultProxy> proxies = new ArrayList<>();
    private final List<Dateline> instances = new ArrayList<>();
    private final Map<Integer, Queue<RegisterHistory.Operation>> histories = new ConcurrentHashMap<>();
    private final AtomicLong tokens = new AtomicLong();
    private volatile boolean racing = true;
    private volatile boolean faulty = true;

    @AfterEach
    void close() throws Exception {
        racing = false;
        for (AutoCloseable each : Lists.reversed(opened)) {
            each.close();
        }
        stores.close();
    }

    @Test
    void conditionalWritesAreLinearizableThroughEveryPhaseAndBack() {
        stores.legacy
                .session()
                .execute("CREATE TABLE t (account int, at timestamp, n bigint, PRIMARY KEY (account, at))");
        IntStream.range(0, 3).forEach(i -> instances.add(start()));
        List<CompletableFuture<?>> threads = new ArrayList<>();
        for (int i = 0; i < instances.size(); i++) {
            CqlSession session = instances.get(i).session();
            Dice dice = new Dice(SEED * 7919 + i);
            threads.add(inBackground(() -> race(session, dice)));
        }
        List<FaultProxy> ofRacers = List.copyOf(proxies);
        threads.add(inBackground(() -> injectFaults(ofRacers, new Dice(SEED))));

        Dateline operator = start();
        Sync sync = operator.sync("t");
        Futures.pause(Duration.ofSeconds(1));
        move(operator, Move.to(Phase.SHADOW_READ, ALL), () -> {});
        move(
                operator,
                Move.to(Phase.READ_TARGET, ALL),
                () -> sync.repair(ALL)
                        .result()
                        .thenCompose(repaired -> sync.verify(ALL).result())
                        .join());
        move(
                operator,
                Move.to(Phase.TARGET, ALL),
                () -> sync.repair(ALL)
                        .result()
                        .thenCompose(repaired -> sync.verify(ALL).result())
                        .join());
        move(operator, Move.rollback(Phase.READ_TARGET, ALL), () -> {});
        move(operator, Move.rollback(Phase.LEGACY, ALL), () -> sync.reverse(ALL).await());
        racing = false;
        threads.forEach(CompletableFuture::join);

        for (int row = 0; row < 2 * ROWS; row++) {
            read(operator.session(), row);
            List<RegisterHistory.Operation> history = List.copyOf(histories.get(row));
            System.out.printf(
                    "Row %d: %d operations, %d applied, %d with no answer%n",
                    row,
                    history.size(),
                    history.stream().filter(RegisterHistory.Operation::applied).count(),
                    history.stream().filter(RegisterHistory.Operation::isOpen).count());
            assertThat(history).filteredOn(RegisterHistory.Operation::applied).hasSizeGreaterThan(20);
            assertThat(RegisterHistory.firstViolation(history))
                    .as("row %d", row)
                    .isEmpty();
        }
    }

    @Test
    void theCheckerRefusesALostWriteAndAStaleAnswer() {
        RegisterHistory.Operation first = new RegisterHistory.Operation(0, 1, 0, 1, true, 0);
        assertThat(RegisterHistory.firstViolation(List.of(first, new RegisterHistory.Operation(2, 3, 0, 2, true, 0))))
                .isPresent();
        assertThat(RegisterHistory.firstViolation(List.of(first, new RegisterHistory.Operation(2, 3, 5, 6, false, 0))))
                .isPresent();
        assertThat(RegisterHistory.firstViolation(List.of(
                        first,
                        RegisterHistory.Operation.open(2, 1, 2),
                        new RegisterHistory.Operation(4, 5, 2, 3, true, 2))))
                .isEmpty();
    }

    /** A gate needs a moment in which no fault leaves anything to mend, so the faults pause once a move has been held twice. */
    private void move(Dateline operator, Move move, Runnable openGate) {
        for (int attempt = 0; ; attempt++) {
            try {
                faulty = attempt < 2;
                operator.migration("t").move(move, WAIT);
                faulty = true;
                Futures.pause(Duration.ofSeconds(3));
                return;
            } catch (MoveHeldException held) {
                assertThat(attempt).as("%s", held).isLessThan(8);
                assertThat(catchThrowable(openGate::run))
                        .satisfiesAnyOf(
                                none -> assertThat(none).isNull(),
                                heldToo -> assertThat(Futures.unwrap(heldToo)).isInstanceOf(DatelineException.class));
            }
        }
    }

    /** Even rows are counters. Odd rows are locks, which are claimed with a token of their own and released by a delete. */
    private void race(CqlSession session, Dice dice) {
        long[] seen = new long[2 * ROWS];
        while (racing) {
            int row = dice.below(seen.length);
            long expected = seen[row];
            long next = row % 2 == 0 ? expected + 1 : expected == 0 ? tokens.incrementAndGet() : 0;
            String cql = expected == 0
                    ? "INSERT INTO t (account, at, n) VALUES (?, %d, %d) IF NOT EXISTS"
                            .formatted(AT.toEpochMilli(), next)
                    : (next == 0 ? "DELETE FROM t" : "UPDATE t SET n = " + next) + ROW + " IF n = " + expected;
            boolean reads = dice.chance(0.15);
            long begun = System.nanoTime();
            try {
                if (reads) {
                    seen[row] = read(session, row);
                    continue;
                }
                Row answer = requireNonNull(session.execute(cql, row).one());
                boolean applied = answer.getBoolean(0);
                long found = applied ? expected : answer.getColumnDefinitions().contains("n") ? answer.getLong("n") : 0;
                note(row, new RegisterHistory.Operation(begun, System.nanoTime(), expected, next, applied, found));
                seen[row] = applied ? next : found;
            } catch (DriverException e) {
                if (!reads) {
                    note(row, RegisterHistory.Operation.open(begun, expected, next));
                }
                Futures.pause(Duration.ofMillis(100));
            }
            Futures.pause(Duration.ofMillis(dice.below(20)));
        }
    }

    private long read(CqlSession session, int row) {
        long begun = System.nanoTime();
        Row found = session.execute(SimpleStatement.newInstance("SELECT n FROM t" + ROW, row)
                        .setConsistencyLevel(ConsistencyLevel.SERIAL))
                .one();
        long value = found == null ? 0 : found.getLong(0);
        note(row, new RegisterHistory.Operation(begun, System.nanoTime(), -1, -1, false, value));
        return value;
    }

    private void note(int row, RegisterHistory.Operation operation) {
        histories.computeIfAbsent(row, absent -> new ConcurrentLinkedQueue<>()).add(operation);
    }

    private void injectFaults(List<FaultProxy> racers, Dice dice) {
        while (racing) {
            FaultProxy proxy = dice.among(racers);
            if (faulty) {
                dice.<Runnable>of(proxy::cut, proxy::stall, proxy::stallResponses)
                        .run();
            }
            Futures.pause(Duration.ofMillis(100 + dice.below(600)));
            proxy.restore();
            Futures.pause(Duration.ofMillis(500));
        }
    }

    private Dateline start() {
        Dateline dateline = stores.dateline(through(stores.legacy), through(stores.target), AT)
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(200))
                        .withDeadlineAndGrace(Duration.ofSeconds(2), Duration.ofSeconds(3)))
                .sync(SyncOptions.DEFAULT.withSplits(1).withYielding(false))
                .build();
        opened.add(dateline);
        dateline.open(TableSpec.builder("t")
                .time("at")
                .account("account")
                .target(Layout.of(Split.MONTH).withBuckets(2))
                .build());
        return dateline;
    }

    private CqlSession through(TestKeyspace keyspace) {
        FaultProxy proxy = FaultProxy.to(keyspace.node());
        CqlSession session =
                proxy.sessionBuilder().withKeyspace(keyspace.name()).build();
        proxies.add(proxy);
        opened.addAll(List.of(proxy, session));
        return session;
    }

    private static CompletableFuture<?> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }
}
