package io.dateline.spring.internal;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.ConfigurationException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.AbstractApplicationEventMulticaster;
import org.springframework.core.ResolvableType;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.mapping.PersistentProperty;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.util.ReflectionUtils;

/**
 * Every reflective call into Spring: members that are protected, and members whose signatures differ between Spring
 * Boot 3 and 4, which one jar cannot link against.
 */
public final class SpringInternals {
    private static final Method PART_PROPERTY = method(Part.class, "getProperty", 0);
    private static final Method DOT_PATH = method(PART_PROPERTY.getReturnType(), "toDotPath", 0);
    private static final Method TYPE_INFORMATION = method(PersistentProperty.class, "getTypeInformation", 0);
    private static final Method TYPE_OF_CLASS =
            requireNonNull(ReflectionUtils.findMethod(TYPE_INFORMATION.getReturnType(), "of", Class.class));
    private static final Method CONVERSION_CONTEXT = method(MappingCassandraConverter.class, "getConversionContext", 0);
    private static final Method CONVERT = method(CONVERSION_CONTEXT.getReturnType(), "convert", 2);
    private static final Method BEFORE_CONVERT = method(CassandraTemplate.class, "maybeCallBeforeConvert", 2);
    private static final Method BEFORE_SAVE = method(CassandraTemplate.class, "maybeCallBeforeSave", 3);
    private static final Method EMIT = method(CassandraTemplate.class, "maybeEmitEvent", 1);
    private static final Method LISTENERS =
            method(AbstractApplicationEventMulticaster.class, "getApplicationListeners", 2);

    private static final @Nullable Method KEYSPACE =
            ReflectionUtils.findMethod(CassandraPersistentEntity.class, "getKeyspace");

    private SpringInternals() {}

    /** The keyspace that an entity names, which it cannot do before Spring Boot 3.4. */
    public static Optional<CqlIdentifier> keyspace(CassandraPersistentEntity<?> entity) {
        return Optional.ofNullable(KEYSPACE)
                .map(method -> (CqlIdentifier) ReflectionUtils.invokeMethod(method, entity));
    }

    /** The dotted property path that one part of a method's name tests. */
    public static String path(Part part) {
        return (String) call(DOT_PATH, call(PART_PROPERTY, part));
    }

    /** Spring's conversion of a driver value, be it a collection, tuple or UDT, to a property's full generic type. */
    public static UnaryOperator<Object> reader(MappingCassandraConverter converter, PersistentProperty<?> property) {
        return readerOf(converter, call(TYPE_INFORMATION, property));
    }

    public static UnaryOperator<Object> reader(MappingCassandraConverter converter, Class<?> type) {
        return readerOf(converter, call(TYPE_OF_CLASS, null, type));
    }

    public static Object beforeConvert(CassandraTemplate template, Object entity, CqlIdentifier table) {
        return call(BEFORE_CONVERT, template, entity, table);
    }

    public static Object beforeSave(CassandraTemplate template, Object entity, CqlIdentifier table, Statement<?> cql) {
        return call(BEFORE_SAVE, template, entity, table, cql);
    }

    /** Publishes as the template does, and so not at all if its life-cycle events are off. */
    public static void emit(CassandraTemplate template, ApplicationEvent event) {
        Supplier<ApplicationEvent> supplier = () -> event;
        ReflectionUtils.invokeMethod(EMIT, template, supplier);
    }

    public static boolean hasListeners(AbstractApplicationEventMulticaster multicaster, ApplicationEvent event) {
        return !((Collection<?>) call(LISTENERS, multicaster, event, ResolvableType.forInstance(event))).isEmpty();
    }

    private static UnaryOperator<Object> readerOf(MappingCassandraConverter converter, Object typeInformation) {
        Object context = call(CONVERSION_CONTEXT, converter);
        return value -> ReflectionUtils.invokeMethod(CONVERT, context, value, typeInformation);
    }

    private static Object call(Method method, @Nullable Object target, Object... arguments) {
        return requireNonNull(ReflectionUtils.invokeMethod(method, target, arguments));
    }

    private static Method method(Class<?> owner, String name, int parameters) {
        Method found = Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name) && method.getParameterCount() == parameters)
                .findFirst()
                .orElseThrow(() -> new ConfigurationException(
                        "This version of Spring has no %s.%s. Dateline runs on Spring Boot 3.3 to 4.2."
                                .formatted(owner.getName(), name)));
        ReflectionUtils.makeAccessible(found);
        return found;
    }
}
