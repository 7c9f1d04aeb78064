package io.dateline.rollup;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.rollup.FaultyWrites.Fault;
import io.dateline.sync.MigrateReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three instances count a million events while their writes time out and their table moves from LEGACY to TARGET. */
@Tag("slow")
class RollupCutoverTest {
    private static final int EVENTS = 1_000_000;
    private static final int WRITERS = 3;
    private static final int HOURS_COUNTED = 12;

    /** The events span two days and two months, and the cutover divides the first day. */
    private static final Instant FIRST_HOUR = Instant.parse("2026-02-28T18:00:00Z");

    private static final Instant CUTOVER = FIRST_HOUR.plus(2, HOURS);
    private static final Instant END = FIRST_HOUR.plus(HOURS_COUNTED, HOURS);
    private static final Series ALL = Series.of("push_sent");
    private static final List<Series> KINDS = List.of(
            ALL.with("os", "ios").with("via", "rest"),
            ALL.with("os", "ios").with("via", "queue"),
            ALL.with("os", "android").with("via", "rest"));
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final FaultyWrites faults = new FaultyWrites();
    private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    private final Instances instances = new Instances(faults, END);
    private final List<Rollup> rollups = new ArrayList<>();
    private final AtomicInteger claimed = new AtomicInteger();
    private final AtomicLongArray tracked = new AtomicLongArray(KINDS.size() * HOURS_COUNTED);
    private final Set<Phase> phasesTrackedIn = ConcurrentHashMap.newKeySet();
    private volatile boolean moved;

    @AfterEach
    void close() {
        threads.shutdownNow();
        rollups.forEach(Rollup::close);
        instances.close();
    }

    @Test
    void everyEventIsCountedExactlyOnce() throws Exception {
        instances.legacy.session().execute(Rollup.ddl("counts"));
        IntStream.range(0, WRITERS).forEach(writer -> start());
        Random dice = new Random(1);
        List<Fault> harms = List.copyOf(EnumSet.complementOf(EnumSet.of(Fault.NONE)));
        faults.choice = write -> dice.nextInt(4) == 0 ? harms.get(dice.nextInt(harms.size())) : Fault.NONE;
        List<Future<Set<CompletionStage<Void>>>> writers = IntStream.range(0, WRITERS)
                .mapToObj(writer -> threads.submit(() -> write(writer)))
                .toList();

        await().atMost(PATIENCE).until(() -> claimed.get() >= EVENTS / 4);
        assertThat(rollups.get(0).flush()).succeedsWithin(PATIENCE);
        Scope scope = Scope.all().from(CUTOVER);
        MigrateReport report = instances.get(0).sync("counts").migrate(scope).await();
        assertThat(report.stoppedBecause()).isNull();
        faults.deliverLate();
        instances.get(1).migration("counts").move(Move.to(Phase.TARGET, scope), PATIENCE);
        moved = true;

        for (Future<Set<CompletionStage<Void>>> writer : writers) {
            assertThat(writer.get()).allSatisfy(result -> assertThat(result).succeedsWithin(PATIENCE));
        }
        faults.deliverLate();

        assertThat(phasesTrackedIn)
                .contains(Phase.LEGACY, Phase.DUAL_WRITE, Phase.SHADOW_READ, Phase.READ_TARGET, Phase.TARGET);
        assertThat(faults.timeouts).hasValueGreaterThan(100);
        Rollup reader = rollups.get(2);
        assertThat(reader.total(ALL, FIRST_HOUR.minus(2, DAYS), END.plus(2, DAYS))
                        .events())
                .isEqualTo(EVENTS);
        List<Series> slices = new ArrayList<>(KINDS);
        slices.addAll(List.of(
                ALL,
                ALL.with("os", "ios"),
                ALL.with("os", "android"),
                ALL.with("via", "rest"),
                ALL.with("via", "queue")));
        for (Series slice : slices) {
            for (ChronoUnit unit : List.of(HOURS, DAYS)) {
                assertThat(reader.counts(slice, unit, FIRST_HOUR, END))
                        .hasSize(unit == HOURS ? HOURS_COUNTED : 2)
                        .allSatisfy(count ->
                                assertThat(count.events()).as("%s", slice).isEqualTo(tracked(slice, count)));
            }
        }
    }

    private void start() {
        Dateline dateline = instances.start(MigrationSettings.DEFAULT
                .withPoll(Duration.ofMillis(200))
                .withDeadlineAndGrace(Duration.ofMillis(1500), Duration.ofMillis(1600)));
        RoutedTable table = dateline.open(Rollup.describe(TableSpec.builder("counts"))
                .target(Layout.of(Split.MONTH))
                .build());
        rollups.add(Rollup.on(table).flushInterval(Duration.ofMillis(200)).build());
    }

    /** Slows to a trickle while the table moves, so that events arrive in every phase. Gives the calls' results. */
    private Set<CompletionStage<Void>> write(int writer) throws InterruptedException {
        Random random = new Random(writer);
        Migration migration = instances.get(writer).migration("counts");
        Set<CompletionStage<Void>> results = new HashSet<>();
        for (int event = claimed.getAndIncrement(); event < EVENTS; event = claimed.getAndIncrement()) {
            int kind = random.nextInt(KINDS.size());
            int second = random.nextInt(HOURS_COUNTED * 3600);
            results.add(rollups.get(writer).track(KINDS.get(kind), FIRST_HOUR.plusSeconds(second), 1));
            tracked.incrementAndGet(kind * HOURS_COUNTED + second / 3600);
            if (event % 100 == 0) {
                migration.routeOf("").forEach(stretch -> phasesTrackedIn.add(stretch.phase()));
                if (event > EVENTS / 4 && !moved) {
                    Thread.sleep(40);
                }
            }
        }
        return results;
    }

    private long tracked(Series slice, Count window) {
        return IntStream.range(0, tracked.length())
                .filter(i -> KINDS.get(i / HOURS_COUNTED)
                        .dimensions()
                        .entrySet()
                        .containsAll(slice.dimensions().entrySet()))
                .filter(i -> {
                    Instant hour = FIRST_HOUR.plus(i % HOURS_COUNTED, HOURS);
                    return !hour.isBefore(window.start()) && hour.isBefore(window.end());
                })
                .mapToLong(tracked::get)
                .sum();
    }
}
