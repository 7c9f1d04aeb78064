package io.dateline.internal.model;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Orders serialized values as Cassandra does, which for text, blobs and UUIDs is not as Java does. */
public final class CqlOrder {
    private static final long SIGN_BITS_OF_LOW_BYTES = 0x0080808080808080L;

    private static final Comparator<ByteBuffer> LONGS = (a, b) -> Long.compare(high(a), high(b));
    private static final Map<DataType, Comparator<ByteBuffer>> SCALARS = Map.ofEntries(
            scalar(DataTypes.BIGINT, LONGS),
            scalar(DataTypes.TIMESTAMP, LONGS),
            scalar(DataTypes.INT, Comparator.comparingInt(value -> value.getInt(value.position()))),
            scalar(DataTypes.SMALLINT, Comparator.comparingInt(value -> value.getShort(value.position()))),
            scalar(DataTypes.TINYINT, Comparator.comparingInt(value -> value.get(value.position()))),
            scalar(DataTypes.DOUBLE, Comparator.comparingDouble(value -> value.getDouble(value.position()))),
            scalar(DataTypes.FLOAT, Comparator.comparingDouble(value -> value.getFloat(value.position()))),
            scalar(DataTypes.VARINT, decoded(TypeCodecs.VARINT)),
            scalar(DataTypes.DECIMAL, decoded(TypeCodecs.DECIMAL)),
            scalar(DataTypes.UUID, CqlOrder::compareUuids),
            scalar(DataTypes.TIMEUUID, CqlOrder::compareTimeUuids));

    private CqlOrder() {}

    public static Comparator<ByteBuffer> of(DataType type) {
        List<Comparator<ByteBuffer>> parts =
                CqlValues.partTypes(type).stream().map(CqlOrder::of).toList();
        if (parts.isEmpty()) {
            return SCALARS.getOrDefault(type, CqlOrder::compareUnsigned);
        }
        return (a, b) -> compareParts(parts, CqlValues.split(type, a), CqlValues.split(type, b));
    }

    /** Compares with null as the smallest value. */
    public static int compare(Comparator<ByteBuffer> order, @Nullable ByteBuffer a, @Nullable ByteBuffer b) {
        return a == null || b == null ? Boolean.compare(a != null, b != null) : order.compare(a, b);
    }

    private static int compareParts(
            List<Comparator<ByteBuffer>> orders, List<@Nullable ByteBuffer> a, List<@Nullable ByteBuffer> b) {
        for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
            int result = compare(
                    orders.get(i % orders.size()), i < a.size() ? a.get(i) : null, i < b.size() ? b.get(i) : null);
            if (result != 0) {
                return result;
            }
        }
        return 0;
    }

    private static int compareUnsigned(ByteBuffer a, ByteBuffer b) {
        int at = a.mismatch(b);
        if (at < 0 || at == a.remaining() || at == b.remaining()) {
            return Integer.compare(a.remaining(), b.remaining());
        }
        return Byte.compareUnsigned(a.get(a.position() + at), b.get(b.position() + at));
    }

    private static int compareUuids(ByteBuffer a, ByteBuffer b) {
        UUID left = new UUID(high(a), 0);
        UUID right = new UUID(high(b), 0);
        if (left.version() != right.version()) {
            return Integer.compare(left.version(), right.version());
        }
        int result = left.version() == 1
                ? Long.compare(left.timestamp(), right.timestamp())
                : Long.compareUnsigned(high(a), high(b));
        return result != 0 ? result : Long.compareUnsigned(low(a), low(b));
    }

    private static int compareTimeUuids(ByteBuffer a, ByteBuffer b) {
        int result = Long.compare(new UUID(high(a), 0).timestamp(), new UUID(high(b), 0).timestamp());
        return result != 0 ? result : Long.compare(low(a) ^ SIGN_BITS_OF_LOW_BYTES, low(b) ^ SIGN_BITS_OF_LOW_BYTES);
    }

    private static long high(ByteBuffer value) {
        return value.getLong(value.position());
    }

    private static long low(ByteBuffer value) {
        return value.getLong(value.position() + 8);
    }

    private static <T extends Comparable<T>> Comparator<ByteBuffer> decoded(TypeCodec<T> codec) {
        return Comparator.comparing(value -> requireNonNull(codec.decode(value, CqlValues.PROTOCOL)));
    }

    /** Any type can hold a value of no bytes, which sorts first. */
    private static Map.Entry<DataType, Comparator<ByteBuffer>> scalar(DataType type, Comparator<ByteBuffer> order) {
        return Map.entry(
                type,
                (a, b) -> a.hasRemaining() && b.hasRemaining()
                        ? order.compare(a, b)
                        : Boolean.compare(a.hasRemaining(), b.hasRemaining()));
    }
}
