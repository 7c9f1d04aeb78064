package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlSession;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Puts an {@link ApplicationSession} in the place of the application's session bean. The bean keeps its name, its qualifiers
 * and its laziness, and Spring still closes the session that it made.
 */
public final class SessionTakeover implements BeanFactoryPostProcessor {
    private final DefaultListableBeanFactory beans;
    private final EarlyStatements early;
    private volatile @Nullable ApplicationSession session;

    SessionTakeover(ConfigurableListableBeanFactory beans) {
        this.beans = (DefaultListableBeanFactory) beans;
        early = new EarlyStatements(beans);
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory same) {
        // A post-processor that is a bean would miss a session which another post-processor needs.
        beans.addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof CqlSession made && beanName().equals(Optional.of(name)) && isShared(name)
                        ? route(made)
                        : bean;
            }
        });
        inheritFromParent();
        beanName().filter(name -> !beans.containsBeanDefinition(name)).ifPresent(name -> {
            // It was registered ready made, so no post-processor will see it.
            CqlSession given = beans.getBean(name, CqlSession.class);
            beans.destroySingleton(name);
            beans.registerSingleton(name, route(given));
        });
    }

    EarlyStatements early() {
        return early;
    }

    /** Empty until the bean has been made. */
    Optional<ApplicationSession> session() {
        return Optional.ofNullable(session);
    }

    /** The session that the application made. Connects, if the bean is lazy. */
    CqlSession unrouted() {
        CqlSession bean = session != null ? session : beans.getBean(CqlSession.class);
        return session().map(ApplicationSession::unrouted).orElse(bean);
    }

    /** The bean that Spring gives to whatever asks for a session by its type alone. */
    Optional<String> beanName() {
        List<String> names = Arrays.stream(beans.getBeanNamesForType(CqlSession.class, true, false))
                .filter(name -> has(name, "autowireCandidate", true))
                .toList();
        return Stream.<Predicate<String>>of(
                        name -> true,
                        name -> has(name, "primary", false),
                        name -> has(name, "defaultCandidate", true) && !has(name, "fallback", false))
                .map(rule -> names.stream().filter(rule).toList())
                .filter(chosen -> chosen.size() == 1)
                .findFirst()
                .map(chosen -> chosen.get(0));
    }

    private boolean isShared(String name) {
        return has(name, "singleton", true);
    }

    /** By name, since older versions of Spring lack some of these flags. */
    private boolean has(String name, String flag, boolean usual) {
        if (!beans.containsBeanDefinition(name)) {
            return usual;
        }
        BeanWrapper definition = PropertyAccessorFactory.forBeanPropertyAccess(beans.getMergedBeanDefinition(name));
        return definition.isReadableProperty(flag) ? Boolean.TRUE.equals(definition.getPropertyValue(flag)) : usual;
    }

    /** A parent context's session is hidden by a bean of the same name, which can then be routed. */
    private void inheritFromParent() {
        String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, CqlSession.class, true, false);
        BeanFactory parent = beans.getParentBeanFactory();
        if (parent != null && names.length == 1 && !beans.containsLocalBean(names[0])) {
            RootBeanDefinition bean =
                    new RootBeanDefinition(CqlSession.class, () -> parent.getBean(names[0], CqlSession.class));
            bean.setLazyInit(true);
            bean.setDestroyMethodName("");
            beans.registerBeanDefinition(names[0], bean);
        }
    }

    private ApplicationSession route(CqlSession made) {
        ApplicationSession routed =
                made instanceof ApplicationSession done ? done : new ApplicationSession(made, early);
        session = routed;
        return routed;
    }
}
