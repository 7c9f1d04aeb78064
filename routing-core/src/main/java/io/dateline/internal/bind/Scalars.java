package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.cql.Token;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serializes values that have no parts from their text, as Cassandra does.
 *
 * @param storeInUtc whether a time without an offset is in UTC. Cassandra takes it to be in its node's zone
 */
public record Scalars(boolean storeInUtc) {
    private static final Pattern WHOLE = Pattern.compile("-?\\d+");
    private static final Pattern ADDRESS = Pattern.compile("\\d+(\\.\\d+){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]*");
    private static final String TIME =
            "(?<hour>\\d+):(?<minute>\\d+)(?::(?<second>\\d+))?(?:\\.(?<fraction>\\d{0,9}))?";
    private static final Pattern TIME_OF_DAY = Pattern.compile("(?=.*:.*:)" + TIME);
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(?<year>[+-]?\\d+)-(?<month>\\d\\d?)-(?<day>\\d\\d?)(?:[T ]" + TIME + ")? ?(?<zone>[+-].+|[A-Za-z].*)?");

    private static final Map<Token.Kind, Set<DataType>> RECEIVERS = Map.of(
            Token.Kind.STRING,
            Set.of(
                    DataTypes.ASCII,
                    DataTypes.TEXT,
                    DataTypes.INET,
                    DataTypes.DATE,
                    DataTypes.TIME,
                    DataTypes.TIMESTAMP),
            Token.Kind.INTEGER,
            Set.of(
                    DataTypes.TINYINT,
                    DataTypes.SMALLINT,
                    DataTypes.INT,
                    DataTypes.BIGINT,
                    DataTypes.VARINT,
                    DataTypes.COUNTER,
                    DataTypes.FLOAT,
                    DataTypes.DOUBLE,
                    DataTypes.DECIMAL,
                    DataTypes.DATE,
                    DataTypes.TIME,
                    DataTypes.TIMESTAMP),
            Token.Kind.FLOAT,
            Set.of(DataTypes.FLOAT, DataTypes.DOUBLE, DataTypes.DECIMAL),
            Token.Kind.BOOLEAN,
            Set.of(DataTypes.BOOLEAN),
            Token.Kind.UUID,
            Set.of(DataTypes.UUID, DataTypes.TIMEUUID),
            Token.Kind.HEX,
            Set.of(DataTypes.BLOB),
            Token.Kind.DURATION,
            Set.of(DataTypes.DURATION));

    /** @throws IllegalArgumentException if it is no value of the type. The message may quote it */
    ByteBuffer constant(Expression.Constant constant, DataType type) {
        if (!RECEIVERS.getOrDefault(constant.kind(), Set.of()).contains(type)) {
            throw new IllegalArgumentException();
        }
        return parse(constant.text(), type);
    }

    /** Takes the text without quotes, and throws as {@link #constant} does. */
    ByteBuffer parse(String text, DataType type) {
        try {
            if (type.equals(DataTypes.DATE)) {
                return WHOLE.matcher(text).matches()
                        ? CqlValues.integer(Integer.parseUnsignedInt(text))
                        : CqlValues.encode(TypeCodecs.DATE, LocalDate.parse(text));
            } else if (type.equals(DataTypes.TIME)) {
                return CqlValues.encode(
                        TypeCodecs.TIME,
                        WHOLE.matcher(text).matches()
                                ? LocalTime.ofNanoOfDay(Long.parseLong(text))
                                : time(match(TIME_OF_DAY, text)));
            } else if (text.isEmpty()) {
                return ByteBuffer.allocate(0);
            } else if (type.equals(DataTypes.TIMESTAMP)) {
                return CqlValues.bigint(WHOLE.matcher(text).matches() ? Long.parseLong(text) : millis(text));
            }
            TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(type);
            // The driver would look a host's name up.
            Object value = CqlValues.isText(type)
                    ? text
                    : codec.parse(
                            type.equals(DataTypes.INET)
                                    ? "'" + match(ADDRESS, text).group() + "'"
                                    : text);
            if (value == null) {
                throw new IllegalArgumentException();
            }
            return CqlValues.encode(codec, value);
        } catch (DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private long millis(String text) {
        if (text.equalsIgnoreCase("now")) {
            throw new UnroutableException("The time 'now'", "Use toTimestamp(now()).");
        }
        Matcher parts = match(TIMESTAMP, text);
        String zone = parts.group("zone");
        if (zone == null && !storeInUtc) {
            throw new UnroutableException(
                    "A time without an offset", "The store is not in UTC, so add one, as in '2026-03-01 12:00+0100'.");
        }
        return LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"))
                .atTime(time(parts))
                .atZone(
                        zone == null
                                ? ZoneOffset.UTC
                                : ZoneId.from(DateTimeFormatter.ofPattern("[XXX][X][z][zzzz]", Locale.US)
                                        .parse(zone)))
                .toInstant()
                .toEpochMilli();
    }

    private static LocalTime time(Matcher parts) {
        String nanos = (Objects.toString(parts.group("fraction"), "") + "000000000").substring(0, 9);
        return LocalTime.of(
                number(parts, "hour"), number(parts, "minute"), number(parts, "second"), Integer.parseInt(nanos));
    }

    private static int number(Matcher parts, String name) {
        return Integer.parseInt(Objects.toString(parts.group(name), "0"));
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException();
        }
        return matcher;
    }
}
