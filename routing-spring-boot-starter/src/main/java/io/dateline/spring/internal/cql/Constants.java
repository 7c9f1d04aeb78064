package io.dateline.spring.internal.cql;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Condition.Operator;
import io.dateline.InvalidRequestException;
import io.dateline.Route;
import java.time.Instant;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** The values of the constants in a statement. */
public final class Constants {
    private Constants() {}

    /** The value of a literal; null for {@code null}. A time without an offset is in UTC. */
    public static @Nullable Object parse(String text, DataType type) {
        try {
            if (type.equals(DataTypes.TIMESTAMP) && text.startsWith("'")) {
                // The driver would read a time without an offset in the JVM's zone.
                String time = text.substring(1, text.length() - 1);
                return time.matches("-?\\d+")
                        ? Instant.ofEpochMilli(Long.parseLong(time))
                        : Route.parseCutover(time, ZoneOffset.UTC);
            }
            return CodecRegistry.DEFAULT.codecFor(type).parse(text);
        } catch (IllegalArgumentException | InvalidRequestException e) {
            throw new InvalidRequestException(
                    "%s is not a constant of type %s.".formatted(text, type.asCql(false, true)), e);
        }
    }

    /** The type of what a column is tested against. */
    public static DataType operandType(DataType type, Operator operator) {
        if (operator != Operator.CONTAINS && operator != Operator.CONTAINS_KEY) {
            return type;
        }
        if (type instanceof MapType map) {
            return operator == Operator.CONTAINS_KEY ? map.getKeyType() : map.getValueType();
        }
        if (type instanceof ListType list) {
            return list.getElementType();
        }
        return type instanceof SetType set ? set.getElementType() : type;
    }
}
