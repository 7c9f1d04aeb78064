package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.InvalidRequestException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serializes the Java values given for one column. Numbers of another width are taken where nothing is lost. */
public final class ValueEncoder {
    private static final Map<DataType, Function<BigDecimal, Object>> NUMBERS = Map.of(
            DataTypes.TINYINT, BigDecimal::byteValueExact,
            DataTypes.SMALLINT, BigDecimal::shortValueExact,
            DataTypes.INT, BigDecimal::intValueExact,
            DataTypes.BIGINT, BigDecimal::longValueExact,
            DataTypes.VARINT, BigDecimal::toBigIntegerExact,
            DataTypes.DECIMAL, number -> number,
            DataTypes.FLOAT, BigDecimal::floatValue,
            DataTypes.DOUBLE, BigDecimal::doubleValue);

    private final String table;
    private final String column;
    private final DataType type;
    private final CodecRegistry codecs;
    private final TypeCodec<Object> usual;
    private final List<CqlIdentifier> udtNames;

    /** The class that the usual codec is for, which is quicker to test than to ask it; null for a type with parts. */
    private final @Nullable Class<?> usualClass;

    public ValueEncoder(String table, String column, DataType type, CodecRegistry codecs) {
        this.table = table;
        this.column = column;
        this.type = type;
        this.codecs = codecs;
        this.udtNames = udtNames(type).toList();
        this.usual = codecs.codecFor(type);
        this.usualClass = usual.getJavaType().getType() instanceof Class<?> plain
                        && CqlValues.partTypes(type).isEmpty()
                ? plain
                : null;
    }

    public ByteBuffer encode(Object value) {
        try {
            if (value.getClass() == usualClass || (!(value instanceof Serialized) && usual.accepts(value))) {
                return CqlValues.encode(usual, value);
            }
            if (value instanceof Serialized.Value serialized) {
                return serialized.bytes();
            }
            ByteBuffer converted = udtNames.isEmpty() ? null : fromOtherType(value);
            if (converted != null) {
                return converted;
            }
            Object adapted = adapt(value);
            return CqlValues.encode(codecs.codecFor(type, adapted), adapted);
        } catch (RuntimeException e) {
            // The cause is left out because codecs quote the value.
            String problem = "Table %s: %s is %s, which cannot hold the %s given for it (%s)."
                    .formatted(
                            table,
                            column,
                            type.asCql(false, true),
                            value.getClass().getSimpleName(),
                            e.getClass().getSimpleName());
            throw CqlValues.partTypes(type).isEmpty()
                    ? new InvalidRequestException(problem)
                    : new InvalidRequestException(problem, new SchemaMismatch(Role.LEGACY));
        }
    }

    /**
     * Serializes a value whose UDTs are another version of the column's; null if it is no such value. They may have been
     * made before a field was added or renamed. Or they are legacy's, which the application still uses once that is retired.
     */
    private @Nullable ByteBuffer fromOtherType(Object value) {
        try {
            TypeCodec<Object> own = codecs.codecFor(value);
            DataType given = own.getCqlType();
            if (grewInto(given, type)) {
                return CqlValues.encode(own, value);
            }
            return CompositeTypes.holds(type, given) && udtNames(given).allMatch(udtNames::contains)
                    ? CompositeTypes.convert(CqlValues.encode(own, value), given, type)
                    : null;
        } catch (RuntimeException e) {
            return null;
        }
    }

    private static Stream<CqlIdentifier> udtNames(DataType type) {
        return Stream.concat(
                Stream.ofNullable(type instanceof UserDefinedType udt ? udt.getName() : null),
                CqlValues.partTypes(type).stream().flatMap(ValueEncoder::udtNames));
    }

    private static boolean grewInto(DataType earlier, DataType type) {
        List<DataType> had = CqlValues.partTypes(earlier);
        List<DataType> has = CqlValues.partTypes(type);
        if (has.isEmpty() || earlier.getProtocolCode() != type.getProtocolCode()) {
            return earlier.equals(type);
        }
        boolean fits = (earlier instanceof UserDefinedType was && type instanceof UserDefinedType udt)
                ? was.getName().equals(udt.getName())
                        && Objects.equals(was.getKeyspace(), udt.getKeyspace())
                        && had.size() <= has.size()
                : had.size() == has.size();
        return fits && IntStream.range(0, had.size()).allMatch(i -> grewInto(had.get(i), has.get(i)));
    }

    private Object adapt(Object value) {
        Function<BigDecimal, Object> toNumber = NUMBERS.get(type);
        if (toNumber != null && value instanceof Number) {
            return toNumber.apply(new BigDecimal(value.toString()));
        }
        return type.equals(DataTypes.TIMESTAMP) && value instanceof Date date ? date.toInstant() : value;
    }
}
