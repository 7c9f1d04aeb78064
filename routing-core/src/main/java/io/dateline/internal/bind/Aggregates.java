package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.protocol.internal.ProtocolConstants;
import io.dateline.Field;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.CqlValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CQL's aggregates, which have the type of their input, from a query's, which are exact. */
final class Aggregates {
    private static final Map<String, Field.Function> FUNCTIONS = Map.of(
            "count", Field.Function.COUNT,
            "sum", Field.Function.SUM,
            "avg", Field.Function.AVG,
            "min", Field.Function.MIN,
            "max", Field.Function.MAX);

    private Aggregates() {}

    /** Null unless the expression is a call of one. */
    static Field.@Nullable Function of(Expression expression) {
        return expression instanceof Expression.Call call && call.parts().size() <= 1
                ? FUNCTIONS.get(Functions.nameOf(call))
                : null;
    }

    /** A sum of whole numbers wraps, and that of no values is zero. */
    static ByteBuffer sum(DataType type, @Nullable Object exact) {
        return encode(type, exact == null ? BigDecimal.ZERO : (Number) exact);
    }

    /** An average of whole numbers is cut to one, and that of no values is zero. */
    static ByteBuffer average(DataType type, @Nullable Object sum, long count) {
        if (sum instanceof BigDecimal exact) {
            return encode(
                    type,
                    exact.divide(
                            BigDecimal.valueOf(count),
                            type.equals(DataTypes.DECIMAL) ? RoundingMode.HALF_EVEN : RoundingMode.DOWN));
        }
        return encode(type, sum == null ? BigDecimal.ZERO : (Number) ((Double) sum / count));
    }

    private static ByteBuffer encode(DataType type, Number number) {
        Object value = switch (type.getProtocolCode()) {
            case ProtocolConstants.DataType.TINYINT -> number.byteValue();
            case ProtocolConstants.DataType.SMALLINT -> number.shortValue();
            case ProtocolConstants.DataType.INT -> number.intValue();
            case ProtocolConstants.DataType.BIGINT -> number.longValue();
            case ProtocolConstants.DataType.FLOAT -> number.floatValue();
            case ProtocolConstants.DataType.DOUBLE -> number.doubleValue();
            case ProtocolConstants.DataType.VARINT -> ((BigDecimal) number).toBigInteger();
            default -> number;
        };
        return CqlValues.encode(CodecRegistry.DEFAULT.codecFor(type), value);
    }
}
