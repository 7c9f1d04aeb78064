package io.dateline.spark;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import io.dateline.ConfigurationException;
import io.dateline.Dialect;
import io.dateline.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** One store's section of the configuration file. No message or description of it holds a value that may be secret. */
final class StoreSettings {
    private static final String BUNDLE = "secure-connect-bundle";
    private static final List<String> KEYS = List.of(
            "contact-points",
            "local-datacenter",
            BUNDLE,
            "keyspace-name",
            "username",
            "password",
            "dialect",
            InLimits.PARTITIONS,
            InLimits.PRODUCT,
            "driver");
    private static final Config DRIVER_DEFAULTS = ConfigFactory.parseMap(Map.of(
            "basic.request.timeout", "30s",
            "advanced.connection.init-query-timeout", "30s",
            "advanced.control-connection.timeout", "30s",
            "advanced.metadata.schema.request-timeout", "30s",
            "advanced.netty.daemon", true,
            "advanced.netty.io-group.shutdown.quiet-period", 0,
            "advanced.netty.admin-group.shutdown.quiet-period", 0));

    private final String name;
    private final Config section;

    record Both(StoreSettings legacy, StoreSettings target) {}

    private StoreSettings(String name, Config section) {
        this.name = name;
        this.section = section;
    }

    /** Reads the file's text, taking each {@code ${NAME}} from this process's environment. */
    static Both parse(String text) {
        try {
            Config file = ConfigFactory.parseString(text).resolve();
            checkKeys("The configuration file", file, List.of("legacy", "target"));
            Both both = new Both(of(file, "legacy"), of(file, "target"));
            if (!both.legacy().hasCluster()) {
                throw new ConfigurationException(
                        "The configuration file needs legacy.contact-points or legacy." + BUNDLE + ".");
            }
            both.legacy().require("keyspace-name");
            if (!both.target().hasCluster()) {
                checkKeys(
                        "Without contact-points, target",
                        both.target().section,
                        List.of("keyspace-name", InLimits.PARTITIONS, InLimits.PRODUCT));
            }
            return both;
        } catch (ConfigException.UnresolvedSubstitution e) {
            throw new ConfigurationException(
                    "Line %d of the configuration file names an environment variable that is not set. The driver and every executor need it."
                            .formatted(e.origin().lineNumber()));
        } catch (ConfigException e) {
            // The parser's own message quotes the text around the fault.
            throw new ConfigurationException(
                    "Line %d of the configuration file is not as expected. Put values that have punctuation in double quotes."
                            .formatted(e.origin() == null ? 1 : e.origin().lineNumber()));
        }
    }

    boolean hasCluster() {
        return section.hasPath("contact-points") || section.hasPath(BUNDLE);
    }

    CqlSession connect() {
        Config driver = (section.hasPath("driver") ? section.getConfig("driver") : ConfigFactory.empty())
                .withFallback(DRIVER_DEFAULTS);
        if (!section.hasPath(BUNDLE)) {
            driver = driver.withValue("basic.contact-points", ConfigValueFactory.fromIterable(contactPoints()));
        }
        CqlSessionBuilder builder = CqlSession.builder()
                .withClassLoader(Thread.currentThread().getContextClassLoader())
                .withConfigLoader(DriverConfigLoader.fromString(
                        driver.atKey("datastax-java-driver").root().render(ConfigRenderOptions.concise())));
        if (section.hasPath(BUNDLE)) {
            builder.withCloudSecureConnectBundle(bundle());
        } else {
            builder.withLocalDatacenter(section.getString("local-datacenter").strip());
        }
        if (section.hasPath("username")) {
            builder.withAuthCredentials(section.getString("username"), section.getString("password"));
        }
        return builder.build();
    }

    Store store(Supplier<CqlSession> session) {
        Store store = limits().applyTo(Store.connecting(session));
        if (section.hasPath("keyspace-name")) {
            store = store.withKeyspace(section.getString("keyspace-name"));
        }
        return section.hasPath("dialect") ? store.withDialect(dialect()) : store;
    }

    List<String> contactPoints() {
        String listed = section.getValue("contact-points").valueType() == ConfigValueType.LIST
                ? String.join(",", section.getStringList("contact-points"))
                : section.getString("contact-points");
        return Arrays.stream(listed.split("[,;\\s\\h]+"))
                .filter(point -> !point.isEmpty())
                .map(point -> point.matches(".*:\\d+") ? point : point + ":9042")
                .toList();
    }

    private Path bundle() {
        Path bundle = Path.of(section.getString(BUNDLE).strip());
        if (!Files.isRegularFile(bundle)) {
            throw new ConfigurationException(
                    "%s.%s names %s, which this process does not have. The driver and every executor need it: send it with --files, and give its bare name."
                            .formatted(name, BUNDLE, bundle.toAbsolutePath()));
        }
        return bundle;
    }

    private InLimits limits() {
        return InLimits.of(name + ".", key -> section.hasPath(key) ? section.getString(key) : null);
    }

    private static StoreSettings of(Config file, String name) {
        StoreSettings settings =
                new StoreSettings(name, file.hasPath(name) ? file.getConfig(name) : ConfigFactory.empty());
        settings.check();
        return settings;
    }

    private void check() {
        checkKeys(name, section, KEYS);
        Set<String> keys = section.root().keySet();
        for (String key : keys) {
            // Each throws if the value is of another kind.
            var unused = switch (key) {
                case "driver" -> section.getConfig(key);
                case "contact-points" -> contactPoints();
                case "dialect" -> dialect();
                default -> section.getString(key);
            };
        }
        limits();
        if (keys.contains(BUNDLE) && keys.contains("contact-points")) {
            throw new ConfigurationException(
                    "%s has both contact-points and a %s, which has addresses of its own. Remove one of them."
                            .formatted(name, BUNDLE));
        }
        if (section.hasPath("contact-points")) {
            require("local-datacenter");
            if (contactPoints().isEmpty()) {
                throw new ConfigurationException(name + ".contact-points is empty. List hosts, as host or host:port.");
            }
        }
        if (keys.contains("username") || keys.contains("password")) {
            require("username", "password");
        }
    }

    private Dialect dialect() {
        String typed = section.getString("dialect").strip();
        return Arrays.stream(Dialect.values())
                .filter(dialect -> dialect.name().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> new ConfigurationException(
                        "%s.dialect is '%s'. Choose cassandra, scylladb or keyspaces.".formatted(name, typed)));
    }

    private void require(String... keys) {
        for (String key : keys) {
            if (!section.hasPath(key)) {
                throw new ConfigurationException("The configuration file needs %s.%s.".formatted(name, key));
            }
        }
    }

    private static void checkKeys(String where, Config section, List<String> known) {
        section.root().forEach((key, value) -> {
            if (!known.contains(key)) {
                throw new ConfigurationException("%s takes only %s, and line %d has another key."
                        .formatted(
                                where, String.join(", ", known), value.origin().lineNumber()));
            }
        });
    }
}
