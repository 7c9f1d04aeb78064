package io.dateline.spring.autoconfigure;

import io.dateline.ConfigurationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;

/**
 * Stops start-up on a version of Spring Boot that the starter has not been run on, where it might fail to link or leave a
 * bean unrouted. It runs before any bean is defined, and uses only what Spring Boot 2 has too.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext>, Ordered {
    private static final String ACCEPTED = "dateline.accept-boot-version";
    private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\b");
    private static final Release OLDEST = new Release(3, 3);
    private static final Release NEWEST = new Release(4, 2);

    private record Release(int major, int minor) {
        static @Nullable Release of(@Nullable String version) {
            Matcher parts = RELEASE.matcher(version == null ? "" : version.strip());
            return parts.lookingAt()
                    ? new Release(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)))
                    : null;
        }

        boolean isBefore(Release other) {
            return major != other.major ? major < other.major : minor < other.minor;
        }

        @Override
        public String toString() {
            return major + "." + minor;
        }
    }

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        check(SpringBootVersion.getVersion(), context.getEnvironment().getProperty(ACCEPTED));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** Takes null for a Spring Boot that does not know its version, as an early one does not once it is repackaged. */
    static void check(@Nullable String version, @Nullable String accepted) {
        Release release = Release.of(version);
        String found = "The starter runs on Spring Boot %s to %s, and this application has %s. "
                .formatted(OLDEST, NEWEST, version == null ? "an earlier one" : version);
        if (release == null || release.isBefore(OLDEST)) {
            throw new ConfigurationException(
                    found
                            + "Upgrade Spring Boot, or depend on routing-core in place of the starter, and make Dateline.session() the session bean.");
        } else if (NEWEST.isBefore(release) && !release.equals(Release.of(accepted))) {
            throw new ConfigurationException(found
                    + "Upgrade Dateline. Or set %s to %s, and test that every write to a routed table is still routed."
                            .formatted(ACCEPTED, release));
        }
    }
}
