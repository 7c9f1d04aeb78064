package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.MapIdentifiable;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.util.ClassUtils;

/** How one entity class lies in its table. */
public final class EntityMapping {
    private final MappingCassandraConverter converter;
    private final CassandraPersistentEntity<?> entity;
    private final Composite root;
    private final List<Attribute> key;
    private final List<String> written;
    private final Set<String> writtenSet;
    private final Map<String, Attribute> byColumn = new LinkedHashMap<>();
    private final Map<String, Attribute> byName = new HashMap<>();
    private final Map<Class<?>, EntityMapping> subclasses = new ConcurrentHashMap<>();
    private final boolean customConverter;
    private final boolean readsByIndex;

    public EntityMapping(MappingCassandraConverter converter, Class<?> type) {
        this.converter = converter;
        // The converter of a template need not be a bean.
        DocumentConverters.addTo(converter.getCustomConversions());
        entity = converter.getMappingContext().getRequiredPersistentEntity(type);
        root = new Composite(converter, entity, "", "");
        writtenSet = Collections.unmodifiableSet(new LinkedHashSet<>(root.writtenColumns()));
        written = List.copyOf(writtenSet);
        key = attributes().stream().filter(Attribute::isKey).toList();

        attributes().forEach(attribute -> byColumn.put(attribute.column(), attribute));
        // A path wins over a bare name that only one property has, and that over a column's name.
        byName.putAll(byColumn);
        attributes().stream()
                .collect(Collectors.groupingBy(attribute -> attribute.property().getName()))
                .forEach((name, named) -> {
                    if (named.size() == 1) {
                        byName.put(name, named.get(0));
                    }
                });
        attributes().forEach(attribute -> byName.put(attribute.path(), attribute));

        customConverter = ClassUtils.getUserClass(converter) != MappingCassandraConverter.class;
        boolean rowConverter = hasRowConverter(type);
        readsByIndex = !customConverter && !rowConverter && root.isPlain();
        if (!readsByIndex && !rowConverter && attributes().stream().anyMatch(Attribute::isDocument)) {
            throw new ConfigurationException(
                    table(),
                    ("Spring's converter must read %s, for its @Value expressions, renamed constructor parameters or "
                                    + "converter subclass, and cannot parse JSON. Register converters to and from "
                                    + "String for the types of its @CompressedJson properties.")
                            .formatted(type.getSimpleName()));
        }
    }

    public String table() {
        return entity.getTableName().asInternal();
    }

    public Class<?> type() {
        return entity.getType();
    }

    public MappingCassandraConverter converter() {
        return converter;
    }

    public List<Attribute> attributes() {
        return root.attributes();
    }

    /** The columns whose documents may have versions, which only Dateline's own saves protect. */
    public List<String> versionedColumns() {
        return attributes().stream()
                .filter(Attribute::hasVersions)
                .map(Attribute::column)
                .toList();
    }

    /** The columns that hold typed documents, which Spring Data maps only as properties of the entity. */
    public List<String> documentColumns() {
        return attributes().stream()
                .filter(Attribute::isDocument)
                .map(Attribute::column)
                .toList();
    }

    public @Nullable Attribute ofColumn(String column) {
        return byColumn.get(column);
    }

    /** The property of this name. Any other name, or one of several columns, is refused. */
    public Attribute attribute(String name) {
        Attribute attribute = byName.get(name.strip());
        if (attribute == null) {
            throw new InvalidRequestException("%s has no property '%s' that is a column. Use one of %s."
                    .formatted(
                            type().getSimpleName(),
                            name,
                            attributes().stream().map(Attribute::path).toList()));
        }
        return attribute;
    }

    /** Every column that the entity writes, nulls included. */
    public Map<String, @Nullable Object> columns(Object source) {
        if (source.getClass() != type()) {
            EntityMapping actual = subclasses.computeIfAbsent(source.getClass(), this::subclass);
            return actual.write(source);
        }
        return write(source);
    }

    /** The key columns that an id gives: an entity, a key class, a {@link MapId} or the value of a single key. */
    public Map<String, @Nullable Object> key(Object id) {
        Map<String, @Nullable Object> columns = new LinkedHashMap<>();
        CassandraPersistentProperty idProperty = entity.getIdProperty();
        Node idNode = idProperty == null ? null : root.node(idProperty.getName());
        if (type().isInstance(id)) {
            PersistentPropertyAccessor<?> accessor = entity.getPropertyAccessor(id);
            for (Node node : idNode != null ? List.of(idNode) : key) {
                node.write(accessor.getProperty(node.property()), accessor, columns);
            }
        } else if (id instanceof MapIdentifiable identifiable) {
            return key(identifiable.getMapId());
        } else if (id instanceof MapId map) {
            map.forEach((name, value) -> {
                Attribute attribute = keyAttribute(name);
                columns.put(attribute.column(), attribute.operand(value));
            });
        } else if (idNode instanceof Nested nested
                && nested.property().getType().isInstance(id)) {
            nested.content().write(id, columns);
        } else if (key.size() == 1) {
            columns.put(key.get(0).column(), key.get(0).operand(id));
        } else {
            throw new InvalidRequestException(
                    table(), "a %s is not an id of %s.".formatted(id.getClass().getName(), type().getSimpleName()));
        }
        return columns;
    }

    Composite root() {
        return root;
    }

    @Nullable
    Attribute find(String name) {
        return byName.get(name);
    }

    Selected selected(List<Field> fields) {
        return new Selected(table(), fields, key);
    }

    boolean readsByIndex() {
        return readsByIndex;
    }

    boolean hasRowConverter(Class<?> type) {
        return converter.getCustomConversions().hasCustomReadTarget(Row.class, type)
                || converter.getConversionService().canConvert(Row.class, type);
    }

    private Attribute keyAttribute(String name) {
        return key.stream()
                .filter(attribute -> attribute.property().getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new InvalidRequestException(
                        table(),
                        "the id names '%s', which is not a key property of %s."
                                .formatted(name, type().getSimpleName())));
    }

    private Map<String, @Nullable Object> write(Object source) {
        if (!customConverter) {
            Map<String, @Nullable Object> columns = new ColumnValues(writtenSet, written);
            root.write(source, columns);
            return columns;
        }
        Map<CqlIdentifier, @Nullable Object> converted = new LinkedHashMap<>();
        ConversionErrors.converting("a property of " + type().getSimpleName(), () -> {
            converter.write(source, converted, entity);
            return converted;
        });
        Map<String, @Nullable Object> columns = new LinkedHashMap<>();
        converted.forEach((column, value) -> columns.put(column.asInternal(), value));
        return columns;
    }

    private EntityMapping subclass(Class<?> type) {
        EntityMapping mapping = new EntityMapping(converter, ClassUtils.getUserClass(type));
        if (!mapping.table().equals(table())) {
            throw new InvalidRequestException(
                    table(),
                    "%s belongs in table %s. Save it through a repository of its own."
                            .formatted(type.getName(), mapping.table()));
        }
        return mapping;
    }
}
