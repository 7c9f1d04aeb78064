package io.dateline.internal.write;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.InvalidRequestException;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CompositeTypes;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The SET clause for a change of single elements. */
final class Assignments {
    private Assignments() {}

    /** Adds the values of its markers to {@code values}. Refuses if the table has the column frozen. */
    static String of(Change.Edit edit, PhysicalTable physical, List<@Nullable ByteBuffer> values) {
        String column = physical.columnCql(edit.column());
        DataType stored = physical.storedType(edit.column());
        if (edit.operation() == Change.Edit.Operation.CLEAR) {
            return column + " = null";
        } else if (!CqlValues.isMultiCell(stored)) {
            throw new InvalidRequestException(
                    physical.logical().name(),
                    "%s has %s frozen, so it cannot change one element.".formatted(physical, column));
        } else if (edit.operation() == Change.Edit.Operation.PUT) {
            return column
                    + element(edit, physical.logical().column(edit.column()).type(), stored, values) + " = ?";
        }
        ByteBuffer elements =
                requireNonNull(physical.toStored(edit.column(), requireNonNull(edit.value()), edit.key()));
        if (stored instanceof UserDefinedType udt) {
            return fields(column, udt, elements, values);
        }
        values.add(elements);
        return switch (edit.operation()) {
            case PREPEND -> column + " = ? + " + column;
            case REMOVE -> column + " = " + column + " - ?";
            default -> column + " = " + column + " + ?";
        };
    }

    private static String element(
            Change.Edit edit, DataType logical, DataType stored, List<@Nullable ByteBuffer> values) {
        ByteBuffer selector = requireNonNull(edit.selector());
        List<DataType> from = CqlValues.partTypes(logical);
        List<DataType> to = CqlValues.partTypes(stored);
        if (logical instanceof UserDefinedType udt) {
            int position = selector.getInt(selector.position());
            CqlIdentifier field = udt.getFieldNames().get(position);
            values.add(converted(
                    edit.value(), from.get(position), to.get(((UserDefinedType) stored).firstIndexOf(field))));
            return "." + field.asCql(false);
        }
        values.add(logical instanceof MapType ? converted(selector, from.get(0), to.get(0)) : selector);
        values.add(converted(edit.value(), from.get(from.size() - 1), to.get(to.size() - 1)));
        return "[?]";
    }

    private static String fields(
            String column, UserDefinedType udt, ByteBuffer value, List<@Nullable ByteBuffer> values) {
        StringJoiner assignments = new StringJoiner(", ");
        List<@Nullable ByteBuffer> fields = CqlValues.split(udt, value);
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i) != null) {
                assignments.add(column + "." + udt.getFieldNames().get(i).asCql(false) + " = ?");
                values.add(fields.get(i));
            }
        }
        return assignments.toString();
    }

    private static @Nullable ByteBuffer converted(@Nullable ByteBuffer value, DataType from, DataType to) {
        return value == null || CompositeTypes.sameFields(from, to) ? value : CompositeTypes.convert(value, from, to);
    }
}
