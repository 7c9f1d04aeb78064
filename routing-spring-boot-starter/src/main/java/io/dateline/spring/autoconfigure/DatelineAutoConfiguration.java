package io.dateline.spring.autoconfigure;

import io.dateline.Dateline;
import io.dateline.spring.DateRouted;
import io.dateline.spring.DatelineCustomizer;
import java.time.Clock;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;

/** Provides a {@link Dateline}, and routes each {@link DateRouted} repository through it. */
@AutoConfiguration
public class DatelineAutoConfiguration {
    static final String TABLES = "datelineTables";

    @Bean
    static RepositoryTakeover datelineRepositoryTakeover() {
        return new RepositoryTakeover();
    }

    @Bean
    static UnroutedTablesCheck datelineUnroutedTablesCheck(ConfigurableListableBeanFactory beans) {
        return new UnroutedTablesCheck(beans);
    }

    @Bean
    static DocumentTypes datelineDocumentTypes() {
        return new DocumentTypes();
    }

    @Bean
    static RollupBeans datelineRollupBeans(ConfigurableEnvironment environment) {
        return new RollupBeans(environment);
    }

    @Bean
    Settings datelineSettings(ConfigurableEnvironment environment, ApplicationContext context) {
        return new Settings(environment, context.getClassLoader());
    }

    @Bean
    Sessions datelineSessions(
            Settings settings, ConfigurableApplicationContext context, ObjectProvider<DatelineCustomizer> customizers) {
        return new Sessions(settings, context, customizers.orderedStream().toList());
    }

    @Bean
    @ConditionalOnMissingBean
    Dateline dateline(
            Settings settings,
            Sessions datelineSessions,
            ObjectProvider<Clock> clocks,
            ObjectProvider<DatelineCustomizer> customizers) {
        Dateline.Builder builder = Dateline.builder()
                .limits(settings.limits())
                .migration(settings.migration())
                .shadowReads(settings.shadowReads())
                .sync(settings.sync());
        builder.legacy(datelineSessions.legacyStore());
        datelineSessions.targetStore().ifPresent(builder::target);
        clocks.ifUnique(builder::calendar);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean(TABLES)
    RoutedTables datelineTables(
            Dateline dateline,
            Settings settings,
            Sessions sessions,
            ConfigurableApplicationContext context,
            ObjectProvider<DatelineCustomizer> customizers) {
        return new RoutedTables(
                dateline,
                settings,
                sessions,
                context,
                customizers.orderedStream().toList());
    }
}
