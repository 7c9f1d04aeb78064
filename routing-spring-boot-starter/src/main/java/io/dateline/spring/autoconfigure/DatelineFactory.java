package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.internal.repository.ConsistencyLevels;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Builds the one {@link Dateline}. Its bean waits for the repositories' templates, and a keyspace populator runs while those
 * are being made, so a populator gets it from here.
 */
public final class DatelineFactory implements AutoCloseable {
    private final Settings settings;
    private final Sessions sessions;
    private final ConfigurableListableBeanFactory beans;
    private @Nullable Dateline dateline;
    private @Nullable ConsistencyLevel level;

    DatelineFactory(Settings settings, Sessions sessions, ConfigurableListableBeanFactory beans) {
        this.settings = settings;
        this.sessions = sessions;
        this.beans = beans;
    }

    Dateline get() {
        // Making the templates may call this method again, so it comes before the check.
        ConsistencyLevel wanted = legacyLevel();
        if (dateline == null) {
            level = wanted;
            dateline = build();
        }
        return dateline;
    }

    /** Refuses a template's level that could not be known when Dateline was built. */
    void checkLevel() {
        ConsistencyLevel wanted = legacyLevel();
        if (!Objects.equals(wanted, level)) {
            throw new ConfigurationException(
                    "Dateline was needed before the repositories' template, whose consistency level it would have taken. Set dateline.legacy.consistency to %s."
                            .formatted(wanted));
        }
    }

    @Override
    public void close() {
        if (dateline != null) {
            dateline.close();
        }
    }

    private Dateline build() {
        Dateline.Builder builder = Dateline.builder()
                .limits(settings.limits())
                .migration(settings.migration())
                .shadowReads(settings.shadowReads())
                .sync(settings.sync())
                .legacy(sessions.legacyStore(level));
        sessions.targetStore().ifPresent(builder::target);
        settings.targetKeyspaces().forEach(builder::targetKeyspace);
        beans.getBeanProvider(Clock.class).ifUnique(builder::calendar);
        beans.getBeanProvider(DatelineCustomizer.class)
                .orderedStream()
                .forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    /** The level that is set, or that the routed repositories had from their templates; null for the session's own. */
    private @Nullable ConsistencyLevel legacyLevel() {
        ConsistencyLevel stated = settings.properties().legacy().consistency();
        if (stated != null) {
            return stated;
        }
        List<Optional<ConsistencyLevel>> levels = RepositoryDefinition.all(beans).stream()
                .filter(repository -> repository.annotation().isPresent() && !repository.isReactive())
                .flatMap(repository -> Template.unlessInCreation(() -> repository.template(beans)).stream())
                .map(template -> Optional.ofNullable(ConsistencyLevels.of(template)))
                .distinct()
                .toList();
        if (levels.size() > 1) {
            throw new ConfigurationException("The templates of the routed repositories have different consistency "
                    + "levels. Set dateline.legacy.consistency, and put @Consistency on methods that need another.");
        }
        return levels.isEmpty() ? null : levels.get(0).orElse(null);
    }
}
