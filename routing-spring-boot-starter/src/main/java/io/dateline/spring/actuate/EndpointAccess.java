package io.dateline.spring.actuate;

import java.util.Comparator;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** What the endpoint's callers may do. Spring Boot 3.3 has no such setting, and by itself would let them do anything. */
enum EndpointAccess {
    NONE,
    READ_ONLY,
    UNRESTRICTED;

    static final String PROPERTY = "management.endpoint." + DatelineEndpoint.ID + ".access";

    private static final String RESOLVER = "org.springframework.boot.actuate.endpoint.EndpointAccessResolver";

    static EndpointAccess of(BeanFactory beans, Environment environment) {
        return ClassUtils.isPresent(RESOLVER, EndpointAccess.class.getClassLoader())
                ? Resolved.by(beans)
                : Binder.get(environment).bind(PROPERTY, EndpointAccess.class).orElse(READ_ONLY);
    }

    /** Apart, so that it is never loaded on Spring Boot 3.3. */
    private static final class Resolved {
        static EndpointAccess by(BeanFactory beans) {
            return beans.getBeanProvider(EndpointAccessResolver.class).stream()
                    .map(resolver -> valueOf(resolver.accessFor(EndpointId.of(DatelineEndpoint.ID), Access.READ_ONLY)
                            .name()))
                    .max(Comparator.naturalOrder())
                    .orElse(READ_ONLY);
        }
    }
}
