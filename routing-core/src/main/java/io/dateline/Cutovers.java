package io.dateline;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads dates in the spellings that can mean only one day. */
final class Cutovers {
    private static final String YEAR = "(?<year>\\d{4})";
    private static final String MONTH = "(?<month>\\d\\d?)";
    private static final String MONTH_NAME = "(?<month>[a-z]{3,9})\\.?";
    private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?";
    private static final String NO_DAY = "(?<day>)$";

    /** Each matches the start of a text, up to its time of day. */
    private static final List<Pattern> DATES = Stream.of(
                    YEAR + "[-/.]" + MONTH + "[-/.]" + DAY,
                    YEAR + "[-/.]" + MONTH + NO_DAY,
                    "(?=19|20)" + YEAR + "(?<month>\\d\\d)(?<day>\\d\\d)",
                    YEAR + "[-/ ]" + MONTH_NAME + "[-/ ]" + DAY,
                    DAY + "[-/ ]" + MONTH_NAME + ",?[-/ ]" + YEAR,
                    MONTH_NAME + " " + DAY + ",? " + YEAR,
                    MONTH_NAME + " " + YEAR + NO_DAY)
            .map(date -> Pattern.compile(date + "(?:T|,? |$)", Pattern.CASE_INSENSITIVE))
            .toList();

    private static final DateTimeFormatter DATE_AND_TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("uuuu-M-d' '[H:mm[:ss")
            .optionalStart()
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
            .optionalEnd()
            .appendPattern("]][' ']")
            .parseLenient()
            .optionalStart()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .appendPattern("['['VV']'][VV]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Cutovers() {}

    static Instant parse(String typed, ZoneId zone) {
        String text = typed.replaceAll("[\\s\\h]+", " ").strip();
        if (text.equalsIgnoreCase("beginning")) {
            return Route.BEGINNING;
        }
        Matcher date = DATES.stream()
                .map(spelling -> spelling.matcher(text))
                .filter(Matcher::lookingAt)
                .findFirst()
                .orElseThrow(
                        () -> refusal(
                                typed,
                                "Write the year first or name the month, as in 2026-03-01 or 1 Mar 2026, or write 'beginning'."));
        LocalDate day = dayOf(date, typed);
        try {
            TemporalAccessor parsed = DATE_AND_TIME.parse(day + " " + text.substring(date.end()));
            ZoneId stated = parsed.query(TemporalQueries.zone());
            if (!parsed.isSupported(ChronoField.HOUR_OF_DAY)) {
                return day.atStartOfDay(stated == null ? zone : stated).toInstant();
            }
            return stated == null ? LocalDateTime.from(parsed).atZone(zone).toInstant() : Instant.from(parsed);
        } catch (DateTimeException e) {
            throw refusal(
                    typed, "Write its time on the 24-hour clock, as in 2026-03-01T18:00 or 2026-03-01T18:00+01:00.");
        }
    }

    private static LocalDate dayOf(Matcher date, String typed) {
        String month = date.group("month").toUpperCase(Locale.ROOT);
        try {
            return LocalDate.of(
                    Integer.parseInt(date.group("year")),
                    Character.isDigit(month.charAt(0))
                            ? Month.of(Integer.parseInt(month))
                            : Arrays.stream(Month.values())
                                    .filter(named -> named.name().startsWith(month))
                                    .findFirst()
                                    .orElseThrow(() ->
                                            refusal(typed, "Name its month in English, or write it as in 2026-03-01.")),
                    date.group("day").isEmpty() ? 1 : Integer.parseInt(date.group("day")));
        } catch (DateTimeException e) {
            throw refusal(typed, "There is no such day.");
        }
    }

    private static InvalidRequestException refusal(String typed, String advice) {
        return new InvalidRequestException("'%s' is not a cutover. %s".formatted(typed, advice));
    }
}
