package io.dateline.sync;

import io.dateline.InvalidRequestException;
import java.io.Serializable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an operator states of the keys and elements whose expiry a store cannot tell. It is never used for one that can
 * be read.
 *
 * @param withCells whether they expire with the last of their row's cells, as when one INSERT wrote the whole row
 * @param otherwise how long they have left otherwise, or where the row has no cell with a TTL that can be read; zero
 *     for no expiry, and null if that is not known
 */
public record Lifetime(boolean withCells, @Nullable Duration otherwise) implements Serializable {
    /** States nothing, so such rows hold the gate. */
    public static final Lifetime UNKNOWN = new Lifetime(false, null);

    /** They never expire. */
    public static final Lifetime NONE = new Lifetime(false, Duration.ZERO);

    private static final int LONGEST_DAYS = 20 * 365;
    private static final Pattern TEXT = Pattern.compile(
            "(?<cells>cells(?:,?or(?=.)|$))?(?:(?<none>none)|(?<amount>\\d{1,9})(?<unit>s|sec|seconds?|min|minutes?|h|hours?|d|days?))?");

    public Lifetime {
        if (otherwise != null
                && (otherwise.isNegative()
                        || otherwise.toNanosPart() != 0
                        || otherwise.compareTo(Duration.ofDays(LONGEST_DAYS)) > 0)) {
            throw new InvalidRequestException(
                    "A lifetime is a whole number of seconds, up to 20 years, not %s.".formatted(otherwise));
        }
    }

    /** They expire this long after they are copied. Give the longest TTL that they may have been written with. */
    public static Lifetime of(Duration ttl) {
        return new Lifetime(false, ttl);
    }

    /** They expire with the last of their row's cells, or never if one of those does not expire. */
    public static Lifetime ofCells() {
        return new Lifetime(true, null);
    }

    /** Adds what holds for rows that have no cell to go by. */
    public Lifetime or(Lifetime fallback) {
        return new Lifetime(withCells || fallback.withCells, otherwise == null ? fallback.otherwise : otherwise);
    }

    /**
     * Reads {@code none}, a duration such as {@code 90d}, {@code cells}, {@code cells or none}, {@code cells or 90d}, or
     * {@code unknown}, in any letter case and with any spaces.
     *
     * @throws InvalidRequestException if the text is none of these
     */
    public static Lifetime parse(String text) {
        String plain = text.toLowerCase(Locale.ROOT).replaceAll("[\\s\\h]", "");
        if (plain.equals("unknown")) {
            return UNKNOWN;
        }
        Matcher parts = TEXT.matcher(plain);
        if (plain.isEmpty() || !parts.matches()) {
            throw new InvalidRequestException(
                    ("'%s' is not a lifetime. Write none; a number with s, min, h or d, such as 90d; cells; or both, as "
                                    + "in 'cells or none'.")
                            .formatted(text));
        }
        Duration otherwise = parts.group("none") == null ? null : Duration.ZERO;
        if (parts.group("amount") != null) {
            ChronoUnit unit = switch (parts.group("unit").charAt(0)) {
                case 's' -> ChronoUnit.SECONDS;
                case 'm' -> ChronoUnit.MINUTES;
                case 'h' -> ChronoUnit.HOURS;
                default -> ChronoUnit.DAYS;
            };
            otherwise = Duration.of(Long.parseLong(parts.group("amount")), unit);
        }
        return new Lifetime(parts.group("cells") != null, otherwise);
    }

    /** The text that {@link #parse} reads. */
    @Override
    public String toString() {
        if (otherwise == null) {
            return withCells ? "cells" : "unknown";
        }
        return (withCells ? "cells or " : "") + (otherwise.isZero() ? "none" : otherwise.toSeconds() + "s");
    }
}
