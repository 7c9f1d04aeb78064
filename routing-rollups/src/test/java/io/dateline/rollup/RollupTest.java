package io.dateline.rollup;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.WEEKS;
import static java.time.temporal.ChronoUnit.YEARS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.rollup.FaultyWrites.Fault;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RollupTest {
    private static final Instant NOW = Instant.parse("2026-03-30T10:20:00Z");
    private static final Instant CUTOVER = Instant.parse("2026-03-28T12:30:00Z");
    private static final Instant MARCH = Instant.parse("2026-03-01T00:00:00Z");
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Duration SOON = Duration.ofSeconds(20);

    private static final FaultyWrites faults = new FaultyWrites();
    private static final Instances instances = new Instances(faults, NOW);
    private static RoutedTable table;

    @BeforeAll
    static void open() {
        instances.legacy.session().execute(Rollup.ddl("counts"));
        instances.legacy.session().execute(Rollup.ddl("plain"));
        table = instances
                .start()
                .open(Rollup.describe(TableSpec.builder("counts"))
                        .zone(BERLIN)
                        .target(Layout.of(Split.MONTH).withBuckets(2))
                        .route(Route.of(Phase.TARGET, CUTOVER))
                        .build());
    }

    @AfterEach
    void heal() {
        faults.choice = write -> Fault.NONE;
    }

    @AfterAll
    static void close() {
        instances.close();
    }

    @Test
    void worksOnLegacyAloneWithDefaultSettings() {
        instances.legacy.session().execute(Rollup.ddl("push_counts"));
        try (Dateline dateline = instances.start()) {
            // region open
            RoutedTable table = dateline.open(
                    Rollup.describe(TableSpec.builder("push_counts")).build());
            Rollup pushes = Rollup.on(table).build();
            // endregion
            Instant before = Instant.now();
            try (pushes) {
                pushes.track("push_sent", Map.of("os", "ios"))
                        .toCompletableFuture()
                        .join();
                assertThat(pushes.total(Series.of("push_sent"), before, Instant.now())
                                .events())
                        .isEqualTo(1);
            }
        }
    }

    @Test
    void everySliceOfEveryPeriodEqualsACountOfTheEvents() {
        record Event(Series series, Instant time, long count) {}
        Random random = new Random(7);
        Supplier<Instant> anyTime = () -> random.nextInt(4) == 0
                ? NOW.minusSeconds(random.nextInt(100 * 86_400))
                : CUTOVER.plusSeconds(random.nextInt(-86_400, 5 * 86_400));
        Supplier<Series> anySeries = () -> {
            Series series = Series.of("slice").forAccount(random.nextInt(4) == 0 ? "42" : "");
            for (String dimension : List.of("os", "os=|", "")) {
                series = random.nextBoolean() ? series.with(dimension, random.nextBoolean() ? "" : "日本|") : series;
            }
            return series;
        };
        List<Event> events = Stream.generate(() -> new Event(anySeries.get(), anyTime.get(), random.nextInt(5)))
                .limit(600)
                .toList();
        // Restarts, with so little memory that calls wait for room and totals are forgotten.
        for (int from = 0; from < events.size(); from += 200) {
            try (Rollup rollup = rollup().maxDimensions(3).maxTotals(200).build()) {
                events.subList(from, from + 200).forEach(event -> rollup.track(event.series, event.time, event.count));
            }
        }

        try (Rollup rollup = rollup().build()) {
            for (int i = 0; i < 60; i++) {
                Series slice = anySeries.get();
                List<Instant> range = Stream.generate(anyTime).limit(2).sorted().toList();
                ChronoUnit unit = List.of(HOURS, DAYS, WEEKS, MONTHS, YEARS).get(i % 5);
                List<Count> counts = new ArrayList<>(rollup.counts(slice, unit, range.get(0), range.get(1)));
                assertThat(range.get(0))
                        .isAfterOrEqualTo(counts.get(0).start())
                        .isBefore(counts.get(0).end());
                assertThat(range.get(1))
                        .isBeforeOrEqualTo(counts.get(counts.size() - 1).end());
                Count total = rollup.total(slice, range.get(0), range.get(1));
                assertThat(total.start()).isEqualTo(range.get(0).truncatedTo(HOURS));
                assertThat(total.end()).isEqualTo(range.get(1).plusSeconds(3599).truncatedTo(HOURS));
                counts.add(total);
                List<Event> matching = events.stream()
                        .filter(event -> event.series.account().equals(slice.account())
                                && event.series
                                        .dimensions()
                                        .entrySet()
                                        .containsAll(slice.dimensions().entrySet()))
                        .toList();
                for (Count count : counts) {
                    assertThat(count.events())
                            .as("%s in %s", slice, count)
                            .isEqualTo(matching.stream()
                                    .filter(event ->
                                            !event.time.isBefore(count.start()) && event.time.isBefore(count.end()))
                                    .mapToLong(Event::count)
                                    .sum());
                }
            }
        }
    }

    @Test
    void emptyWindowsAreZeroAndDaysFollowTheZone() {
        Series series = Series.of("short_day");
        try (Rollup rollup = rollup().build()) {
            rollup.track(series, at("03-29T21:59"), 1);
            rollup.track(series, at("03-29T22:00"), 10);
            assertThat(rollup.flush()).succeedsWithin(SOON);

            assertThat(rollup.counts(series, DAYS, at("03-28T09:00"), NOW))
                    .containsExactly(
                            new Count(at("03-27T23:00"), at("03-28T23:00"), 0),
                            new Count(at("03-28T23:00"), at("03-29T22:00"), 1),
                            new Count(at("03-29T22:00"), at("03-30T22:00"), 10));
            assertThat(rollup.counts(series, HOURS, at("03-28T23:00"), at("03-29T22:00")))
                    .hasSize(23);
            assertThat(rollup.counts(series, DAYS, NOW, NOW)).isEmpty();
        }
    }

    @Test
    void theStoredFormatIsFrozen() {
        try (Rollup rollup = rollup().build()) {
            rollup.track(Series.of("frozen").forAccount("42"), at("02-28T23:30"), 3);
        }
        assertThat(instances
                        .legacy
                        .session()
                        .execute(
                                "SELECT JSON account, series, grain, period, window_start, window_end, total FROM counts"
                                        + " WHERE series = '1|frozen' ALLOW FILTERING"))
                .extracting(row -> row.getString(0).replace("\"", ""))
                .containsExactlyInAnyOrder(
                        "{account: 42, series: 1|frozen, grain: hour, period: 2026-02-01, "
                                + "window_start: 2026-02-28 23:00:00.000Z, window_end: 2026-03-01 00:00:00.000Z, total: 3}",
                        "{account: 42, series: 1|frozen, grain: day, period: 2026-01-01, "
                                + "window_start: 2026-02-28 23:00:00.000Z, window_end: 2026-03-01 23:00:00.000Z, total: 3}");
    }

    @Test
    void aWriterKeepsOneRowUntilItForgetsTheTotal() {
        Series series = Series.of("rows");
        try (Rollup rollup = rollup().maxDimensions(0).maxTotals(4).build()) {
            for (int i = 0; i < 5; i++) {
                store(rollup, series);
                store(rollup, Series.of("passing" + i));
            }
            assertThat(hourRows(series)).containsExactly(5L);

            store(rollup, Series.of("crowd"));
            store(rollup, series);
            assertThat(hourRows(series)).containsExactlyInAnyOrder(5L, 1L);
            assertThat(total(rollup, series)).isEqualTo(6);
        }
    }

    @Test
    void writesThatArriveLateOrTwiceChangeNothing() {
        Series series = Series.of("late");
        try (Rollup rollup = rollup().build()) {
            for (Fault fault : List.of(Fault.WRITE_LATE, Fault.ANSWER_LOST, Fault.WRITE_LOST, Fault.WRITE_LATE)) {
                // More timeouts than the table retries by itself.
                AtomicInteger left = new AtomicInteger(8);
                faults.choice = write -> left.getAndDecrement() > 0 ? fault : Fault.NONE;
                store(rollup, series);
            }
            store(rollup, series);
            faults.deliverLate();

            assertThat(hourRows(series)).containsExactly(5L);
            assertThat(total(rollup, series)).isEqualTo(5);
        }
    }

    @Test
    void anOutageDelaysResultsAndRefusesOnlyWhatDoesNotFit() {
        Series series = Series.of("outage");
        try (Rollup rollup = rollup().maxDimensions(0)
                .maxTotals(4)
                .maxWait(Duration.ofMillis(100))
                .build()) {
            faults.choice = write -> Fault.WRITE_LOST;
            int before = faults.timeouts.get();
            CompletionStage<Void> first = rollup.track(series, NOW, 1);
            rollup.flush();
            await().until(() -> faults.timeouts.get() > before + 6);
            CompletionStage<Void> second = rollup.track(series, NOW, 1);
            rollup.track(series, NOW, 1).toCompletableFuture().cancel(true);
            assertThatThrownBy(() -> rollup.track(Series.of("no_room"), NOW, 1))
                    .isInstanceOf(InvalidRequestException.class)
                    .hasMessageContainingAll("Table counts", "not counted", "max-totals");
            rollup.track(series, NOW, 1);
            assertThat(first).isNotDone();

            faults.choice = write -> Fault.NONE;
            assertThat(first).succeedsWithin(SOON);
            assertThat(second).succeedsWithin(SOON);
            assertThat(total(rollup, series)).isEqualTo(4);
            store(rollup, Series.of("no_room"));
            assertThat(total(rollup, Series.of("no_room"))).isEqualTo(1);
        }
    }

    @Test
    void aCallWaitsForRoomForAsLongAsTotalsAreBeingStored() {
        try (Rollup rollup =
                rollup().maxTotals(4000).maxWait(Duration.ofSeconds(3)).build()) {
            faults.choice = write -> {
                LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
                return Fault.NONE;
            };
            for (int series = 0; series <= 2000; series++) {
                rollup.track(Series.of("slow_" + series), NOW, 1);
            }
            store(rollup, Series.of("slow_2000"));

            assertThat(total(rollup, Series.of("slow_2000"))).isEqualTo(2);
        }
    }

    @Test
    void neitherARefusedDateNorASickAccountHoldsUpTheRest() {
        Series series = Series.of("apart");
        instances.legacy.session().execute(Rollup.ddl("yearly_2026"));
        RoutedTable yearly = instances
                .start()
                .open(Rollup.describe(TableSpec.builder("yearly"))
                        .legacy(Layout.of(Split.YEAR))
                        .build());
        try (Rollup rollup =
                Rollup.on(yearly).flushInterval(Duration.ofHours(1)).build()) {
            faults.choice = write -> write.getString("account").equals("sick") ? Fault.WRITE_LOST : Fault.NONE;
            CompletionStage<Void> sick = rollup.track(series.forAccount("sick"), NOW, 1);
            CompletionStage<Void> beyond = rollup.track(series, NOW.plus(3650, DAYS), 1);
            CompletionStage<Void> fine = rollup.track(series, NOW, 1);
            CompletionStage<Void> all = rollup.flush();

            assertThat(fine).succeedsWithin(SOON);
            assertThat(beyond)
                    .failsWithin(SOON)
                    .withThrowableThat()
                    .havingCause()
                    .isInstanceOf(InvalidRequestException.class)
                    .withMessageContainingAll("1 event(s)", "2036", "not counted");
            assertThat(sick).isNotDone();
            heal();
            assertThat(sick).succeedsWithin(SOON);
            assertThat(all).failsWithin(SOON);
        }
    }

    @Test
    void aCallbackMayWaitForTheRollup() {
        Series series = Series.of("callback");
        try (Rollup rollup = rollup().build()) {
            CompletionStage<Void> both = rollup.track(series, NOW, 1).thenRun(() -> store(rollup, series));
            rollup.flush();
            assertThat(both).succeedsWithin(SOON);
            assertThat(total(rollup, series)).isEqualTo(2);
        }
    }

    @Test
    void closeSaysWhatItCouldNotStore() {
        Rollup rollup = rollup().closeTimeout(Duration.ofMillis(500)).build();
        faults.choice = write -> Fault.WRITE_LOST;
        CompletionStage<Void> lost = rollup.track(Series.of("closing"), NOW, 7);

        assertThatThrownBy(rollup::close).hasMessageContainingAll("Table counts", "7 event(s) not acknowledged");
        assertThat(lost)
                .failsWithin(SOON)
                .withThrowableThat()
                .havingCause()
                .isExactlyInstanceOf(DatelineException.class);
        assertThatThrownBy(() -> rollup.track(Series.of("closing"))).hasMessageContaining("closed");
        rollup.close();
    }

    @Test
    void daysOfAnotherZoneAreMadeUpFromHoursOrRefused() {
        Series series = Series.of("moved");
        try (Rollup utc = plainIn("UTC");
                Rollup tokyo = plainIn("Asia/Tokyo");
                Rollup kolkata = plainIn("Asia/Kolkata")) {
            utc.track(series, at("03-01T10:00"), 1);
            utc.track(series, at("03-01T18:00"), 10);
            assertThat(utc.flush()).succeedsWithin(SOON);

            assertThat(tokyo.counts(series, DAYS, MARCH, at("03-02T00:00")))
                    .extracting(Count::events)
                    .containsExactly(1L, 10L);
            assertThat(tokyo.total(series, at("03-01T15:00"), at("03-02T15:00")).events())
                    .isEqualTo(10);
            assertThatThrownBy(() -> kolkata.counts(series, DAYS, MARCH, NOW))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("Asia/Kolkata");
        }
    }

    @Test
    void aCountNeverWraps() {
        Series series = Series.of("huge");
        try (Rollup rollup = rollup().build()) {
            rollup.track(series, NOW, Long.MAX_VALUE);
            rollup.track(series, NOW, 1);
            assertThat(rollup.flush()).succeedsWithin(SOON);
            assertThat(hourRows(series)).containsExactlyInAnyOrder(Long.MAX_VALUE, 1L);
            assertThatThrownBy(() -> total(rollup, series)).hasMessageContaining("too large");
        }
    }

    @Test
    void badRequestsAndSettingsAreRefusedAtOnce() {
        Series series = Series.of("bad");
        try (Rollup rollup = rollup().build()) {
            assertThatThrownBy(() -> rollup.track(series, NOW, -1)).hasMessageContaining("negative");
            assertThatThrownBy(() -> rollup.track(series, Instant.ofEpochSecond(NOW.toEpochMilli()), 1))
                    .hasMessageContaining("Check its unit");
            assertThatThrownBy(() -> rollup.counts(series, ChronoUnit.MINUTES, MARCH, NOW))
                    .hasMessageContaining("not by Minutes");
            assertThatThrownBy(() -> rollup.counts(series, HOURS, Instant.EPOCH, NOW))
                    .hasMessageContaining("100000 hours");
            assertThatThrownBy(() -> rollup.total(series, Instant.MIN, Instant.MAX))
                    .hasMessageContaining("100000 days");
            assertThatThrownBy(() -> rollup.total(series, NOW, MARCH)).hasMessageContaining("after its end");
        }
        assertThatThrownBy(() -> rollup().maxTotals(100).build())
                .hasMessageContaining("max-totals must be at least 128");
        assertThatThrownBy(() -> rollup().maxDimensions(13).build()).hasMessageContaining("from 0 to 12");
        assertThatThrownBy(() -> rollup().flushInterval(Duration.ZERO).build()).hasMessageContaining("flush-interval");
        instances.legacy.session().execute("CREATE TABLE other (id int PRIMARY KEY)");
        RoutedTable other = instances.start().open(TableSpec.builder("other").build());
        assertThatThrownBy(() -> Rollup.on(other).build()).hasMessageContaining(Rollup.ddl("other"));
    }

    /** Flushes only when it is told to, full or closed. */
    private static Rollup.Builder rollup() {
        return Rollup.on(table).flushInterval(Duration.ofHours(1));
    }

    private static Rollup plainIn(String zone) {
        TableSpec spec = Rollup.describe(TableSpec.builder("plain"))
                .zone(ZoneId.of(zone))
                .build();
        return Rollup.on(instances.start().open(spec)).build();
    }

    private static void store(Rollup rollup, Series series) {
        rollup.track(series, NOW, 1);
        assertThat(rollup.flush()).succeedsWithin(SOON);
    }

    private static long total(Rollup rollup, Series series) {
        return rollup.total(series, MARCH, NOW.plus(7, DAYS)).events();
    }

    private static List<Long> hourRows(Series series) {
        return table.list(RollupTable.rows("", "1|" + series.event(), Grain.HOUR, new Window(MARCH, NOW))).stream()
                .map(row -> row.getLong("total"))
                .toList();
    }

    private static Instant at(String time) {
        return Instant.parse("2026-" + time + ":00Z");
    }
}
