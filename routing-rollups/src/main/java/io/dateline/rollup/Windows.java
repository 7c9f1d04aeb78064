package io.dateline.rollup;

import io.dateline.InvalidRequestException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * The calendar of a zone. The windows of each unit follow one another with no gap or overlap, a day is made of whole
 * hours, and longer windows of whole days.
 */
record Windows(ZoneId zone) {
    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");
    private static final int HOUR_SECONDS = 3600;

    Window containing(Instant time, ChronoUnit unit) {
        if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
            throw new InvalidRequestException(
                    "A rollup's times are from the year 1 to 9998, and %s is not. Check its unit.".formatted(time));
        }
        if (unit == ChronoUnit.HOURS) {
            return hour(time);
        }
        LocalDate day = LocalDate.ofInstant(time, zone);
        // Where clocks go back across midnight, the minutes that repeat belong to the day that has already begun.
        if (!time.isBefore(startOf(day.plusDays(1)))) {
            day = day.plusDays(1);
        }
        LocalDate first = switch (unit) {
            case DAYS -> day;
            case WEEKS -> day.with(DayOfWeek.MONDAY);
            case MONTHS -> day.withDayOfMonth(1);
            case YEARS -> day.withDayOfYear(1);
            default ->
                throw new InvalidRequestException(
                        "A rollup counts by hours, days, weeks, months or years, not by " + unit + ".");
        };
        return new Window(startOf(first), startOf(first.plus(1, unit)));
    }

    /** An hour of the local clock. One that repeats is two windows, and a change of offset cuts one short. */
    private Window hour(Instant time) {
        ZoneRules rules = zone.getRules();
        long second = time.getEpochSecond();
        Instant start = Instant.ofEpochSecond(
                second - Math.floorMod(second + rules.getOffset(time).getTotalSeconds(), HOUR_SECONDS));
        Instant end = start.plusSeconds(HOUR_SECONDS);
        ZoneOffsetTransition change = rules.nextTransition(start);
        if (change == null || !change.getInstant().isBefore(end)) {
            return new Window(start, end);
        }
        Instant cut = change.getInstant();
        return time.isBefore(cut) ? new Window(start, cut) : new Window(cut, end);
    }

    private Instant startOf(LocalDate day) {
        return day.atStartOfDay(zone).toInstant();
    }
}
