package io.dateline.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Serialized CQL values, as in protocol version 4. They are shared between threads and statements, so nothing may move
 * a buffer's position.
 */
public final class CqlValues {
    public static final ProtocolVersion PROTOCOL = ProtocolVersion.V4;

    /** Finding the algorithm costs more than hashing a key with it. */
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(CqlValues::newSha256);

    /** Drivers before 4.16 have no such class, and give a vector as a custom type, whose text Cassandra takes too. */
    private static final boolean DRIVER_HAS_VECTORS = DataType.class.getResource("VectorType.class") != null;

    private CqlValues() {}

    public static <T> ByteBuffer encode(TypeCodec<T> codec, T value) {
        return requireNonNull(codec.encode(value, PROTOCOL));
    }

    public static @Nullable Object decode(DataType type, @Nullable ByteBuffer value) {
        return CodecRegistry.DEFAULT.codecFor(type).decode(value, PROTOCOL);
    }

    /** The value as a CQL literal. */
    public static String format(DataType type, @Nullable ByteBuffer value) {
        return CodecRegistry.DEFAULT.codecFor(type).format(decode(type, value));
    }

    public static ByteBuffer bigint(long value) {
        return ByteBuffer.allocate(8).putLong(0, value);
    }

    public static ByteBuffer integer(int value) {
        return ByteBuffer.allocate(4).putInt(0, value);
    }

    public static byte[] bytes(ByteBuffer value) {
        byte[] bytes = new byte[value.remaining()];
        value.get(value.position(), bytes);
        return bytes;
    }

    public static String text(ByteBuffer value) {
        return new String(bytes(value), UTF_8);
    }

    public static boolean isText(DataType type) {
        return type.equals(DataTypes.TEXT) || type.equals(DataTypes.ASCII);
    }

    public static boolean isCollection(DataType type) {
        return type instanceof ListType || type instanceof SetType || type instanceof MapType;
    }

    /** Whether the type is a collection or UDT whose elements are cells of their own. */
    public static boolean isMultiCell(DataType type) {
        return (type instanceof ListType list && !list.isFrozen())
                || (type instanceof SetType set && !set.isFrozen())
                || (type instanceof MapType map && !map.isFrozen())
                || (type instanceof UserDefinedType udt && !udt.isFrozen());
    }

    /** Whether the type is a list that is not frozen, which gets its elements twice from a write that is repeated. */
    public static boolean isMultiCellList(DataType type) {
        return type instanceof ListType list && !list.isFrozen();
    }

    /** Whether a column of this type keeps no trace of the value: a collection or UDT that is empty and not frozen. */
    public static boolean readsAsNull(DataType type, ByteBuffer value) {
        if (!isMultiCell(type)) {
            return false;
        }
        return isCollection(type)
                ? !value.hasRemaining() || value.getInt(value.position()) == 0
                : split(type, value).stream().allMatch(Objects::isNull);
    }

    /**
     * The types of a composite's parts, which repeat in a collection: the element, or key and value. Empty for any
     * other type.
     */
    public static List<DataType> partTypes(DataType type) {
        if (type instanceof ListType list) {
            return List.of(list.getElementType());
        } else if (type instanceof SetType set) {
            return List.of(set.getElementType());
        } else if (type instanceof MapType map) {
            return List.of(map.getKeyType(), map.getValueType());
        } else if (type instanceof TupleType tuple) {
            return tuple.getComponentTypes();
        }
        return type instanceof UserDefinedType udt ? udt.getFieldTypes() : List.of();
    }

    /** Safe with drivers that have no {@link VectorType}. */
    public static boolean isVector(DataType type) {
        return DRIVER_HAS_VECTORS && type instanceof VectorType;
    }

    /** The elements, keys and values, or fields of a composite. Fields that the type lacks are left out. */
    public static List<@Nullable ByteBuffer> split(DataType type, ByteBuffer value) {
        if (isCollection(type)) {
            return value.hasRemaining() ? unpack(value.slice(value.position() + 4, value.remaining() - 4)) : List.of();
        }
        List<@Nullable ByteBuffer> fields = unpack(value);
        return fields.subList(0, Math.min(fields.size(), partTypes(type).size()));
    }

