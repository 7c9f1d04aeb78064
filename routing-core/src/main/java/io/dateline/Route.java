package io.dateline;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rows dated before the cutover are in {@link Phase#LEGACY}; rows from the cutover on are in {@code phase}.
 *
 * @param cutover an instant of row time, or {@link #BEGINNING}; null only for LEGACY and for a table with no time
 */
public record Route(Phase phase, @Nullable Instant cutover) {

    /** The cutover that is before every row. */
    public static final Instant BEGINNING = Instant.ofEpochMilli(Long.MIN_VALUE);

    private static final Pattern YEAR_FIRST = Pattern.compile("^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[tT]|\\s+|$)");
    private static final DateTimeFormatter CUTOVER = new DateTimeFormatterBuilder()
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

    public static Route of(Phase phase) {
        return new Route(phase, null);
    }

    public static Route of(Phase phase, Instant cutover) {
        return new Route(phase, cutover);
    }

    /**
     * Reads a cutover: {@code beginning}, a date or a local date-time (both in {@code zone}), or a date-time with an
     * offset. The year comes first, since 01/02/2026 is two different days.
     *
     * @throws InvalidRequestException if the text is none of these
     */
    public static Instant parseCutover(String text, ZoneId zone) {
        String stripped = text.strip();
        if (stripped.equalsIgnoreCase("beginning")) {
            return BEGINNING;
        }
        try {
            TemporalAccessor parsed = CUTOVER.parse(YEAR_FIRST.matcher(stripped).replaceFirst("$1-$2-$3 "));
            ZoneId stated = parsed.query(TemporalQueries.zone());
            ZoneId in = stated == null ? zone : stated;
            if (!parsed.isSupported(ChronoField.HOUR_OF_DAY)) {
                return LocalDate.from(parsed).atStartOfDay(in).toInstant();
            }
            return stated == null ? LocalDateTime.from(parsed).atZone(zone).toInstant() : Instant.from(parsed);
        } catch (DateTimeException e) {
            throw new InvalidRequestException(
                    ("'%s' is not a cutover. Write the year first, as in 2026-03-01, 2026-03-01T06:00 or "
                                    + "2026-03-01T06:00+01:00, or write 'beginning'.")
                            .formatted(text),
                    e);
        }
    }
}
