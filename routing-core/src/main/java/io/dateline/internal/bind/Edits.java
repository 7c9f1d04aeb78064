package io.dateline.internal.bind;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Change.Edit.Operation;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An assignment to some elements of a collection or UDT, bound to a table. */
final class Edits {
    private final Table table;
    private final int column;
    private final DataType type;
    private final Cql.Operation operation;
    private final @Nullable Operand selector;
    private final Operand value;

    /** An element or field that a statement names, and the type of its value. */
    record Part(int column, Operand selector, DataType type) {
        static Part of(Table table, Expression target, Terms terms) {
            if (!(target.parts().stream().findFirst().orElse(target) instanceof Expression.Column named)) {
                throw new InvalidRequestException(
                        table.name(), "only a column, or one of its elements or fields, can be changed or tested.");
            }
            int column = Columns.indexOf(table, named.name());
            DataType type = table.column(column).type();
            List<DataType> parts = CqlValues.partTypes(type);
            if (target instanceof Expression.FieldOf field && type instanceof UserDefinedType udt) {
                int position = Composites.field(udt, field.name());
                return new Part(column, markers -> CqlValues.integer(position), parts.get(position));
            } else if (target instanceof Expression.Element element && CqlValues.isCollection(type)) {
                DataType key = type instanceof ListType ? DataTypes.INT : parts.get(0);
                return new Part(column, terms.compile(element.key(), key, named.name()), parts.get(parts.size() - 1));
            }
            throw new InvalidRequestException(table.name(), "%s has no such element or field.".formatted(named.name()));
        }
    }

    Edits(Table table, Cql.Assignment assignment, Terms terms) {
        Part part =
                assignment.target() instanceof Expression.Column ? null : Part.of(table, assignment.target(), terms);
        this.table = table;
        this.column =
                part != null ? part.column() : Columns.indexOf(table, ((Expression.Column) assignment.target()).name());
        this.type = table.column(column).type();
        this.operation = assignment.operation();
        this.selector = part == null ? null : part.selector();
        if (!CqlValues.isMultiCell(type)) {
            throw new InvalidRequestException(
                    table.name(), "%s has no elements that can be changed one by one.".formatted(name()));
        }
        Expression term = assignment.value();
        this.value = term == null
                ? markers -> null
                : terms.compile(term, part != null ? part.type() : operandType(), name());
    }

    int column() {
        return column;
    }

    /** Adds the changes to the row of a put, with its TTL and stamp. An unset or empty value gives none. */
    void addTo(Change.Put row, List<@Nullable ByteBuffer> markers, List<Change> changes) {
        ByteBuffer given = value.value(markers);
        ByteBuffer key = selector == null ? null : selector.value(markers);
        if (selector != null && (key == null || StoreClient.isUnset(key))) {
            if (key != null && type instanceof ListType && operation == Cql.Operation.DELETE) {
                return;
            }
            throw new InvalidRequestException(
                    table.name(),
                    "the key or index for an element of %s is null or unset. Pass a value.".formatted(name()));
        } else if (StoreClient.isUnset(given)) {
            return;
        }
        if (key != null && type instanceof SetType) {
            changes.add(edit(row, Operation.REMOVE, null, Composites.of(type, Collections.singletonList(key))));
        } else if (key != null) {
            changes.add(edit(row, Operation.PUT, key, given));
        } else if (operation == Cql.Operation.DELETE) {
            changes.add(edit(row, Operation.CLEAR, null, null));
        } else if (given != null) {
            List<@Nullable ByteBuffer> elements = CqlValues.split(operandType(), given);
            if (type instanceof MapType && operation == Cql.Operation.SUBTRACT) {
                elements.forEach(removed -> changes.add(edit(row, Operation.PUT, removed, null)));
            } else if (!elements.isEmpty()) {
                Operation kind = operation == Cql.Operation.ADD
                        ? Operation.ADD
                        : operation == Cql.Operation.PREPEND ? Operation.PREPEND : Operation.REMOVE;
                changes.add(edit(row, kind, null, given));
            }
        }
    }

    private Change edit(Change.Put row, Operation kind, @Nullable ByteBuffer key, @Nullable ByteBuffer element) {
        RowKey owner = table.column(column).kind() == Schema.Kind.STATIC
                ? row.partition().asRowKey()
                : row.key();
        return new Change.Edit(
                owner, row.times(), column, kind, key, element, row.ttl(), row.ttlIsDefault(), row.stamp());
    }

    private DataType operandType() {
        return type instanceof MapType map && operation == Cql.Operation.SUBTRACT
                ? DataTypes.setOf(map.getKeyType())
                : type;
    }

    private String name() {
        return table.column(column).name();
    }
}