    public static ByteBuffer join(DataType type, List<@Nullable ByteBuffer> parts) {
        ByteBuffer packed = pack(parts);
        if (!isCollection(type)) {
            return packed;
        }
        return ByteBuffer.allocate(4 + packed.remaining())
                .putInt(parts.size() / partTypes(type).size())
                .put(packed)
                .flip();
    }

    /** The values at these positions of a row, up to the first null. */
    public static List<ByteBuffer> leading(Row row, int from, int to) {
        List<ByteBuffer> values = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            ByteBuffer value = row.getBytesUnsafe(i);
            if (value == null) {
                break;
            }
            values.add(value);
        }
        return values;
    }

    /** Writes each value as a big-endian 4-byte length, -1 for null, and its bytes. */
    public static ByteBuffer pack(List<? extends @Nullable ByteBuffer> values) {
        ByteBuffer packed = ByteBuffer.allocate(4 * values.size() + Math.toIntExact(size(values)));
        for (int i = 0; i < values.size(); i++) {
            ByteBuffer value = values.get(i);
            if (value == null) {
                packed.putInt(-1);
            } else {
                packed.putInt(value.remaining()).put(value.duplicate());
            }
        }
        return packed.flip();
    }

    public static List<@Nullable ByteBuffer> unpack(ByteBuffer packed) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (int at = packed.position(); at < packed.limit(); ) {
            int length = packed.getInt(at);
            values.add(length < 0 ? null : packed.slice(at + 4, length));
            at += 4 + Math.max(length, 0);
        }
        return values;
    }

    public static long size(List<? extends @Nullable ByteBuffer> values) {
        long size = 0;
        for (int i = 0; i < values.size(); i++) {
            ByteBuffer value = values.get(i);
            size += value == null ? 0 : value.remaining();
        }
        return size;
    }

    /**
     * One form for all values that CQL holds equal: decimals without trailing zeros, sets and maps sorted, tuples and
     * UDTs without trailing nulls.
     */
    public static ByteBuffer canonical(DataType type, ByteBuffer value) {
        if (type.equals(DataTypes.DECIMAL) && decode(type, value) instanceof BigDecimal decimal) {
            return encode(TypeCodecs.DECIMAL, decimal.stripTrailingZeros());
        }
        List<DataType> types = partTypes(type);
        if (types.isEmpty()) {
            return value;
        }
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        for (ByteBuffer part : split(type, value)) {
            parts.add(part == null ? null : canonical(types.get(parts.size() % types.size()), part));
        }
        if (type instanceof SetType || type instanceof MapType) {
            TreeMap<ByteBuffer, List<@Nullable ByteBuffer>> entries = new TreeMap<>(CqlOrder.of(types.get(0)));
            for (int i = 0; i < parts.size(); i += types.size()) {
                entries.put(requireNonNull(parts.get(i)), parts.subList(i, i + types.size()));
            }
            List<@Nullable ByteBuffer> sorted = new ArrayList<>();
            entries.values().forEach(sorted::addAll);
            return join(type, sorted);
        }
        while (!parts.isEmpty() && parts.get(parts.size() - 1) == null) {
            parts.remove(parts.size() - 1);
        }
        return join(type, parts);
    }

    /** Whether every value of the type is already {@linkplain #canonical canonical}. */
    public static boolean hasOneForm(DataType type) {
        return !type.equals(DataTypes.DECIMAL) && partTypes(type).isEmpty();
    }

    /** The first four bytes of the value's SHA-256, unsigned and big-endian, modulo {@code n}. A stored format. */
    public static int hash(ByteBuffer value, int n) {
        return Integer.remainderUnsigned((int) (digest(value) >>> 32), n);
    }

    /** The first eight bytes of the value's SHA-256, big-endian. A stored format. */
    public static long digest(ByteBuffer value) {
        MessageDigest sha = SHA_256.get();
        // An Error in this thread's last hash would have left its bytes behind.
        sha.reset();
        sha.update(value.duplicate());
        return ByteBuffer.wrap(sha.digest()).getLong();
    }

    private static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java platform has SHA-256", e);
        }
    }
}
