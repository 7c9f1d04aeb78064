package io.dateline.benchmarks.app;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Runs on default settings, but for where the stores are and what day it is. */
@SpringBootApplication(proxyBeanMethods = false)
public class Application {
    public static final Instant NOW = Instant.parse("2025-12-31T23:59:59.999Z");

    /** Takes properties as {@code name=value}. */
    public static ConfigurableApplicationContext start(List<String> properties) {
        return start(Application.class, properties);
    }

    public static ConfigurableApplicationContext start(Class<?> application, List<String> properties) {
        return new SpringApplicationBuilder(application)
                .web(WebApplicationType.NONE)
                .properties("spring.main.banner-mode=off")
                .properties(properties.toArray(new String[0]))
                .run();
    }

    @Bean
    Clock calendar() {
        return Clock.fixed(NOW, ZoneOffset.UTC);
    }
}
