package io.dateline.internal.layout;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import io.dateline.Layout;
import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Writes the CQL that defines target tables. */
public final class Ddl {
    private static final Pattern COMMENT =
            Pattern.compile("dateline format=[12] table=(\\w+) buckets=(\\d{1,9})(?:; |$)");

    private Ddl() {}

    /** What a table that Dateline defined says of itself, so that it can be adopted safely without its catalog. */
    public record Label(String table, int buckets) {
        public static Optional<Label> of(String comment) {
            Matcher label = COMMENT.matcher(comment);
            return label.lookingAt()
                    ? Optional.of(new Label(label.group(1), Integer.parseInt(label.group(2))))
                    : Optional.empty();
        }

        /** What a comment says besides its label. */
        static String strip(String comment) {
            Matcher label = COMMENT.matcher(comment);
            return label.lookingAt() ? comment.substring(label.end()) : AccessPathDdl.ViewLabel.strip(comment);
        }
    }

    public static String quote(String name) {
        return CqlIdentifier.fromInternal(name).asCql(false);
    }

    public static String qualified(String keyspace, String name) {
        return quote(keyspace) + "." + quote(name);
    }

    /** The columns of a new target table. */
    public static Schema targetSchema(Table table, int buckets) {
        return targetSchema(table, buckets, table.spec().target().slot());
    }

    public static Schema targetSchema(Table table, int buckets, Layout.Slot slot) {
        List<Schema.Column> columns = IntStream.range(0, table.size())
                .mapToObj(i -> targetColumn(table, i))
                .toList();
        return withLayoutColumns(new Schema(columns, table.schema().defaultTtl()), slot, buckets > 1);
    }

    /** The stored format of a table: 2 if it has a collection or UDT that is not frozen, and otherwise 1. */
    public static int formatOf(Schema physical) {
        return physical.columns().stream().anyMatch(column -> CqlValues.isMultiCell(column.type())) ? 2 : 1;
    }

    public static String createTable(
            Table table, String keyspace, String name, int buckets, Layout.Slot slot, TableOptions options) {
        Schema schema = targetSchema(table, buckets, slot);
        return "CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY ((%s)%s)) WITH %sdefault_time_to_live = %d AND %s"
                .formatted(
                        qualified(keyspace, name),
                        schema.columns().stream().map(Ddl::definition).collect(joining(", ")),
                        schema.partitionKey().stream()
                                .map(column -> quote(column.name()))
                                .collect(joining(", ")),
                        schema.clusteringKey().stream()
                                .map(column -> ", " + quote(column.name()))
                                .collect(joining()),
                        clusteringOrder(schema),
                        schema.defaultTtl(),
                        options.cql("dateline format=" + formatOf(schema) + " table=" + table.name() + " buckets="
                                + buckets));
    }

    public static String addColumn(String keyspace, String table, Schema.Column column) {
        return "ALTER TABLE " + qualified(keyspace, table) + " ADD " + definition(column);
    }

    /** The UDTs that a schema uses, each after those that it uses itself. */
    public static Set<UserDefinedType> userTypes(Schema schema) {
        Set<UserDefinedType> types = new LinkedHashSet<>();
        schema.columns().forEach(column -> collectUserTypes(column.type(), types));
        return types;
    }

    public static String createType(String keyspace, UserDefinedType type) {
        return IntStream.range(0, type.getFieldNames().size())
                .mapToObj(i -> field(type, i))
                .collect(joining(
                        ", ",
                        "CREATE TYPE IF NOT EXISTS "
                                + qualified(keyspace, type.getName().asInternal()) + " (",
                        ")"));
    }

    public static String addField(String keyspace, UserDefinedType type, int field) {
        return "ALTER TYPE " + qualified(keyspace, type.getName().asInternal()) + " ADD " + field(type, field);
    }

