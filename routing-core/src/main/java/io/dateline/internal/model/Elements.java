package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a collection, or the fields of a UDT that are not null. Each is given as a value of the same type
 * that holds it alone, so that it can be compared, converted and bound like any other value.
 */
public final class Elements {
    private Elements() {}

    public static List<ByteBuffer> of(DataType type, ByteBuffer value) {
        List<ByteBuffer> elements = new ArrayList<>();
        byPosition(type, value).stream().filter(Objects::nonNull).forEach(elements::add);
        return elements;
    }

    /** As {@link #of}, with a null in the place of each UDT field that is null. */
    public static List<@Nullable ByteBuffer> byPosition(DataType type, ByteBuffer value) {
        List<@Nullable ByteBuffer> parts = CqlValues.split(type, value);
        List<@Nullable ByteBuffer> elements = new ArrayList<>();
        if (CqlValues.isCollection(type)) {
            int width = CqlValues.partTypes(type).size();
            for (int i = 0; i < parts.size(); i += width) {
                elements.add(CqlValues.join(type, parts.subList(i, i + width)));
            }
            return elements;
        }
        for (ByteBuffer field : parts) {
            List<@Nullable ByteBuffer> alone = new ArrayList<>(Collections.nCopies(elements.size(), null));
            alone.add(field);
            elements.add(field == null ? null : CqlValues.join(type, alone));
        }
        return elements;
    }

    /** The value that holds these elements, in this order. */
    public static ByteBuffer join(DataType type, List<ByteBuffer> elements) {
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        if (CqlValues.isCollection(type)) {
            elements.forEach(element -> parts.addAll(CqlValues.split(type, element)));
            return CqlValues.join(type, parts);
        }
        parts.addAll(Collections.nCopies(CqlValues.partTypes(type).size(), null));
        for (ByteBuffer element : elements) {
            List<@Nullable ByteBuffer> fields = CqlValues.split(type, element);
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i) != null) {
                    parts.set(i, fields.get(i));
                }
            }
        }
        return CqlValues.join(type, parts);
    }
}
