package io.dateline.spring.internal.mapping;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.spring.CompressedJson;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.cassandra.core.mapping.Embedded;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.util.ReflectionUtils;

/** The properties of an entity, a key class or an embedded object. */
final class Composite {
    private final CassandraPersistentEntity<?> entity;
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final List<Attribute> attributes;
    private final List<Written> written;
    private final List<String> writtenColumns;

    private record Written(Node node, Function<Object, @Nullable Object> getter) {}

    /**
     * @param path what the paths of the properties begin with
     * @param prefix what the names of the columns begin with
     */
    Composite(MappingCassandraConverter converter, CassandraPersistentEntity<?> entity, String path, String prefix) {
        this.entity = entity;
        for (CassandraPersistentProperty property : entity) {
            nodes.put(property.getName(), node(converter, property, path + property.getName(), prefix));
        }
        written = nodes.values().stream()
                .filter(node -> node.property().isWritable())
                .map(node -> new Written(node, getter(node.property())))
                .toList();
        writtenColumns = written.stream()
                .flatMap(each -> each.node() instanceof Nested nested
                        ? nested.content().writtenColumns().stream()
                        : each.node().attributes().stream().map(Attribute::column))
                .toList();
        attributes = nodes.values().stream()
                .flatMap(node -> node.attributes().stream())
                .toList();
    }

    private static Node node(
            MappingCassandraConverter converter, CassandraPersistentProperty property, String path, String prefix) {
        Embedded embedded = property.findAnnotation(Embedded.class);
        if (embedded == null && !property.isCompositePrimaryKey()) {
            return new Attribute(
                    converter,
                    property,
                    path,
                    prefix + property.getRequiredColumnName().asInternal());
        }
        if (property.isAnnotationPresent(CompressedJson.class)) {
            throw new ConfigurationException(
                    "@CompressedJson is on '%s', which is several columns. Put it on a property that is one."
                            .formatted(path));
        }
        CassandraPersistentEntity<?> entity = converter.getMappingContext().getRequiredPersistentEntity(property);
        // As in Spring Data, only the innermost prefix counts.
        Composite content = new Composite(converter, entity, path + ".", embedded == null ? "" : embedded.prefix());
        return new Nested(property, content, embedded != null && embedded.onEmpty() == Embedded.OnEmpty.USE_NULL);
    }

    List<Attribute> attributes() {
        return attributes;
    }

    @Nullable
    Node node(String name) {
        return nodes.get(name);
    }

    /** Whether every value comes straight from its property's column, with no expression or renamed parameter. */
    boolean isPlain() {
        return Assembler.takesOnlyProperties(entity)
                && nodes.values().stream()
                        .allMatch(node -> node instanceof Nested nested
                                ? nested.content().isPlain()
                                : node.property().getSpelExpression() == null);
    }

    Function<Row, Object> reader(Selected selected) {
        return new Assembler<>(
                entity,
                property -> requireNonNull(nodes.get(property.getName())).reader(selected));
    }

    /** The columns that {@link #write} gives a value, in its order. */
    List<String> writtenColumns() {
        return writtenColumns;
    }

    void write(Object source, Map<String, @Nullable Object> columns) {
        PersistentPropertyAccessor<?> accessor = entity.getPropertyAccessor(source);
        for (Written each : written) {
            each.node().write(each.getter().apply(source), accessor, columns);
        }
    }

    /** Spring's accessor reads the same field, but makes an object each time that it does. */
    private Function<Object, @Nullable Object> getter(CassandraPersistentProperty property) {
        Field field = property.getField();
        if (field == null || property.usePropertyAccess()) {
            return source -> entity.getPropertyAccessor(source).getProperty(property);
        }
        ReflectionUtils.makeAccessible(field);
        return source -> ReflectionUtils.getField(field, source);
    }
}
