package io.dateline.sample;

import static io.dateline.sample.BadRequest.check;

import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import org.springframework.data.domain.Range;

/** A range of time that includes its start and not its end. */
public record Span(Instant from, Instant to) {

    static Span parse(String from, String to) {
        Span span = new Span(time("from", from), time("to", to));
        check(span.from.isBefore(span.to), "'from' must be before 'to', which is not included.");
        return span;
    }

    /** Reads a date, which begins in UTC, or a time with an offset. */
    static Instant time(String name, String text) {
        String problem = "'%s' must be a date or a time, as in 2026-03-01 or 2026-03-01T06:00:00Z, but is '%s'."
                .formatted(name, text);
        String time = text.strip();
        check(time.matches("\\d{4}-.*"), problem);
        try {
            return time.contains(":")
                    ? OffsetDateTime.parse(time).toInstant()
                    : LocalDate.parse(time).atStartOfDay(ZoneOffset.UTC).toInstant();
        } catch (DateTimeParseException e) {
            throw new BadRequest(problem);
        }
    }

    public Range<Instant> range() {
        return Range.rightOpen(from, to);
    }
}
