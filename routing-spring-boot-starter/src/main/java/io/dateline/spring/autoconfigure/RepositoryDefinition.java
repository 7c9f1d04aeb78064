package io.dateline.spring.autoconfigure;

import io.dateline.spring.DateRouted;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanReference;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactoryBean;
import org.springframework.data.cassandra.repository.support.SimpleCassandraRepository;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;
import org.springframework.util.ClassUtils;

/** A Spring Data Cassandra repository, routed or not, as its bean definition shows it before the bean exists. */
record RepositoryDefinition(String beanName, Class<?> type, Class<?> factory, BeanDefinition bean) {
    private static final String REACTIVE_FACTORY =
            "org.springframework.data.cassandra.repository.support.ReactiveCassandraRepositoryFactoryBean";

    static List<RepositoryDefinition> all(ConfigurableListableBeanFactory beans) {
        List<RepositoryDefinition> found = new ArrayList<>();
        for (String name : beans.getBeanDefinitionNames()) {
            BeanDefinition bean = beans.getBeanDefinition(name);
            var argument = bean.hasConstructorArgumentValues()
                    ? bean.getConstructorArgumentValues()
                            .getIndexedArgumentValues()
                            .get(0)
                    : null;
            Class<?> factory = argument == null || bean.isAbstract() ? null : beans.getType("&" + name, false);
            if (argument != null && factory != null && (isBlocking(factory) || isReactive(factory))) {
                Class<?> type = argument.getValue() instanceof Class<?> given
                        ? given
                        : ClassUtils.resolveClassName(String.valueOf(argument.getValue()), beans.getBeanClassLoader());
                found.add(new RepositoryDefinition(name, type, factory, bean));
            } else if (bean.getFactoryMethodName() != null && !bean.isAbstract()) {
                madeByHand(name, beans).ifPresent(type -> found.add(new RepositoryDefinition(name, type, type, bean)));
            }
        }
        return found;
    }

    /** The annotated repository that a {@code @Bean} method gives, itself or through a factory bean. */
    private static Optional<Class<?>> madeByHand(String name, ConfigurableListableBeanFactory beans) {
        return Optional.<Class<?>>ofNullable(beans.getType(name, false))
                .filter(type -> type.isInterface()
                        && Repository.class.isAssignableFrom(type)
                        && AnnotatedElementUtils.hasAnnotation(type, DateRouted.class));
    }

    private static boolean isBlocking(Class<?> factory) {
        return CassandraRepositoryFactoryBean.class.isAssignableFrom(factory);
    }

    /** By name, since the class needs Reactor to load. */
    private static boolean isReactive(Class<?> factory) {
        return Stream.<Class<?>>iterate(factory, Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> type.getName().equals(REACTIVE_FACTORY));
    }

    boolean isReactive() {
        return isReactive(factory)
                || AbstractRepositoryMetadata.getMetadata(type).isReactiveRepository();
    }

    /** Whether Dateline's own implementation serves it. Any other is Spring Data's, over the routed session. */
    boolean isTakenOver() {
        Object base = bean.getPropertyValues().get("repositoryBaseClass");
        String baseName = base instanceof Class<?> given ? given.getName() : String.valueOf(base);
        return annotation().isPresent()
                && (factory == CassandraRepositoryFactoryBean.class || factory == RoutedRepositoryFactoryBean.class)
                && bean instanceof RootBeanDefinition
                && bean.getFactoryMethodName() == null
                && (base == null || baseName.equals(SimpleCassandraRepository.class.getName()));
    }

    String name() {
        return type.getSimpleName();
    }

    Optional<DateRouted> annotation() {
        return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(type, DateRouted.class));
    }

    Class<?> entity() {
        return AbstractRepositoryMetadata.getMetadata(type).getDomainType();
    }

    CassandraTemplate template(BeanFactory beans) {
        return bean.getPropertyValues().get("cassandraTemplate") instanceof BeanReference reference
                ? beans.getBean(reference.getBeanName(), CassandraTemplate.class)
                : beans.getBean(CassandraTemplate.class);
    }

    /** The names of the hand-written parts of the repository, which may use legacy directly. */
    List<String> fragments(ConfigurableListableBeanFactory beans) {
        List<String> names = new ArrayList<>();
        if (bean.getPropertyValues().contains("customImplementation")) {
            names.add(name() + "Impl");
        }
        superInterfaces(type)
                .distinct()
                .filter(part -> !Repository.class.isAssignableFrom(part) && part.getMethods().length > 0)
                .filter(part -> Arrays.stream(beans.getBeanNamesForType(part, true, false))
                        .anyMatch(name -> !beans.isFactoryBean(name)))
                .forEach(part -> names.add(part.getSimpleName()));
        return names;
    }

    private static Stream<Class<?>> superInterfaces(Class<?> type) {
        return Arrays.stream(type.getInterfaces())
                .flatMap(parent -> Stream.concat(Stream.of(parent), superInterfaces(parent)));
    }
}
