package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Converts between the stored values of a table's time column and epoch milliseconds. */
public final class TimeAxis {
    private static final long UUID_EPOCH_MILLIS = -12_219_292_800_000L;
    private static final long DATE_EPOCH_DAY = 1L << 31;

    private final int column;
    private final DataType type;
    private final TimeUnit unit;
    private final ZoneId zone;

    private TimeAxis(int column, DataType type, TimeUnit unit, ZoneId zone) {
        this.column = column;
        this.type = type;
        this.unit = unit;
        this.zone = zone;
    }

    /** Empty if the type is not a time, which a bigint is only with a unit. */
    public static Optional<TimeAxis> of(int column, DataType type, @Nullable TimeUnit unit, ZoneId zone) {
        if (type.equals(DataTypes.BIGINT)) {
            return Optional.ofNullable(unit).map(stated -> new TimeAxis(column, type, stated, zone));
        }
        return Set.of(DataTypes.TIMESTAMP, DataTypes.DATE, DataTypes.TIMEUUID).contains(type)
                ? Optional.of(new TimeAxis(column, type, TimeUnit.MILLISECONDS, zone))
                : Optional.empty();
    }

    public int column() {
        return column;
    }

    /** The millisecond that a value falls in. A date is the start of its day in the zone. */
    public long millisOf(ByteBuffer value) {
        if (!value.hasRemaining()) {
            return Long.MIN_VALUE;
        }
        if (type.equals(DataTypes.DATE)) {
            return startOfDay(Integer.toUnsignedLong(value.getInt(value.position())) - DATE_EPOCH_DAY);
        }
        long raw = value.getLong(value.position());
        if (type.equals(DataTypes.TIMEUUID)) {
            return new UUID(raw, 0).timestamp() / 10_000 + UUID_EPOCH_MILLIS;
        }
        long perMilli = unit.convert(1, TimeUnit.MILLISECONDS);
        return Math.min(perMilli > 0 ? Math.floorDiv(raw, perMilli) : unit.toMillis(raw), Long.MAX_VALUE - 1);
    }

    /** The smallest value that falls in or after a millisecond. */
    public ByteBuffer firstValueFrom(long millis) {
        if (type.equals(DataTypes.DATE)) {
            long day = LocalDate.ofInstant(Instant.ofEpochMilli(millis), zone).toEpochDay();
            long first = startOfDay(day) < millis ? day + 1 : day;
            return ByteBuffer.allocate(4).putInt(0, (int) (first + DATE_EPOCH_DAY));
        }
        if (type.equals(DataTypes.TIMEUUID)) {
            return CqlValues.encode(TypeCodecs.TIMEUUID, Uuids.startOf(Math.max(millis, UUID_EPOCH_MILLIS)));
        }
        long units = unit.convert(millis, TimeUnit.MILLISECONDS);
        return CqlValues.bigint(unit.toMillis(units) < millis && units < Long.MAX_VALUE ? units + 1 : units);
    }

    private long startOfDay(long epochDay) {
        return LocalDate.ofEpochDay(epochDay).atStartOfDay(zone).toInstant().toEpochMilli();
    }
}
