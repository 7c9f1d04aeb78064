package io.dateline;

import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Rows dated before the cutover are in {@link Phase#LEGACY}; rows from the cutover on are in {@code phase}.
 *
 * @param cutover an instant of row time, or {@link #BEGINNING}; null only for LEGACY and for a table with no time
 */
public record Route(Phase phase, @Nullable Instant cutover) {

    /** The cutover that is before every row. */
    public static final Instant BEGINNING = Instant.ofEpochMilli(Long.MIN_VALUE);

    public static Route of(Phase phase) {
        return new Route(phase, null);
    }

    public static Route of(Phase phase, Instant cutover) {
        return new Route(phase, cutover);
    }

    /**
     * Reads a cutover: {@code beginning}, a date or a local date-time (both in {@code zone}), or a date-time with an
     * offset. The year comes first or the month is named, since 01/02/2026 is two different days. A month alone is its first day.
     *
     * @throws InvalidRequestException if the text is none of these
     */
    public static Instant parseCutover(String text, ZoneId zone) {
        return Cutovers.parse(text, zone);
    }
}
