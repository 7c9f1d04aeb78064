package io.dateline.internal.bind;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.cql.Token;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CQL's native functions: those that the client works out, so that both stores get one value, and those that a store applies to each row. */
final class Functions {
    private static final Map<String, DataType> SCALAR_TYPES = Stream.of(
                    DataTypes.ASCII,
                    DataTypes.BIGINT,
                    DataTypes.BOOLEAN,
                    DataTypes.DATE,
                    DataTypes.DECIMAL,
                    DataTypes.DOUBLE,
                    DataTypes.DURATION,
                    DataTypes.FLOAT,
                    DataTypes.INET,
                    DataTypes.INT,
                    DataTypes.SMALLINT,
                    DataTypes.TEXT,
                    DataTypes.TIME,
                    DataTypes.TIMESTAMP,
                    DataTypes.TIMEUUID,
                    DataTypes.TINYINT,
                    DataTypes.UUID,
                    DataTypes.VARINT)
            .collect(Collectors.toMap(type -> type.asCql(false, true), type -> type));

    private static final Pattern OF_ONE_ROW = Pattern.compile(
            "[-+*/%]|\\.\\.|cast|ttl|(max)?writetime|tojson|now|uuid|current\\w+|to(date|timestamp|unixtimestamp)|dateof|unixtimestampof"
                    + "|m(in|ax)timeuuid|blobas\\w+|\\w+asblob|floor|abs|exp|log(10)?|round|map(keys|values)|collection(count|min|max|sum|avg)"
                    + "|mask\\w+|similarity\\w+");

    /** A function of no argument or one, none of which is null. */
    record Native(DataType returns, @Nullable DataType takes, UnaryOperator<ByteBuffer> apply) {}

    private Functions() {}

    /** Cassandra 5 also spells each name with underscores. A function of the user's own gets no name. */
    static String nameOf(Expression.Call call) {
        return call.keyspace() == null ? call.name().replace("_", "") : "";
    }

    /** Whether every store has the function, and its result for a row does not depend on where the row lies. */
    static boolean isOfOneRow(Expression.Call call) {
        return OF_ONE_ROW.matcher(nameOf(call)).matches();
    }

    /** Null if the client cannot work it out. */
    static @Nullable Native find(Expression.Call call) {
        String name = nameOf(call);
        if (call.parts().isEmpty()) {
            return switch (name) {
                case "now", "currenttimeuuid" -> generator(TypeCodecs.TIMEUUID, Uuids::timeBased);
                case "uuid" -> generator(TypeCodecs.UUID, UUID::randomUUID);
                case "currenttimestamp" -> generator(TypeCodecs.TIMESTAMP, () -> now().toInstant());
                case "currentdate" -> generator(TypeCodecs.DATE, () -> now().toLocalDate());
                case "currenttime" -> generator(TypeCodecs.TIME, () -> now().toLocalTime());
                default -> null;
            };
        }
        DataType given = call.parts().size() == 1 ? typeOf(call.parts().get(0)) : null;
        return switch (call.parts().size() == 1 ? name : "") {
            case "mintimeuuid" ->
                ofTime(DataTypes.TIMESTAMP, TypeCodecs.TIMEUUID, time -> Uuids.startOf(time.toEpochMilli()));
            case "maxtimeuuid" ->
                ofTime(DataTypes.TIMESTAMP, TypeCodecs.TIMEUUID, time -> Uuids.endOf(time.toEpochMilli()));
            case "dateof" -> ofTime(DataTypes.TIMEUUID, TypeCodecs.TIMESTAMP, time -> time);
            case "unixtimestampof" -> ofTime(DataTypes.TIMEUUID, TypeCodecs.BIGINT, Instant::toEpochMilli);
            case "totimestamp" -> ofTime(given, TypeCodecs.TIMESTAMP, time -> time);
            case "tounixtimestamp" -> ofTime(given, TypeCodecs.BIGINT, Instant::toEpochMilli);
            case "todate" -> ofTime(given, TypeCodecs.DATE, time -> LocalDate.ofInstant(time, ZoneOffset.UTC));
            default -> call.parts().size() == 1 ? blobConversion(name) : null;
        };
    }

    /** A timestamp or date, moved by a duration. */
    static ByteBuffer shift(DataType type, ByteBuffer time, ByteBuffer duration, boolean back) {
        CqlDuration by = (CqlDuration) requireNonNull(CqlValues.decode(DataTypes.DURATION, duration));
        if (by.getNanoseconds()
                        % (type.equals(DataTypes.DATE) ? TimeUnit.DAYS.toNanos(1) : TimeUnit.MILLISECONDS.toNanos(1))
                != 0) {
            throw new IllegalArgumentException();
        }
        ZonedDateTime from = instant(type, time).atZone(ZoneOffset.UTC);
        ZonedDateTime to = back ? from.minus(by) : from.plus(by);
        return type.equals(DataTypes.DATE)
                ? CqlValues.encode(TypeCodecs.DATE, to.toLocalDate())
                : CqlValues.bigint(to.toInstant().toEpochMilli());
    }

    /** The type that a term has by itself; null if it takes that of its receiver. */
    static @Nullable DataType typeOf(Expression term) {
        if (term instanceof Expression.Hint hint) {
            return SCALAR_TYPES.get(hint.type());
        } else if (term instanceof Expression.Call call && call.parts().size() == 2) {
            return typeOf(call.parts().get(0));
        } else if (term instanceof Expression.Call call) {
            Native function = find(call);
            return function == null ? null : function.returns();
        }
        return term instanceof Expression.Constant constant && constant.kind() == Token.Kind.UUID
                ? DataTypes.TIMEUUID
                : null;
    }

    private static @Nullable Native blobConversion(String name) {
        DataType other =
                SCALAR_TYPES.get(name.replaceFirst("^blobas|asblob$", "").replace("varchar", "text"));
        if (other == null || !name.matches("blobas.*|.*asblob")) {
            return null;
        }
        return name.startsWith("blobas")
                ? new Native(other, DataTypes.BLOB, bytes -> bytes)
                : new Native(DataTypes.BLOB, other, bytes -> bytes);
    }

    private static <T> Native generator(TypeCodec<T> codec, Supplier<T> value) {
        return new Native(codec.getCqlType(), null, none -> CqlValues.encode(codec, value.get()));
    }

    private static <T> @Nullable Native ofTime(
            @Nullable DataType takes, TypeCodec<T> codec, Function<Instant, T> convert) {
        return takes == null
                ? null
                : new Native(
                        codec.getCqlType(),
                        takes,
                        time -> CqlValues.encode(codec, convert.apply(instant(takes, time))));
    }

    private static Instant instant(DataType type, ByteBuffer time) {
        return Instant.ofEpochMilli(TimeAxis.of(0, type, TimeUnit.MILLISECONDS, ZoneOffset.UTC)
                .orElseThrow(IllegalArgumentException::new)
                .millisOf(time));
    }

    private static ZonedDateTime now() {
        return Instant.ofEpochMilli(Timestamps.now() / 1000).atZone(ZoneOffset.UTC);
    }
}
