package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.dateline.ConfigurationException;
import io.dateline.Store;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.autoconfigure.DatelineProperties.StoreSettings;
import io.dateline.spring.internal.repository.ConsistencyLevels;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.data.cassandra.ReactiveSession;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The sessions of both stores, each connected when first needed. The target's is not a bean, since Boot would then
 * drop its own or report on this one's health.
 */
public final class Sessions implements AutoCloseable {
    private final Settings settings;
    private final ConfigurableListableBeanFactory beans;
    private final List<DatelineCustomizer> customizers;
    private final SingletonSupplier<CqlSession> legacy;
    private final @Nullable AnnotationConfigApplicationContext targetContext;
    private volatile @Nullable CqlSession target;
    private volatile boolean closed;

    Sessions(Settings settings, ConfigurableApplicationContext context, List<DatelineCustomizer> customizers) {
        this.settings = settings;
        beans = context.getBeanFactory();
        this.customizers = customizers;
        legacy = SingletonSupplier.of(() -> context.getBean(CqlSession.class));
        // Dateline depends on this bean, and so is closed before the application's session. Closing the reactive
        // wrapper, which Boot adds wherever it finds Reactor, closes that session too.
        for (Class<?> type : List.of(CqlSession.class, ReactiveSession.class)) {
            for (String session : context.getBeanNamesForType(type, true, false)) {
                context.getBeanFactory().registerDependentBean(session, "datelineSessions");
            }
        }
        targetContext = settings.hasTargetCluster() ? targetContext(settings.targetConnection(), context) : null;
    }

    /** One of Boot's Cassandra classes, whose package differs between Boot 3 and 4. */
    static Class<?> bootClass(String name, @Nullable ClassLoader loader) {
        String boot4 = "org.springframework.boot.cassandra.autoconfigure." + name;
        String boot3 = "org.springframework.boot.autoconfigure.cassandra." + name;
        return ClassUtils.resolveClassName(ClassUtils.isPresent(boot4, loader) ? boot4 : boot3, loader);
    }

    CqlSession legacy() {
        return legacy.obtain();
    }

    CqlSession target() {
        if (targetContext == null) {
            return legacy();
        }
        CqlSession session = target;
        return session != null ? session : connect(targetContext);
    }

    Store legacyStore() {
        StoreSettings store = settings.properties().legacy();
        ConsistencyLevel level = store.consistency() != null ? store.consistency() : levelOfTemplates();
        return new Store(this::legacy, null, store.dialect(), level, store.concurrency(), store.activeTimeout());
    }

    Optional<Store> targetStore() {
        StoreSettings store = settings.properties().target();
        return Optional.of(new Store(
                        this::target,
                        settings.targetKeyspace(),
                        store.dialect(),
                        settings.targetConsistency(),
                        store.concurrency(),
                        store.activeTimeout()))
                .filter(described -> settings.describesTarget());
    }

    /** Does not wait for a connection attempt, which closes its own session if it ends later. */
    @Override
    public void close() {
        closed = true;
        CqlSession session = target;
        if (session != null) {
            session.close();
        }
        if (targetContext != null) {
            targetContext.close();
        }
    }

    /** The level that the routed repositories had from their templates; null for the session's own. */
    private @Nullable ConsistencyLevel levelOfTemplates() {
        List<Optional<ConsistencyLevel>> levels = RepositoryDefinition.all(beans).stream()
                .filter(repository -> repository.annotation().isPresent())
                .map(repository -> Optional.ofNullable(ConsistencyLevels.of(repository.template(beans))))
                .distinct()
                .toList();
        if (levels.size() > 1) {
            throw new ConfigurationException("The templates of the routed repositories have different consistency "
                    + "levels. Set dateline.legacy.consistency, and put @Consistency on methods that need another.");
        }
        return levels.isEmpty() ? null : levels.get(0).orElse(null);
    }

    private synchronized CqlSession connect(AnnotationConfigApplicationContext context) {
        CqlSession session = target;
        if (session == null) {
            CqlSessionBuilder builder = context.getBean(CqlSessionBuilder.class);
            customizers.forEach(customizer -> customizer.customizeTargetSession(builder));
            session = builder.build();
            target = session;
            if (closed) {
                session.close();
            }
        }
        return session;
    }

    /** Boot's own Cassandra configuration in a context apart, so that each key means what it does for legacy. */
    private static AnnotationConfigApplicationContext targetContext(Object properties, ApplicationContext parent) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.setEnvironment(new AbstractEnvironment() {});
        context.setClassLoader(parent.getClassLoader());
        parent.getBeanProvider(SslBundles.class)
                .ifAvailable(bundles -> context.getBeanFactory().registerSingleton("sslBundles", bundles));
        context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return properties.getClass().isInstance(bean) ? properties : bean;
            }
        });
        context.register(bootClass("CassandraAutoConfiguration", parent.getClassLoader()));
        context.refresh();
        // A wrong SSL bundle or driver file shows now, not at the first connection.
        context.getBean(CqlSessionBuilder.class);
        return context;
    }
}
