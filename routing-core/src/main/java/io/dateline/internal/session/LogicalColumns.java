package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.internal.core.cql.DefaultColumnDefinitions;
import io.dateline.Schema;
import io.dateline.internal.model.CompositeTypes;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.ResultColumn;
import io.dateline.internal.model.Table;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restates a physical table's column definitions for the application: under the logical table's name, and with the
 * application's own UDTs, so that its values and codecs fit them.
 */
record LogicalColumns(CqlSession session, CqlIdentifier keyspace, Table table) {

    /** Takes which of the columns are texts that may be kept as blobs, and which to keep. */
    ColumnDefinitions of(ColumnDefinitions stored, IntPredicate text, IntPredicate kept) {
        return DefaultColumnDefinitions.valueOf(IntStream.range(0, stored.size())
                .filter(kept)
                .mapToObj(i -> column(
                        stored.get(i).getName().asInternal(),
                        type(stored.get(i).getType(), text.test(i) ? textType(stored.get(i)) : null)))
                .toList());
    }

    ColumnDefinition column(String name, DataType type) {
        return new ResultColumn(
                keyspace, CqlIdentifier.fromInternal(table.name()), CqlIdentifier.fromInternal(name), type);
    }

    private DataType textType(ColumnDefinition stored) {
        return table.schema()
                .column(stored.getName().asInternal())
                .map(Schema.Column::type)
                .filter(CqlValues::isText)
                .orElse(DataTypes.TEXT);
    }

    /** Takes the type of the text that a blob stands for, if it does. */
    private DataType type(DataType stored, @Nullable DataType text) {
        if (stored instanceof UserDefinedType udt) {
            return udt(udt);
        } else if (stored instanceof ListType list) {
            return DataTypes.listOf(type(list.getElementType(), text));
        } else if (stored instanceof SetType set) {
            return DataTypes.setOf(type(set.getElementType(), null));
        } else if (stored instanceof MapType map) {
            return DataTypes.mapOf(type(map.getKeyType(), null), type(map.getValueType(), null));
        } else if (stored instanceof TupleType tuple) {
            TupleType own = DataTypes.tupleOf(tuple.getComponentTypes().stream()
                    .map(part -> type(part, null))
                    .toArray(DataType[]::new));
            own.attach(session.getContext());
            return own;
        }
        return text != null && stored.equals(DataTypes.BLOB) ? text : stored;
    }

    /** Values have the fields of the logical table's UDT. Once legacy is retired, that is the target's. */
    private UserDefinedType udt(UserDefinedType stored) {
        UserDefinedType logical = table.schema().columns().stream()
                .flatMap(column -> udtsIn(column.type()))
                .filter(udt -> udt.getName().equals(stored.getName()))
                .findFirst()
                .orElse(stored);
        return session.getMetadata()
                .getKeyspace(keyspace)
                .flatMap(own -> own.getUserDefinedType(stored.getName()))
                .filter(own -> CompositeTypes.holds(own, logical) && CompositeTypes.sameFields(logical, own))
                .orElse(logical)
                .copy(false);
    }

    private static Stream<UserDefinedType> udtsIn(DataType type) {
        return Stream.concat(
                Stream.ofNullable(type instanceof UserDefinedType udt ? udt : null),
                CqlValues.partTypes(type).stream().flatMap(LogicalColumns::udtsIn));
    }
}
