package io.dateline.spring;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.ConfigurationException;
import io.dateline.spring.autoconfigure.DatelineAutoConfiguration;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.cassandra.autoconfigure.CassandraAutoConfiguration;
import org.springframework.boot.data.cassandra.autoconfigure.DataCassandraAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.EnvironmentAware;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.FilterType;
import org.springframework.core.env.Environment;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.core.type.filter.TypeFilter;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;

/** A Boot application with only the repositories that a test names, and its calendar in February 2024. */
final class TestApplication {
    private final SpringApplicationBuilder builder = new SpringApplicationBuilder(Application.class)
            .web(WebApplicationType.NONE)
            .bannerMode(Banner.Mode.OFF)
            .logStartupInfo(false)
            .registerShutdownHook(false);

    TestApplication(Class<?>... repositories) {
        with("test.repositories="
                + Arrays.stream(repositories).map(Class::getName).collect(joining(",")));
    }

    /** Borrows the keyspace's session, which is quicker than connecting. */
    TestApplication legacy(TestKeyspace keyspace) {
        return legacy(keyspace.session());
    }

    TestApplication legacy(CqlSession session) {
        builder.initializers(context -> context.getBeanFactory().registerSingleton("session", session));
        return this;
    }

    TestApplication childOf(ConfigurableApplicationContext parent) {
        builder.parent(parent);
        return this;
    }

    TestApplication target(TestKeyspace keyspace) {
        return connect("dateline.target", keyspace.node(), keyspace.name());
    }

    TestApplication connect(String prefix, io.dateline.testkit.Endpoint endpoint, String keyspace) {
        return with(
                prefix + ".contact-points=" + endpoint.hostAndPort(),
                prefix + ".local-datacenter=" + endpoint.datacenter(),
                prefix + ".keyspace-name=" + keyspace,
                prefix + ".config=classpath:quick-driver.conf");
    }

    TestApplication with(String... properties) {
        builder.properties(properties);
        return this;
    }

    TestApplication with(Class<?> configuration) {
        builder.sources(configuration);
        return this;
    }

    ConfigurableApplicationContext start() {
        return builder.run();
    }

    /** The message with which the application refuses to start. */
    String refusal() {
        try (ConfigurableApplicationContext context = start()) {
            throw new AssertionError(context.getId() + " started");
        } catch (RuntimeException e) {
            return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .filter(ConfigurationException.class::isInstance)
                    .findFirst()
                    .orElseThrow(() -> e)
                    .getMessage();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        CassandraAutoConfiguration.class,
        DataCassandraAutoConfiguration.class,
        DatelineAutoConfiguration.class
    })
    @EnableCassandraRepositories(
            considerNestedRepositories = true,
            includeFilters = @ComponentScan.Filter(type = FilterType.CUSTOM, classes = Named.class))
    static class Application {
        @Bean
        Clock clock() {
            return Clock.fixed(Instant.parse("2024-02-10T00:00:00Z"), ZoneOffset.UTC);
        }
    }

    static class Named implements TypeFilter, EnvironmentAware {
        private List<String> names;

        @Override
        public void setEnvironment(Environment environment) {
            names = List.of(environment.getRequiredProperty("test.repositories").split(","));
        }

        @Override
        public boolean match(MetadataReader reader, MetadataReaderFactory factory) {
            return names.contains(reader.getClassMetadata().getClassName());
        }
    }
}
