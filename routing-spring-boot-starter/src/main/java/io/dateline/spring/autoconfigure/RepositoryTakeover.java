package io.dateline.spring.autoconfigure;

import io.dateline.ConfigurationException;
import io.dateline.spring.DateRouted;
import io.dateline.spring.RoutedRepository;
import java.util.Map;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;

/**
 * Gives Dateline's own factory to each {@link DateRouted} repository that Spring Data would make in its usual way. A scan
 * of Dateline's own would turn Boot's off.
 */
public final class RepositoryTakeover implements BeanFactoryPostProcessor {

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        for (RepositoryDefinition repository : RepositoryDefinition.all(beans)) {
            if (repository.isTakenOver()) {
                takeOver(repository);
                // An earlier look-up by type may have made the plain factory, which Spring would go on to use.
                ((DefaultSingletonBeanRegistry) beans).destroySingleton(repository.beanName());
                skipGeneratedImplementation(repository, beans);
            } else if (RoutedRepository.class.isAssignableFrom(repository.type())) {
                throw new ConfigurationException(
                        repository.name() + " extends RoutedRepository. "
                                + (repository.annotation().isEmpty()
                                        ? "Add @DateRouted to it."
                                        : "Let Spring Data scan it, without repositoryBaseClass or repositoryFactoryBeanClass."));
            }
        }
    }

    /**
     * Ahead of time, Spring Data would implement the methods on legacy, and log an error for each that only Dateline
     * understands. That code would be dropped at run time, so it is not asked for.
     */
    private static void skipGeneratedImplementation(
            RepositoryDefinition repository, ConfigurableListableBeanFactory beans) {
        for (String name : beans.getBeanDefinitionNames()) {
            if (name.contains(".repository-aot-processor")
                    && beans.getBeanDefinition(name).getPropertyValues().get("configMap")
                            instanceof Map<?, ?> generated) {
                generated.remove(repository.beanName());
            }
        }
    }

    private static void takeOver(RepositoryDefinition repository) {
        if (repository.factory() == RoutedRepositoryFactoryBean.class) {
            return; // Done ahead of time.
        }
        RootBeanDefinition bean = (RootBeanDefinition) repository.bean();
        RepositoryMetadata metadata = AbstractRepositoryMetadata.getMetadata(repository.type());
        bean.setBeanClass(RoutedRepositoryFactoryBean.class);
        bean.setTargetType(ResolvableType.forClassWithGenerics(
                RoutedRepositoryFactoryBean.class, repository.type(), metadata.getDomainType(), metadata.getIdType()));
        bean.getPropertyValues().add("tables", new RuntimeBeanReference(DatelineAutoConfiguration.TABLES));
    }
}
