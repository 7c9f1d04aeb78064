package io.dateline.sample;

import io.dateline.Dateline;
import io.dateline.migration.Migration;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.cassandra.core.cql.session.init.ResourceKeyspacePopulator;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The fleet tracker on a free port. Spring Security guards it with Boot's defaults, unless a test adds a chain. */
record Fleet(ConfigurableApplicationContext context) implements AutoCloseable {
    static final String USER = "alice";
    static final String PASSWORD = "for-tests";
    static final String WRITABLE = "management.endpoint.dateline.access=unrestricted";

    /** As if the application had no Spring Security. */
    static class Unguarded {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) {
            return http.csrf(csrf -> csrf.disable()).build();
        }
    }

    static void createLegacyTable(TestKeyspace legacy) {
        new ResourceKeyspacePopulator(new ClassPathResource("position.cql")).populate(legacy.session());
    }

    static void createDemoTables(TestKeyspace legacy) {
        new ResourceKeyspacePopulator(new ClassPathResource("demo.cql")).populate(legacy.session());
    }

    /** Takes properties, of which a later one replaces an earlier, and further configuration classes. */
    static Fleet start(CassandraExtension cassandra, Object... settings) {
        Map<String, Object> properties = properties(cassandra);
        SpringApplicationBuilder builder =
                new SpringApplicationBuilder(FleetApplication.class).registerShutdownHook(false);
        for (Object setting : settings) {
            if (setting instanceof Class<?> configuration) {
                builder.sources(configuration);
            } else {
                String[] property = setting.toString().split("=", 2);
                properties.put(property[0], property[1]);
            }
        }
        return new Fleet(builder.run(
                properties.entrySet().stream().map(property -> "--" + property).toArray(String[]::new)));
    }

    /** Both stores, and timings for tests. */
    static Map<String, Object> properties(CassandraExtension cassandra) {
        Map<String, Object> properties = new HashMap<>(Map.of(
                "server.port",
                0,
                "server.shutdown",
                "immediate",
                "spring.security.user.name",
                USER,
                "spring.security.user.password",
                PASSWORD,
                "logging.level.org.springframework.boot.tomcat.TomcatWebServer",
                "warn",
                "dateline.control.poll",
                "200ms",
                "dateline.control.write-deadline",
                "3s",
                "dateline.control.grace",
                "3100ms",
                "dateline.shadow.sample-percent",
                100,
                "dateline.sync.splits",
                8));
        properties.putAll(connection("spring.cassandra.", cassandra.legacy()));
        properties.putAll(connection("dateline.target.", cassandra.target()));
        return properties;
    }

    static Map<String, Object> connection(String prefix, TestKeyspace store) {
        return Map.of(
                prefix + "contact-points", store.node().hostAndPort(),
                prefix + "local-datacenter", store.node().datacenter(),
                prefix + "keyspace-name", store.name(),
                prefix + "config", "classpath:demo-driver.conf");
    }

    String address(String path) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path;
    }

    String managementAddress(String path) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.management.port") + path;
    }

    Dateline dateline() {
        return context.getBean(Dateline.class);
    }

    Migration migration() {
        return dateline().migration("position");
    }

    PositionRepository positions() {
        return context.getBean(PositionRepository.class);
    }

    @Override
    public void close() {
        context.close();
    }
}
