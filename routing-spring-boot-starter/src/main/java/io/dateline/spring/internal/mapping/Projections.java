package io.dateline.spring.internal.mapping;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.spring.internal.SpringInternals;
import java.beans.PropertyDescriptor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.projection.ProjectionInformation;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentLruCache;

/** Works out the {@link Projection} for each type that a repository returns. */
public final class Projections {
    private record Request(Class<?> type, List<Field> fields) {}

    private final EntityMapping mapping;
    private final MappingCassandraConverter converter;
    private final List<Field> allColumns;
    private final ConcurrentLruCache<Request, Projection> cache =
            new ConcurrentLruCache<>(256, this::withoutValuesInErrors);

    public Projections(EntityMapping mapping, Schema schema) {
        this.mapping = mapping;
        converter = mapping.converter();
        allColumns = schema.columns().stream()
                .map(column -> Field.column(column.name()))
                .toList();
    }

    /**
     * The projection of a type.
     *
     * @param fields what the query selects; empty to select what the type needs
     * @throws InvalidRequestException if the type cannot be made from them
     */
    public Projection of(Class<?> type, List<Field> fields) {
        return cache.get(new Request(type, fields));
    }

    /** The column whose values the field takes unchanged, if there is one. */
    public static @Nullable String source(Field field) {
        if (field instanceof Field.Aggregate aggregate) {
            boolean picks = aggregate.function() == Field.Function.MIN || aggregate.function() == Field.Function.MAX;
            return picks ? aggregate.column() : null;
        }
        return field instanceof Field.Column column ? column.column() : null;
    }

    private Projection withoutValuesInErrors(Request request) {
        Projection plain = create(request);
        return new Projection(
                plain.type(),
                plain.fields(),
                mapping.selected(plain.fields()).naming(null, plain.type(), plain.mapper()),
                plain.mapped());
    }

