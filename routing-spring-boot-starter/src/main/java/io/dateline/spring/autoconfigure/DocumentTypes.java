package io.dateline.spring.autoconfigure;

import io.dateline.spring.CompressedJson;
import io.dateline.spring.internal.mapping.DocumentConverters;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.cassandra.CassandraManagedTypes;
import org.springframework.data.cassandra.core.CassandraOperations;
import org.springframework.data.cassandra.core.convert.CassandraConverter;
import org.springframework.data.cassandra.core.convert.CassandraCustomConversions;
import org.springframework.data.cassandra.core.mapping.CassandraMappingContext;
import org.springframework.data.cassandra.core.mapping.Embedded;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.mapping.model.SimpleTypeHolder;
import org.springframework.util.ReflectionUtils;

/**
 * Tells Spring Data that the types of {@link CompressedJson} properties are values, and how to convert them. It would otherwise inspect them as
 * entities, and fail on any that holds a JDK class such as {@code URI}, whose fields are closed to it.
 */
public final class DocumentTypes implements BeanPostProcessor, BeanFactoryAware {
    private @Nullable ConfigurableListableBeanFactory beans;

    @Override
    public void setBeanFactory(BeanFactory beanFactory) {
        beans = (ConfigurableListableBeanFactory) beanFactory;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof CassandraConverter converter) {
            DocumentConverters.addTo(converter.getCustomConversions());
        } else if (bean instanceof CassandraOperations template) {
            DocumentConverters.addTo(template.getConverter().getCustomConversions());
        } else if (bean instanceof CassandraMappingContext mappingContext && beans != null) {
            Set<Class<?>> types = new HashSet<>();
            RepositoryDefinition.all(beans).forEach(repository -> collect(repository.entity(), types));
            beans.getBeanProvider(CassandraManagedTypes.class)
                    .forEach(scanned -> scanned.forEach(entity -> collect(entity, types)));
            CassandraCustomConversions conversions = types.isEmpty()
                    ? null
                    : beans.getBeanProvider(CassandraCustomConversions.class).getIfUnique();
            if (conversions != null) {
                mappingContext.setSimpleTypeHolder(new SimpleTypeHolder(types, conversions.getSimpleTypeHolder()));
            }
        }
        return bean;
    }

    private static void collect(Class<?> entity, Set<Class<?>> types) {
        ReflectionUtils.doWithFields(entity, field -> {
            if (AnnotatedElementUtils.hasAnnotation(field, CompressedJson.class)) {
                add(ResolvableType.forField(field, entity), types);
            } else if (AnnotatedElementUtils.hasAnnotation(field, Embedded.class)) {
                collect(field.getType(), types);
            }
        });
    }

    private static void add(ResolvableType type, Set<Class<?>> types) {
        Class<?> raw = type.toClass();
        if (type.isArray()) {
            add(type.getComponentType(), types);
        } else if (Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            Arrays.stream(type.getGenerics()).forEach(element -> add(element, types));
        } else if (raw != Object.class && !isMapped(raw)) {
            types.add(raw);
        }
    }

    /** A class that is also a table or a UDT must stay an entity. */
    private static boolean isMapped(Class<?> type) {
        return Arrays.stream(type.getAnnotations())
                .anyMatch(annotation -> annotation.annotationType().getPackage().equals(Table.class.getPackage()));
    }
}
