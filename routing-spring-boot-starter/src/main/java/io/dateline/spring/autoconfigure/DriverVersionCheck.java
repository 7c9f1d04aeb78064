package io.dateline.spring.autoconfigure;

import io.dateline.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PropertiesLoaderUtils;

/**
 * Stops start-up if an old driver is on the class path. The driver has changed its group id, so Maven takes an old one
 * beside Dateline's, and the failure that follows names neither.
 */
final class DriverVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String OLD = "4\\.(\\d|1[0-3])\\..*";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        try {
            for (Resource driver : context.getResources("classpath*:com/datastax/oss/driver/Driver.properties")) {
                Properties facts = PropertiesLoaderUtils.loadProperties(driver);
                check(facts.getProperty("driver.groupId", ""), facts.getProperty("driver.version", ""));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void check(String group, String version) {
        if (version.matches(OLD)) {
            throw new ConfigurationException(
                    ("This application has the Cassandra driver %s:%s, and Dateline needs 4.14 or later. Give every java-driver "
                                    + "dependency the group id org.apache.cassandra, and the version that Spring Boot manages.")
                            .formatted(group, version));
        }
    }
}