    private Projection create(Request request) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(request.type());
        List<Field> given = request.fields();
        if (type.isAssignableFrom(mapping.type()) && !(type == Object.class && given.size() == 1)) {
            return entity(given);
        }
        if (type == Row.class) {
            return new Projection(type, given, row -> row, false);
        }
        if (type == Map.class && !(given.size() == 1 && holdsMap(given.get(0)))) {
            return new Projection(type, given, row -> asMap(row, given.isEmpty() ? row.size() : given.size()), false);
        }
        if (isScalar(type, given)) {
            if (given.isEmpty()) {
                throw new InvalidRequestException(
                        "A %s holds one column, and none is selected. Select one, or return the entity or a projection."
                                .formatted(type.getSimpleName()));
            }
            Selected selected = mapping.selected(given);
            return new Projection(
                    type, given, field(selected, 0, type, SpringInternals.reader(converter, type)), false);
        }
        if (type.isInterface() && !mapping.hasRowConverter(type)) {
            return view(type, given);
        }
        if (mapping.hasRowConverter(type)
                || !Assembler.takesOnlyProperties(converter.getMappingContext().getRequiredPersistentEntity(type))) {
            return new Projection(type, given, row -> converter.read(type, row), true);
        }
        return dto(converter.getMappingContext().getRequiredPersistentEntity(type), given);
    }

    private Projection entity(List<Field> given) {
        Class<?> type = mapping.type();
        if (!mapping.readsByIndex()) {
            return new Projection(type, given, row -> converter.read(type, row), true);
        }
        List<Field> fields = given.isEmpty() ? columns(mapping.attributes().stream()) : given;
        return new Projection(type, fields, mapping.root().reader(mapping.selected(fields)), true);
    }

    /** An interface, backed by the values of its getters or, if it has expressions, by the whole entity. */
    private Projection view(Class<?> type, List<Field> given) {
        ProjectionFactory factory = converter.getProjectionFactory();
        ProjectionInformation information = factory.getProjectionInformation(type);
        if (!information.isClosed() || (given.isEmpty() && !mapping.readsByIndex())) {
            Projection entity = entity(given);
            return new Projection(
                    type,
                    entity.fields(),
                    row -> factory.createProjection(
                            type, requireNonNull(entity.mapper().apply(row))),
                    true);
        }
        List<PropertyDescriptor> getters = information.getInputProperties();
        List<Field> fields = given.isEmpty()
                ? columns(getters.stream().flatMap(getter -> required(type, getter.getName()).attributes().stream()))
                : given;
        Selected selected = mapping.selected(fields);
        Map<String, Function<Row, @Nullable Object>> readers = new HashMap<>();
        for (PropertyDescriptor getter : getters) {
            Node node = node(getter.getName());
            Function<Row, @Nullable Object> reader = node == null ? null : node.reader(selected);
            int index = selected.indexOf(getter.getName());
            if (reader == null && index >= 0) {
                reader = field(selected, index, getter.getPropertyType(), value -> value);
            }
            if (reader != null) {
                readers.put(getter.getName(), reader.andThen(value -> parsed(value, getter.getPropertyType())));
            }
        }
        return new Projection(
                type,
                fields,
                row -> {
                    Map<String, @Nullable Object> values = new HashMap<>();
                    readers.forEach((name, reader) -> values.put(name, reader.apply(row)));
                    return factory.createProjection(type, values);
                },
                true);
    }

    /** Converts now what could fail in an interface's getter, where Spring's error would quote the value. */
    private static @Nullable Object parsed(@Nullable Object value, Class<?> wanted) {
        ConversionService conversions = DefaultConversionService.getSharedInstance();
        boolean mayFail = (value instanceof String || value instanceof Number)
                && !ClassUtils.isAssignableValue(wanted, value)
                && BeanUtils.isSimpleValueType(wanted)
                && conversions.canConvert(value.getClass(), wanted);
        return mayFail ? conversions.convert(value, wanted) : value;
    }

    private Projection dto(CassandraPersistentEntity<?> dto, List<Field> given) {
        List<Field> fields = given;
        if (given.isEmpty()) {
            List<Attribute> needed = new ArrayList<>();
            for (CassandraPersistentProperty property : dto) {
                Node node = dto.isCreatorArgument(property)
                        ? required(dto.getType(), name(property))
                        : node(name(property));
                needed.addAll(node == null ? List.of() : node.attributes());
            }
            fields = columns(needed.stream());
        }
        Selected selected = mapping.selected(fields);
        return new Projection(
                dto.getType(), fields, new Assembler<>(dto, property -> reader(property, selected)), true);
    }

    private @Nullable Function<Row, @Nullable Object> reader(CassandraPersistentProperty property, Selected selected) {
        Node node = node(name(property));
        if (node instanceof Nested nested) {
            if (property.getType().isAssignableFrom(nested.property().getType())) {
                return nested.reader(selected);
            }
            ProjectionFactory factory = converter.getProjectionFactory();
            if (property.getType().isInterface()) {
                return nested.reader(selected)
                        .andThen(value -> value == null ? null : factory.createProjection(property.getType(), value));
            }
            return new Assembler<>(converter.getMappingContext().getRequiredPersistentEntity(property), part -> {
                Node inner = nested.content().node(part.getName());
                return inner == null ? null : inner.reader(selected);
            });
        }
        int index = node instanceof Attribute attribute ? selected.indexOf(attribute) : -1;
        index = index >= 0 ? index : selected.indexOf(name(property));
        return index < 0
                ? null
                : field(selected, index, property.getType(), SpringInternals.reader(converter, property));
    }

    /** Reads a field through its property's own conversion, if it has one that gives the type wanted. */
    private Function<Row, @Nullable Object> field(
            Selected selected, int index, Class<?> wanted, UnaryOperator<Object> otherwise) {
        String column = source(selected.fields().get(index));
        Attribute attribute = column == null ? null : mapping.ofColumn(column);
        if (attribute != null && attribute.hasOwnConversion() && ClassUtils.isAssignable(wanted, attribute.type())) {
            return attribute.reader(selected, index);
        }
        return row -> {
            Object value = Selected.value(row, index);
            return value == null ? null : otherwise.apply(value);
        };
    }

    private boolean isScalar(Class<?> type, List<Field> given) {
        if (type == Object.class
                || type == Number.class
                || converter.getCustomConversions().isSimpleType(type)) {
            return true;
        }
        String column = given.size() == 1 ? source(given.get(0)) : null;
        Attribute attribute = column == null ? null : mapping.ofColumn(column);
        return attribute != null && type.isAssignableFrom(attribute.type());
    }

    private boolean holdsMap(Field field) {
        return isScalar(Map.class, List.of(field));
    }

    private static String name(CassandraPersistentProperty property) {
        return property.hasExplicitColumnName()
                ? property.getRequiredColumnName().asInternal()
                : property.getName();
    }

    private @Nullable Node node(String name) {
        Node node = mapping.root().node(name);
        return node != null ? node : mapping.find(name);
    }

    private Node required(Class<?> type, String name) {
        Node node = node(name);
        if (node == null) {
            throw new InvalidRequestException("%s asks for '%s', which is not a property of %s."
                    .formatted(type.getSimpleName(), name, mapping.type().getSimpleName()));
        }
        return node;
    }

    /** Leaves out read-only properties that the table lacks. With nothing left, a key column stands for the row. */
    private List<Field> columns(Stream<Attribute> attributes) {
        List<Field> fields = attributes
                .map(attribute -> Field.column(attribute.column()))
                .distinct()
                .filter(allColumns::contains)
                .toList();
        return fields.isEmpty() ? allColumns.subList(0, 1) : fields;
    }

    private static Map<String, @Nullable Object> asMap(Row row, int columns) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int i = 0; i < columns; i++) {
            values.put(row.getColumnDefinitions().get(i).getName().asInternal(), Selected.value(row, i));
        }
        return values;
    }
}
