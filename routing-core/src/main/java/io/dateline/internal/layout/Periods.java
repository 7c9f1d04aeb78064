package io.dateline.internal.layout;

import io.dateline.Split;
import io.dateline.internal.model.TimeRange;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The calendar of a split: where each period begins and ends in a zone. */
public record Periods(Split split, ZoneId zone) {

    public TimeRange containing(long millis) {
        return split == Split.NONE ? TimeRange.ALL : startingOn(firstDay(millis));
    }

    /** The periods that overlap a range, oldest first. */
    public Stream<TimeRange> overlapping(TimeRange times) {
        if (times.isEmpty() || split == Split.NONE) {
            return times.isEmpty() ? Stream.empty() : Stream.of(TimeRange.ALL);
        }
        return Stream.iterate(containing(times.from()), times::overlaps, period -> containing(period.to()));
    }

    /** The end of the last period that should exist now: the next one, or the one that is {@code ahead} away. */
    public long horizon(long now, Duration ahead) {
        return containing(Math.max(containing(now).to(), now + ahead.toMillis()))
                .to();
    }

    LocalDate firstDay(long millis) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(millis), zone);
        return switch (split) {
            case NONE, DAY -> day;
            case WEEK -> day.with(DayOfWeek.MONDAY);
            case MONTH -> day.withDayOfMonth(1);
            case YEAR -> day.withDayOfYear(1);
        };
    }

    TimeRange startingOn(LocalDate firstDay) {
        return new TimeRange(startOf(firstDay), startOf(next(firstDay)));
    }

    LocalDate next(LocalDate firstDay) {
        return switch (split) {
            case NONE, DAY -> firstDay.plusDays(1);
            case WEEK -> firstDay.plusWeeks(1);
            case MONTH -> firstDay.plusMonths(1);
            case YEAR -> firstDay.plusYears(1);
        };
    }

    private long startOf(LocalDate day) {
        long seconds = day.atStartOfDay(zone).toEpochSecond();
        // The first and last periods reach beyond what milliseconds can count, and this conversion saturates.
        return TimeUnit.SECONDS.toMillis(seconds);
    }
}
