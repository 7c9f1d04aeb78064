package io.dateline.spring.internal.mapping;

import static io.dateline.spring.internal.mapping.ConversionErrors.converting;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.ConfigurationException;
import io.dateline.spring.CompressedJson;
import io.dateline.spring.DocumentVersion;
import io.dateline.spring.internal.SpringInternals;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.convert.CassandraColumnType;
import org.springframework.data.cassandra.core.convert.CassandraConversionContext;
import org.springframework.data.cassandra.core.convert.ColumnType;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.convert.CustomConversions;
import org.springframework.data.convert.PropertyValueConverter;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.data.mapping.model.PropertyValueProvider;
import org.springframework.util.ClassUtils;

/** A property that is one column, with its conversions in both directions. */
public final class Attribute implements Node {
    private final MappingCassandraConverter converter;
    private final CassandraPersistentProperty property;
    private final String path;
    private final String column;
    private final String purpose;
    private final Class<?> type;
    private final CassandraColumnType stored;
    private final Class<?> storedType;
    private final @Nullable PropertyValueConverter<Object, Object, ? super CassandraConversionContext> valueConverter;
    private final @Nullable JsonDocument document;
    private final UnaryOperator<Object> springReader;
    private final boolean scalar;
    private final boolean storedAsIs;

    Attribute(MappingCassandraConverter converter, CassandraPersistentProperty property, String path, String column) {
        this.converter = converter;
        this.property = property;
        this.path = path;
        this.column = column;
        purpose = property.getOwner().getType().getSimpleName() + "." + property.getName();
        CustomConversions conversions = converter.getCustomConversions();
        type = ClassUtils.resolvePrimitiveIfNecessary(property.getType());
        var registered = conversions.hasValueConverter(property)
                ? requireNonNull(conversions.getPropertyValueConversions())
                        .<Object, Object, CassandraPersistentProperty, CassandraConversionContext>getValueConverter(
                                property)
                : null;
        valueConverter = DocumentConverter.class.isInstance(registered) ? null : registered;
        boolean converted = valueConverter != null || conversions.hasCustomWriteTarget(type);
        document = isCompressed() && type != String.class && !converted ? new JsonDocument(property) : null;
        if (isCompressed() && converted && type.isAnnotationPresent(DocumentVersion.class)) {
            throw new ConfigurationException(
                    "'%s' has a converter, whose text is stored unparsed, so the @DocumentVersion of %s would do nothing. Remove one of them."
                            .formatted(path, type.getSimpleName()));
        }
        stored = document != null
                ? ColumnType.create(String.class, DataTypes.TEXT)
                : converter.getColumnTypeResolver().resolve(property);
        storedType = ClassUtils.resolvePrimitiveIfNecessary(stored.getType());
        springReader = SpringInternals.reader(converter, property);
        scalar = !property.isCollectionLike() && !property.isMapLike() && type != Object.class;
        storedAsIs = scalar && !converted && type == storedType && !type.isEnum() && conversions.isSimpleType(type);
    }

    /** The property's name, after those of the key class or embedded objects around it. */
    public String path() {
        return path;
    }

    public String column() {
        return column;
    }

    @Override
    public CassandraPersistentProperty property() {
        return property;
    }

    @Override
    public List<Attribute> attributes() {
        return List.of(this);
    }

    public boolean isCompressed() {
        return property.isAnnotationPresent(CompressedJson.class);
    }

    boolean isKey() {
        return property.isPrimaryKeyColumn() || property.isIdProperty();
    }

    boolean isDocument() {
        return document != null;
    }

    boolean hasVersions() {
        return document != null && document.hasVersions();
    }

    Optional<JsonDocument> document() {
        return Optional.ofNullable(document);
    }

    /** Whether Spring's conversion of the stored value alone would give the wrong answer. */
    boolean hasOwnConversion() {
        return document != null || valueConverter != null;
    }

    CassandraColumnType stored() {
        return stored;
    }

    Class<?> type() {
        return type;
    }

    @Override
    public @Nullable Function<Row, @Nullable Object> reader(Selected selected) {
        int index = selected.indexOf(this);
        return index < 0 ? null : reader(selected, index);
    }

    Function<Row, @Nullable Object> reader(Selected selected, int index) {

        if (valueConverter != null) {
            var reader = valueConverter;
            return selected.naming(column, type, row -> {
                Object value = Selected.value(row, index);
                CassandraConversionContext context = context(sibling -> Selected.value(row, sibling));
                return value == null ? reader.readNull(context) : reader.read(value, context);
            });
        }
        if (document != null) {
            JsonDocument json = document;
            return selected.naming(
                    column,
                    type,
                    row -> row.isNull(index)
                            ? null
                            : json.fromText(requireNonNull(row.getString(index)), () -> selected.locate(row, column)));
        }
        return row -> {
            Object value = Selected.value(row, index);
            try {
                return value == null || (scalar && type.isInstance(value)) ? value : springReader.apply(value);
            } catch (RuntimeException e) {
                throw ConversionErrors.unreadable(selected.locate(row, column), type, e);
            }
        };
    }

    @Override
    public void write(
            @Nullable Object value, PersistentPropertyAccessor<?> owner, Map<String, @Nullable Object> columns) {
        columns.put(column, toColumn(value, owner));
    }

    /** The column's value for a method argument, which may be of the property's type or of the column's. */
    public @Nullable Object operand(@Nullable Object value) {
        if (value == null || type.isInstance(value)) {
            return toColumn(value, null);
        }
        if (value instanceof Number && Number.class.isAssignableFrom(storedType) && !isFloating(storedType)) {
            // Spring would cut 1.5 to 1, and so change what a comparison finds.
            return value;
        }
        return hasOwnConversion() && storedType.isInstance(value) ? value : converted(value);
    }

    /** The stored form of an element of a collection, a key of a map, or a part of a text. */
    public Object element(Object value, boolean mapKey) {
        ColumnType element = stored.isMap() && !mapKey ? stored.getMapValueType() : stored.getComponentType();
        return converting(
                purpose,
                () -> element == null
                        ? converter.convertToColumnType(value)
                        : converter.convertToColumnType(value, element));
    }

    private @Nullable Object toColumn(@Nullable Object value, @Nullable PersistentPropertyAccessor<?> owner) {
        if (valueConverter != null) {
            CassandraConversionContext context = context(sibling -> owner == null ? null : owner.getProperty(sibling));
            var writer = valueConverter;
            return converting(purpose, () -> value == null ? writer.writeNull(context) : writer.write(value, context));
        }
        if (value == null || (storedAsIs && value.getClass() == type)) {
            return value;
        }
        return document != null ? document.toText(value) : converted(value);
    }

    private @Nullable Object converted(Object value) {
        return converting(purpose, () -> {
            Object assignable = storedType.isInstance(value)
                    ? value
                    : converter.getConversionService().convert(value, storedType);
            return assignable == null ? null : converter.convertToColumnType(assignable, stored);
        });
    }

    private static boolean isFloating(Class<?> type) {
        return type == Float.class || type == Double.class;
    }

    private CassandraConversionContext context(Function<CassandraPersistentProperty, @Nullable Object> siblings) {
        PropertyValueProvider<CassandraPersistentProperty> provider = new PropertyValueProvider<>() {
            @Override
            @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
            public <V> @Nullable V getPropertyValue(CassandraPersistentProperty sibling) {
                return (V) siblings.apply(sibling);
            }
        };
        return new CassandraConversionContext(provider, property, converter);
    }
}
