package io.dateline.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WindowsTest {
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.HOURS, ChronoUnit.DAYS, ChronoUnit.WEEKS, ChronoUnit.MONTHS, ChronoUnit.YEARS);

    @Test
    void windowsTileAndNestAroundEveryChangeOfEveryZone() {
        for (String id : ZoneId.getAvailableZoneIds()) {
            Windows windows = new Windows(ZoneId.of(id));
            for (ZoneOffsetTransition change : windows.zone().getRules().getTransitions()) {
                if (change.getDateTimeBefore().getYear() >= 2000) {
                    Stream.of(-1800, -1, 0, 1800)
                            .forEach(seconds ->
                                    check(windows, change.getInstant().plusSeconds(seconds)));
                }
            }
        }
    }

    private static void check(Windows windows, Instant time) {
        Window hour = windows.containing(time, ChronoUnit.HOURS);
        for (ChronoUnit unit : UNITS) {
            Window window = windows.containing(time, unit);
            boolean holds = !time.isBefore(window.start())
                    && time.isBefore(window.end())
                    && windows.containing(window.start(), unit).equals(window)
                    && windows.containing(window.end().minusNanos(1), unit).equals(window)
                    && windows.containing(window.end(), unit).start().equals(window.end())
                    && !hour.start().isBefore(window.start())
                    && !hour.end().isAfter(window.end());
            if (!holds) {
                throw new AssertionError("%s of %s in %s: %s".formatted(unit, time, windows.zone(), window));
            }
        }
    }

    @Test
    void windowsFollowTheLocalClock() {
        assertThat(window("Asia/Kathmandu", "2026-03-01T00:00:00Z", ChronoUnit.HOURS))
                .isEqualTo("2026-02-28T23:15:00Z PT1H");
        assertThat(window("Europe/Berlin", "2026-03-29T12:00:00Z", ChronoUnit.DAYS))
                .isEqualTo("2026-03-28T23:00:00Z PT23H");
        assertThat(window("Europe/Berlin", "2026-10-25T12:00:00Z", ChronoUnit.DAYS))
                .isEqualTo("2026-10-24T22:00:00Z PT25H");
        assertThat(window("Australia/Lord_Howe", "2026-04-04T15:10:00Z", ChronoUnit.HOURS))
                .isEqualTo("2026-04-04T15:00:00Z PT30M");
        assertThat(window("UTC", "1969-12-31T23:59:59.5Z", ChronoUnit.WEEKS)).isEqualTo("1969-12-29T00:00:00Z PT168H");
    }

    private static String window(String zone, String time, ChronoUnit unit) {
        Window window = new Windows(ZoneId.of(zone)).containing(Instant.parse(time), unit);
        return window.start() + " " + Duration.between(window.start(), window.end());
    }
}
