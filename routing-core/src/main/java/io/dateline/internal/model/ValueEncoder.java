package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.InvalidRequestException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.Map;
import java.util.function.Function;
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

    /** The class that the usual codec is for, which is quicker to test than to ask it; null for a type with parts. */
    private final @Nullable Class<?> usualClass;

    public ValueEncoder(String table, String column, DataType type, CodecRegistry codecs) {
        this.table = table;
        this.column = column;
        this.type = type;
        this.codecs = codecs;
        this.usual = codecs.codecFor(type);
        this.usualClass = usual.getJavaType().getType() instanceof Class<?> plain
                        && CqlValues.partTypes(type).isEmpty()
                ? plain
                : null;
    }

    public ByteBuffer encode(Object value) {
        try {
            if (value.getClass() == usualClass || usual.accepts(value)) {
                return CqlValues.encode(usual, value);
            }
            Object adapted = adapt(value);
            return CqlValues.encode(codecs.codecFor(type, adapted), adapted);
        } catch (RuntimeException e) {
            // The cause is left out because codecs quote the value.
            throw new InvalidRequestException(
                    table,
                    "%s is %s, which cannot hold the %s given for it (%s)."
                            .formatted(
                                    column,
                                    type.asCql(false, true),
                                    value.getClass().getSimpleName(),
                                    e.getClass().getSimpleName()));
        }
    }

    private Object adapt(Object value) {
        Function<BigDecimal, Object> toNumber = NUMBERS.get(type);
        if (toNumber != null && value instanceof Number) {
            return toNumber.apply(new BigDecimal(value.toString()));
        }
        return type.equals(DataTypes.TIMESTAMP) && value instanceof Date date ? date.toInstant() : value;
    }
}
