package io.dateline.spring.autoconfigure;

import io.dateline.ConfigurationException;
import io.dateline.RoutedTable;
import io.dateline.rollup.Rollup;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Declares a {@link Rollup} bean for each table that {@code dateline.rollups} lists, under the table's name. */
public final class RollupBeans implements BeanDefinitionRegistryPostProcessor {
    private final Environment environment;

    RollupBeans(Environment environment) {
        this.environment = environment;
    }

    /** The tables' names, as CQL reads them: in lower case unless they are quoted. */
    static List<String> tables(List<String> listed) {
        return listed.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(name -> TableName.exact("dateline.rollups", name))
                .distinct()
                .toList();
    }

    /** Starts the rollup of a table that is open. */
    static Rollup start(RoutedTable table, DatelineProperties.@Nullable RollupSettings settings, Clock clock) {
        Rollup.Builder rollup = Rollup.on(table).clock(clock);
        if (settings != null) {
            Optional.ofNullable(settings.flushInterval()).ifPresent(rollup::flushInterval);
            Optional.ofNullable(settings.maxDimensions()).ifPresent(rollup::maxDimensions);
            Optional.ofNullable(settings.maxTotals()).ifPresent(rollup::maxTotals);
            Optional.ofNullable(settings.maxWait()).ifPresent(rollup::maxWait);
            Optional.ofNullable(settings.closeTimeout()).ifPresent(rollup::closeTimeout);
        }
        return rollup.build();
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        List<String> listed = Binder.get(environment)
                .bind("dateline.rollups", Bindable.listOf(String.class))
                .orElseGet(List::of);
        for (String table : tables(listed)) {
            if (registry.containsBeanDefinition(table)) {
                BeanDefinition known = registry.getBeanDefinition(table);
                // Spring Boot 3.3 leaves the factory's name out of the definitions that it generates.
                if (DatelineAutoConfiguration.TABLES.equals(known.getFactoryBeanName())
                        || (AotDetector.useGeneratedArtifacts()
                                && known.getResolvableType().resolve() == Rollup.class)) {
                    continue; // Done ahead of time.
                }
                throw new ConfigurationException(
                        table, "its rollup needs this bean name. Rename the bean that has it.");
            }
            RootBeanDefinition bean = new RootBeanDefinition();
            bean.setTargetType(Rollup.class);
            bean.setFactoryBeanName(DatelineAutoConfiguration.TABLES);
            bean.setFactoryMethodName("rollup");
            bean.getConstructorArgumentValues().addIndexedArgumentValue(0, table);
            // So it is closed, and stores what is left, while its table and sessions are still open.
            bean.setDependsOn(DatelineAutoConfiguration.TABLES);
            bean.setLazyInit(false);
            registry.registerBeanDefinition(table, bean);
        }
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {}
}
