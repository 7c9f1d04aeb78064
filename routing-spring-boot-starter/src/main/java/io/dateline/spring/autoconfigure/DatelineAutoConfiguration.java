package io.dateline.spring.autoconfigure;

import io.dateline.Dateline;
import io.dateline.spring.DateRouted;
import io.dateline.spring.DatelineCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Provides a {@link Dateline}, and routes the application's session and each {@link DateRouted} repository through it. */
@AutoConfiguration
public class DatelineAutoConfiguration {
    static final String TABLES = "datelineTables";
    static final String SESSIONS = "datelineSessions";

    @Bean
    static SessionTakeover datelineSessionTakeover(ConfigurableListableBeanFactory beans) {
        return new SessionTakeover(beans);
    }

    @Bean
    static RepositoryTakeover datelineRepositoryTakeover() {
        return new RepositoryTakeover();
    }

    @Bean
    static UnroutedTablesCheck datelineUnroutedTablesCheck(
            ConfigurableListableBeanFactory beans, SessionTakeover takeover) {
        return new UnroutedTablesCheck(beans, takeover);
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

    @Bean(SESSIONS)
    Sessions datelineSessions(
            Settings settings,
            SessionTakeover takeover,
            ConfigurableApplicationContext context,
            ObjectProvider<DatelineCustomizer> customizers) {
        return new Sessions(
                settings, takeover, context, customizers.orderedStream().toList());
    }

    /** It states no type, so that no look-up by type connects it, and Boot still makes its own session. */
    @Bean(autowireCandidate = false, destroyMethod = "")
    @Lazy
    Object datelineLegacySession(SessionTakeover takeover) {
        return takeover.unrouted();
    }

    /** As {@link #datelineLegacySession}. */
    @Bean(autowireCandidate = false, destroyMethod = "")
    @Lazy
    Object datelineTargetSession(Sessions sessions) {
        return sessions.target();
    }

    @Bean
    ShutdownOrder datelineShutdownOrder(ConfigurableListableBeanFactory beans) {
        return new ShutdownOrder(beans);
    }

    @Bean
    TableOpener datelineTableOpener(Settings settings, Sessions sessions, ConfigurableApplicationContext context) {
        return new TableOpener(settings, sessions, context);
    }

    /** It takes Dateline so that the repositories and rollups, which need this bean, are closed first. */
    @Bean(TABLES)
    RoutedTables datelineTables(
            Dateline dateline,
            Settings settings,
            Sessions sessions,
            TableOpener opener,
            ConfigurableApplicationContext context) {
        return new RoutedTables(settings, sessions, opener, context);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(Dateline.class)
    static class DatelineConfiguration {
        @Bean
        DatelineFactory datelineFactory(Settings settings, Sessions sessions, ConfigurableListableBeanFactory beans) {
            return new DatelineFactory(settings, sessions, beans);
        }

        @Bean
        Dateline dateline(DatelineFactory factory) {
            return factory.get();
        }
    }
}
