package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.protocol.internal.ProtocolConstants;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks a serialized value against its type, as a store would. The values of a simple statement may be of any type, and no
 * store sees one as it was given if it is compressed, rearranged or only compared in the client.
 */
final class WellFormed {
    private WellFormed() {}

    /** Gives the value back, or throws what {@link Terms#checked} expects. Null, unset and empty values are left to the store. */
    static @Nullable ByteBuffer check(DataType type, @Nullable ByteBuffer value) {
        if (value != null && !StoreClient.isUnset(value) && value.hasRemaining() && !suits(type, value)) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static boolean suits(DataType type, ByteBuffer value) {
        int size = value.remaining();
        return switch (type.getProtocolCode()) {
            case ProtocolConstants.DataType.BOOLEAN, ProtocolConstants.DataType.TINYINT -> size == 1;
            case ProtocolConstants.DataType.SMALLINT -> size == 2;
            case ProtocolConstants.DataType.INT, ProtocolConstants.DataType.FLOAT, ProtocolConstants.DataType.DATE ->
                size == 4;
            case ProtocolConstants.DataType.BIGINT,
                    ProtocolConstants.DataType.DOUBLE,
                    ProtocolConstants.DataType.TIME,
                    ProtocolConstants.DataType.TIMESTAMP -> size == 8;
            case ProtocolConstants.DataType.UUID -> size == 16;
            case ProtocolConstants.DataType.TIMEUUID -> size == 16 && (value.get(value.position() + 6) & 0xF0) == 0x10;
            case ProtocolConstants.DataType.INET -> size == 4 || size == 16;
            case ProtocolConstants.DataType.DECIMAL -> size >= 4;
            case ProtocolConstants.DataType.DURATION -> CqlValues.decode(type, value) != null;
            case ProtocolConstants.DataType.ASCII -> isText(value, 1);
            case ProtocolConstants.DataType.VARCHAR -> isText(value, 4);
            default -> hasSuitableParts(type, value);
        };
    }

    /** Takes how many bytes a character may have. Its first byte in UTF-8 says how many it does. */
    private static boolean isText(ByteBuffer value, int widest) {
        int owed = 0;
        for (int at = value.position(); at < value.limit(); at++) {
            byte next = value.get(at);
            if (next < 0 || owed > 0) {
                int leadingOnes = Integer.numberOfLeadingZeros(~(next << 24));
                if ((owed > 0) != (leadingOnes == 1) || leadingOnes > widest) {
                    return false;
                }
                owed = owed > 0 ? owed - 1 : leadingOnes - 1;
            }
        }
        return owed == 0;
    }

    private static boolean hasSuitableParts(DataType type, ByteBuffer value) {
        List<DataType> types = CqlValues.partTypes(type);
        if (types.isEmpty()) {
            return true;
        }
        boolean collection = CqlValues.isCollection(type);
        List<@Nullable ByteBuffer> parts = collection ? CqlValues.split(type, value) : CqlValues.unpack(value);
        if (type instanceof UserDefinedType udt && parts.size() > types.size()) {
            throw new InvalidRequestException(
                    "A value has more fields than the type %s.".formatted(udt.getName()),
                    new SchemaMismatch(Role.LEGACY));
        }
        for (int i = 0; i < parts.size(); i++) {
            check(types.get(i % types.size()), parts.get(i));
        }
        return collection
                ? parts.size() == (long) types.size() * value.getInt(value.position())
                : parts.size() <= types.size();
    }
}