    public static Schema withLayoutColumns(Schema schema, Layout.Slot slot, boolean bucketed) {
        List<Schema.Column> columns = new ArrayList<>(schema.columns());
        if (slot != Layout.Slot.NONE) {
            columns.add(new Schema.Column(PhysicalTable.SLOT, DataTypes.TIMESTAMP, Schema.Kind.PARTITION_KEY));
        }
        if (bucketed) {
            columns.add(new Schema.Column(PhysicalTable.BUCKET, DataTypes.INT, Schema.Kind.PARTITION_KEY));
        }
        return new Schema(columns, schema.defaultTtl());
    }

    /** A primary key with its types and directions, to compare and to show. */
    static String primaryKey(Schema schema) {
        Function<Schema.Column, String> typed = column -> column.name() + " " + frozen(column.type());
        return "((" + schema.partitionKey().stream().map(typed).collect(joining(", ")) + ")"
                + schema.clusteringKey().stream()
                        .map(column -> ", " + typed.apply(column) + direction(column))
                        .collect(joining())
                + ")";
    }

    private static Schema.Column targetColumn(Table table, int index) {
        Schema.Column column = table.column(index);
        DataType type = table.isCompressed(index) ? DataTypes.BLOB : column.type();
        // Only a declared schema can have such a UDT unfrozen. No store allows it.
        if (type instanceof UserDefinedType udt && udt.getFieldTypes().stream().anyMatch(Ddl::isUnfrozenCollection)) {
            type = udt.copy(true);
        }
        return new Schema.Column(column.name(), type, column.kind());
    }

    private static boolean isUnfrozenCollection(DataType type) {
        return CqlValues.isCollection(type) && CqlValues.isMultiCell(type);
    }

    private static void collectUserTypes(DataType type, Set<UserDefinedType> types) {
        CqlValues.partTypes(type).forEach(part -> collectUserTypes(part, types));
        if (CqlValues.isVector(type)) {
            collectUserTypes(((VectorType) type).getElementType(), types);
        }
        if (type instanceof UserDefinedType udt) {
            types.add(udt);
        }
    }

    private static String clusteringOrder(Schema schema) {
        return schema.clusteringKey().isEmpty()
                ? ""
                : schema.clusteringKey().stream()
                        .map(column -> quote(column.name()) + direction(column))
                        .collect(joining(", ", "CLUSTERING ORDER BY (", ") AND "));
    }

    private static String direction(Schema.Column column) {
        return column.kind() == Schema.Kind.CLUSTERING_DESC ? " DESC" : " ASC";
    }

    private static String definition(Schema.Column column) {
        boolean multiCell = !column.kind().isKey() && CqlValues.isMultiCell(column.type());
        return quote(column.name()) + " " + (multiCell ? unfrozen(column.type()) : frozen(column.type()))
                + (column.kind() == Schema.Kind.STATIC ? " STATIC" : "");
    }

    private static String field(UserDefinedType type, int field) {
        DataType fieldType = type.getFieldTypes().get(field);
        return type.getFieldNames().get(field).asCql(false) + " "
                + (isUnfrozenCollection(fieldType) ? unfrozen(fieldType) : frozen(fieldType));
    }

    private static String frozen(DataType type) {
        boolean freezable =
                !CqlValues.isVector(type) && !CqlValues.partTypes(type).isEmpty();
        return freezable ? "frozen<" + unfrozen(type) + ">" : unfrozen(type);
    }

    /** A type whose parts are frozen. A UDT is named without its keyspace, so that it resolves in the target's. */
    private static String unfrozen(DataType type) {
        if (type instanceof UserDefinedType udt) {
            return udt.getName().asCql(true);
        }
        if (CqlValues.isVector(type)) {
            VectorType vector = (VectorType) type;
            return "vector<" + frozen(vector.getElementType()) + ", " + vector.getDimensions() + ">";
        }
        if (CqlValues.partTypes(type).isEmpty()) {
            return type.asCql(false, true);
        }
        String kind = type instanceof ListType
                ? "list"
                : type instanceof SetType ? "set" : type instanceof MapType ? "map" : "tuple";
        return CqlValues.partTypes(type).stream().map(Ddl::frozen).collect(joining(", ", kind + "<", ">"));
    }
}
