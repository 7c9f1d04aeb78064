package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.InvalidRequestException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.mapping.Parameter;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.data.mapping.model.EntityInstantiator;
import org.springframework.data.mapping.model.EntityInstantiators;
import org.springframework.data.mapping.model.ParameterValueProvider;

/** Builds an object from a row, by its constructor and then its other properties, with Spring's generated accessors. */
final class Assembler<T> implements Function<Row, Object> {
    private static final EntityInstantiators INSTANTIATORS = new EntityInstantiators();

    private record Setter(CassandraPersistentProperty property, Function<Row, @Nullable Object> source) {}

    private final CassandraPersistentEntity<T> entity;
    private final EntityInstantiator instantiator;
    private final IdentityHashMap<Parameter<?, ?>, Function<Row, @Nullable Object>> arguments = new IdentityHashMap<>();
    private final List<Setter> setters = new ArrayList<>();

    /** @param sources how to read each property; null for one that the rows do not hold */
    Assembler(
            CassandraPersistentEntity<T> entity,
            Function<CassandraPersistentProperty, @Nullable Function<Row, @Nullable Object>> sources) {
        this.entity = entity;
        instantiator = INSTANTIATORS.getInstantiatorFor(entity);
        for (Parameter<Object, CassandraPersistentProperty> parameter : parameters(entity)) {
            CassandraPersistentProperty property = property(entity, parameter);
            if (property == null) {
                throw new InvalidRequestException("The constructor parameter '%s' of %s is not one of its properties."
                        .formatted(parameter.getName(), entity.getType().getSimpleName()));
            }
            arguments.put(parameter, sources.apply(property));
        }
        for (CassandraPersistentProperty property : entity) {
            Function<Row, @Nullable Object> source =
                    entity.isCreatorArgument(property) ? null : sources.apply(property);
            if (source != null) {
                setters.add(new Setter(property, source));
            }
        }
    }

    /** Whether each constructor parameter stands for the property of its name, and reads the same column. */
    static boolean takesOnlyProperties(CassandraPersistentEntity<?> entity) {
        return parameters(entity).stream().allMatch(parameter -> property(entity, parameter) != null);
    }

    private static @Nullable CassandraPersistentProperty property(
            CassandraPersistentEntity<?> entity, Parameter<Object, CassandraPersistentProperty> parameter) {
        String name = parameter.getName();
        CassandraPersistentProperty named = name == null ? null : entity.getPersistentProperty(name);
        CassandraPersistentProperty read = entity.getProperty(parameter);
        if (named == null || read == null || parameter.hasValueExpression()) {
            return null;
        }
        // Spring folds a parameter's @Column to lower case, and so reads null for a record's mixed-case column.
        return named.isCompositePrimaryKey()
                        || named.isEmbedded()
                        || named.getRequiredColumnName()
                                .asInternal()
                                .equalsIgnoreCase(read.getRequiredColumnName().asInternal())
                ? named
                : null;
    }

    private static List<Parameter<Object, CassandraPersistentProperty>> parameters(
            CassandraPersistentEntity<?> entity) {
        var creator = entity.getInstanceCreatorMetadata();
        return creator == null ? List.of() : creator.getParameters();
    }

    @Override
    public Object apply(Row row) {
        T instance = instantiator.createInstance(entity, new ParameterValueProvider<CassandraPersistentProperty>() {
            @Override
            @SuppressWarnings("unchecked")
            public <V> @Nullable V getParameterValue(Parameter<V, CassandraPersistentProperty> parameter) {
                Function<Row, @Nullable Object> source = arguments.get(parameter);
                return source == null ? null : (V) source.apply(row);
            }
        });
        if (setters.isEmpty()) {
            return instance;
        }
        PersistentPropertyAccessor<T> accessor = entity.getPropertyAccessor(instance);
        for (Setter setter : setters) {
            accessor.setProperty(setter.property(), setter.source().apply(row));
        }
        return accessor.getBean();
    }
}
