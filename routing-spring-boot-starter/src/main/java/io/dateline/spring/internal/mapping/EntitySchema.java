package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.data.TupleValue;
import com.datastax.oss.driver.api.core.data.UdtValue;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.codec.CodecNotFoundException;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.ConfigurationException;
import io.dateline.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.cql.Ordering;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.mapping.MappingException;
import org.springframework.util.ClassUtils;

/** The table that an entity describes, and whether a real table fits it. */
public final class EntitySchema {

    private EntitySchema() {}

    /** Empty if a property has no column type of its own, as a raw {@link UdtValue} or {@link TupleValue} has not. */
    public static Optional<Schema> derive(EntityMapping mapping) {
        List<Schema.Column> columns = new ArrayList<>();
        List<Attribute> ordered = mapping.attributes().stream()
                .sorted(Comparator.comparingInt(EntitySchema::ordinal))
                .toList();
        for (Attribute attribute : ordered) {
            DataType type = dataType(attribute);
            if (type == null) {
                return Optional.empty();
            }
            columns.add(new Schema.Column(attribute.column(), type, kind(attribute.property())));
        }
        return Optional.of(new Schema(columns, 0));
    }

    /** The entity's columns and their kinds, which need no store. Every type is given as blob. */
    public static Schema outline(EntityMapping mapping) {
        return new Schema(
                mapping.attributes().stream()
                        .sorted(Comparator.comparingInt(EntitySchema::ordinal))
                        .map(attribute ->
                                new Schema.Column(attribute.column(), DataTypes.BLOB, kind(attribute.property())))
                        .toList(),
                0);
    }

    /** Refuses an entity with every way in which it does not fit the table. */
    public static void check(EntityMapping mapping, Schema schema) {
        List<String> problems = new ArrayList<>();
        for (Attribute attribute : mapping.attributes()) {
            Schema.Column column = schema.column(attribute.column()).orElse(null);
            String property = "property '" + attribute.path() + "'";
            if (column == null) {
                if (attribute.property().isWritable()) {
                    problems.add("%s needs a column \"%s\"".formatted(property, attribute.column()));
                }
            } else if (attribute.isKey() && !column.kind().isKey()) {
                problems.add("%s is a key, but column \"%s\" is not".formatted(property, column.name()));
            } else if (!attribute.isKey() && column.kind() == Schema.Kind.PARTITION_KEY) {
                problems.add("%s is not a key, but column \"%s\" is".formatted(property, column.name()));
            } else if (!fits(attribute, column.type(), mapping.converter().getCodecRegistry())) {
                problems.add("%s is stored as a %s, but column \"%s\" is %s"
                        .formatted(
                                property,
                                attribute.stored().getType().getSimpleName(),
                                column.name(),
                                column.type().asCql(false, true)));
            }
        }
        for (Schema.Column column : schema.columns()) {
            if (column.kind().isKey() && mapping.ofColumn(column.name()) == null) {
                problems.add("key column \"%s\" has no property".formatted(column.name()));
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigurationException(
                    mapping.table(),
                    "%s does not fit it: %s. Change the entity or the table."
                            .formatted(mapping.type().getSimpleName(), String.join("; ", problems)));
        }
    }

    private static boolean fits(Attribute attribute, DataType actual, CodecRegistry codecs) {
        Class<?> stored =
                ClassUtils.resolvePrimitiveIfNecessary(attribute.stored().getType());
        DataType declared = dataType(attribute);
        if (declared == null || !attribute.property().isWritable()) {
            return true;
        }
        if (declared instanceof UserDefinedType || declared instanceof TupleType) {
            return declared.getProtocolCode() == actual.getProtocolCode();
        }
        Class<?> decoded = codecs.codecFor(actual).getJavaType().getRawType();
        if (declared.getProtocolCode() == actual.getProtocolCode()
                || decoded.isAssignableFrom(stored)
                || (Number.class.isAssignableFrom(decoded) && Number.class.isAssignableFrom(stored))) {
            return true;
        }
        try {
            return codecs.codecFor(actual, stored).accepts(stored);
        } catch (CodecNotFoundException e) {
            return false;
        }
    }

    private static @Nullable DataType dataType(Attribute attribute) {
        try {
            return attribute.stored().getDataType();
        } catch (MappingException e) {
            return null;
        }
    }

    private static int ordinal(Attribute attribute) {
        PrimaryKeyColumn key = attribute.property().findAnnotation(PrimaryKeyColumn.class);
        return key == null ? Integer.MAX_VALUE : key.ordinal();
    }

    private static Schema.Kind kind(CassandraPersistentProperty property) {
        if (property.isClusterKeyColumn()) {
            return property.getPrimaryKeyOrdering() == Ordering.DESCENDING
                    ? Schema.Kind.CLUSTERING_DESC
                    : Schema.Kind.CLUSTERING_ASC;
        }
        if (property.isPartitionKeyColumn() || property.isIdProperty()) {
            return Schema.Kind.PARTITION_KEY;
        }
        return property.isStaticColumn() ? Schema.Kind.STATIC : Schema.Kind.REGULAR;
    }
}
