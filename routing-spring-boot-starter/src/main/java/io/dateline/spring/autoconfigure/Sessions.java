package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.dateline.Store;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.autoconfigure.DatelineProperties.StoreSettings;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.util.ClassUtils;

/** The unrouted sessions of both stores, each connected when first needed. */
public final class Sessions implements AutoCloseable {
    private final Settings settings;
    private final SessionTakeover takeover;
    private final List<DatelineCustomizer> customizers;
    private final @Nullable String configuredKeyspace;
    private final @Nullable AnnotationConfigApplicationContext targetContext;
    private volatile @Nullable CqlSession target;
    private volatile boolean closed;

    Sessions(
            Settings settings,
            SessionTakeover takeover,
            ConfigurableApplicationContext context,
            List<DatelineCustomizer> customizers) {
        this.settings = settings;
        this.takeover = takeover;
        this.customizers = customizers;
        configuredKeyspace = Binder.get(context.getEnvironment())
                .bind("spring.cassandra.keyspace-name", String.class)
                .orElse(null);
        // Dateline depends on this bean, and so is closed before the application's session even if start-up fails.
        for (String session : ShutdownOrder.sessions(context)) {
            context.getBeanFactory().registerDependentBean(session, DatelineAutoConfiguration.SESSIONS);
        }
        targetContext = settings.hasTargetCluster() ? targetContext(settings.targetConnection(), context) : null;
    }

    /** One of Boot's Cassandra classes, whose package differs between Boot 3 and 4. */
    static Class<?> bootClass(String name, @Nullable ClassLoader loader) {
        String boot4 = "org.springframework.boot.cassandra.autoconfigure." + name;
        String boot3 = "org.springframework.boot.autoconfigure.cassandra." + name;
        return ClassUtils.resolveClassName(ClassUtils.isPresent(boot4, loader) ? boot4 : boot3, loader);
    }

    SessionTakeover takeover() {
        return takeover;
    }

    CqlSession legacy() {
        return takeover.unrouted();
    }

    /**
     * A keyspace's exact name, or null if it is the session's own.
     *
     * @param mayBeGone whether to go by Boot's setting, if there is one, and not connect to legacy
     */
    @Nullable
    String unlessOwn(@Nullable String keyspace, boolean mayBeGone) {
        if (keyspace == null) {
            return null;
        }
        Optional<CqlIdentifier> own = mayBeGone && configuredKeyspace != null
                ? Optional.of(CqlIdentifier.fromCql(configuredKeyspace))
                : legacy().getKeyspace();
        return own.equals(Optional.of(CqlIdentifier.fromInternal(keyspace))) ? null : keyspace;
    }

    CqlSession target() {
        if (targetContext == null) {
            return legacy();
        }
        CqlSession session = target;
        return session != null ? session : connect(targetContext);
    }

    Store legacyStore(@Nullable ConsistencyLevel level) {
        StoreSettings store = settings.properties().legacy();

        return new Store(
                this::legacy,
                null,
                store.dialect(),
                level,
                store.concurrency(),
                store.activeTimeout(),
                store.maxInPartitions(),
                store.maxInProduct());
    }

    Optional<Store> targetStore() {
        StoreSettings store = settings.properties().target();
        return Optional.of(new Store(
                        this::target,
                        settings.targetKeyspace(),
                        store.dialect(),
                        settings.targetConsistency(),
                        store.concurrency(),
                        store.activeTimeout(),
                        store.maxInPartitions(),
                        store.maxInProduct()))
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

    private synchronized CqlSession connect(AnnotationConfigApplicationContext context) {
        CqlSession session = target;
        if (session == null) {
            CqlSessionBuilder builder = context.getBean(CqlSessionBuilder.class);
            Optional.ofNullable(settings.targetBundle()).ifPresent(builder::withCloudSecureConnectBundle);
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
