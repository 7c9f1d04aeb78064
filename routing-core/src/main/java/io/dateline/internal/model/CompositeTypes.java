package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matches two stores' versions of a collection, tuple or UDT. UDT fields correspond by name, and other parts by position. */
public final class CompositeTypes {
    private CompositeTypes() {}

    /** Rearranges a serialized value for another type. A field that the value lacks is null. */
    public static ByteBuffer convert(ByteBuffer value, DataType from, DataType to) {
        List<DataType> fromTypes = CqlValues.partTypes(from);
        List<DataType> toTypes = CqlValues.partTypes(to);
        if (fromTypes.isEmpty()) {
            return value;
        }
        List<@Nullable ByteBuffer> parts = CqlValues.split(from, value);
        List<@Nullable ByteBuffer> converted = new ArrayList<>();
        for (int i = 0; i < (CqlValues.isCollection(to) ? parts.size() : toTypes.size()); i++) {
            int source = counterpart(to, i, from);
            ByteBuffer part = source < 0 || source >= parts.size() ? null : parts.get(source);
            converted.add(
                    part == null
                            ? null
                            : convert(part, fromTypes.get(source % fromTypes.size()), toTypes.get(i % toTypes.size())));
        }
        return CqlValues.join(to, converted);
    }

    /** Whether the first type has a place for every part of the second. */
    public static boolean holds(DataType physical, DataType logical) {
        if (CqlValues.isVector(physical) && CqlValues.isVector(logical)) {
            // A vector is never taken apart, so its elements must be serialized alike.
            VectorType stored = (VectorType) physical;
            VectorType given = (VectorType) logical;
            return stored.getDimensions() == given.getDimensions()
                    && holds(stored.getElementType(), given.getElementType())
                    && sameFields(given.getElementType(), stored.getElementType());
        }
        List<DataType> wanted = CqlValues.partTypes(logical);
        List<DataType> held = CqlValues.partTypes(physical);
        if (wanted.isEmpty() || physical.getProtocolCode() != logical.getProtocolCode()) {
            return physical.equals(logical);
        }
        return IntStream.range(0, wanted.size()).allMatch(i -> {
            int part = counterpart(logical, i, physical);
            return part >= 0 && part < held.size() && holds(held.get(part), wanted.get(i));
        });
    }

    /** Whether a value is serialized alike in both types, given that one {@link #holds} the other. */
    public static boolean sameFields(DataType logical, DataType physical) {
        List<DataType> wanted = CqlValues.partTypes(logical);
        List<DataType> held = CqlValues.partTypes(physical);
        return wanted.size() == held.size()
                && IntStream.range(0, wanted.size())
                        .allMatch(
                                i -> counterpart(logical, i, physical) == i && sameFields(wanted.get(i), held.get(i)));
    }

    private static int counterpart(DataType type, int part, DataType other) {
        return type instanceof UserDefinedType udt && other instanceof UserDefinedType otherUdt
                ? otherUdt.getFieldNames().indexOf(udt.getFieldNames().get(part))
                : part;
    }
}
