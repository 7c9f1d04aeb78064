package io.dateline.internal.bind;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Puts collections, tuples and UDTs together in the form that Cassandra gives a literal. */
final class Composites {
    private Composites() {}

    /**
     * Takes a map's keys and values in turn. Sets and maps are sorted, and the last of equal keys counts.
     *
     * @throws IllegalArgumentException if the parts do not suit the type
     */
    static ByteBuffer of(DataType type, List<@Nullable ByteBuffer> parts) {
        List<DataType> types = CqlValues.partTypes(type);
        boolean collection = CqlValues.isCollection(type);
        if (parts.stream().anyMatch(part -> StoreClient.isUnset(part) || (collection && part == null))
                || (!collection && parts.size() > types.size())) {
            throw new IllegalArgumentException();
        } else if (!(type instanceof SetType || type instanceof MapType)) {
            return CqlValues.join(type, parts);
        }
        Map<ByteBuffer, List<@Nullable ByteBuffer>> entries = new TreeMap<>(CqlOrder.of(types.get(0)));
        Lists.chunks(parts, types.size()).forEach(entry -> entries.put(requireNonNull(entry.get(0)), entry));
        List<@Nullable ByteBuffer> sorted = new ArrayList<>();
        entries.values().forEach(sorted::addAll);
        return CqlValues.join(type, sorted);
    }

    /** The position of a UDT's field. */
    static int field(UserDefinedType type, String name) {
        int position = type.firstIndexOf(CqlIdentifier.fromInternal(name));
        if (position < 0) {
            throw new InvalidRequestException(
                    "The type %s has no such field. It has %s.".formatted(type.getName(), type.getFieldNames()),
                    new SchemaMismatch(Role.LEGACY));
        }
        return position;
    }
}
