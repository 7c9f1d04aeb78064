package io.dateline.spring.actuate;

import io.dateline.Dateline;
import io.dateline.StoreHealth;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Makes the health indicator, which is down only while a store that requests depend on is. Boot 3 and 4 have the same
 * health types in different packages, so they are reached by name.
 */
final class HealthIndicatorFactory implements FactoryBean<Object> {
    private static final List<String> PACKAGES =
            List.of("org.springframework.boot.health.contributor.", "org.springframework.boot.actuate.health.");

    private final ObjectProvider<Dateline> dateline;

    HealthIndicatorFactory(ObjectProvider<Dateline> dateline) {
        this.dateline = dateline;
    }

    @Override
    public Class<?> getObjectType() {
        return bootType("HealthIndicator").orElseThrow();
    }

    @Override
    public Object getObject() {
        Class<?> indicator = getObjectType();
        return Proxy.newProxyInstance(indicator.getClassLoader(), new Class<?>[] {indicator}, (proxy, method, args) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, args);
            }
            if (method.getName().equals("equals")) {
                return proxy == args[0];
            }
            return method.getDeclaringClass() == Object.class ? method.invoke(this, args) : health();
        });
    }

    private Object health() throws ReflectiveOperationException {
        List<StoreHealth> stores = dateline.getObject().health();
        Map<String, Object> details = new LinkedHashMap<>();
        for (StoreHealth store : stores) {
            Map<String, Object> detail = new LinkedHashMap<>(Map.of("need", store.need()));
            Optional.ofNullable(store.problem()).ifPresent(problem -> detail.put("problem", problem));
            Optional.ofNullable(store.limitation()).ifPresent(limitation -> detail.put("limitation", limitation));
            details.put(store.store(), detail);
        }
        Object builder = bootType("Health")
                .orElseThrow()
                .getMethod(stores.stream().anyMatch(StoreHealth::failsRequests) ? "down" : "up")
                .invoke(null);
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, details);
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private static Optional<Class<?>> bootType(String name) {
        ClassLoader loader = HealthIndicatorFactory.class.getClassLoader();
        return PACKAGES.stream()
                .filter(prefix -> ClassUtils.isPresent(prefix + name, loader))
                .findFirst()
                .map(prefix -> ClassUtils.resolveClassName(prefix + name, loader));
    }

    static final class IsPossible implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return PACKAGES.stream()
                    .anyMatch(prefix -> ClassUtils.isPresent(prefix + "HealthIndicator", context.getClassLoader()));
        }
    }
}
