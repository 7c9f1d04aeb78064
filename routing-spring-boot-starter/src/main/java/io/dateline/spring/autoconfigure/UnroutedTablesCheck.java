package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.internal.model.TableConfig;
import io.dateline.spring.internal.SpringInternals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.NestedRuntimeException;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.CassandraAccessor;
import org.springframework.data.cassandra.core.cql.SessionCallback;
import org.springframework.data.cassandra.core.cql.session.lookup.AbstractRoutingSessionFactory;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;

/**
 * Stops an application that has a repository or an entity for a table which is past LEGACY and not routed, as it would if
 * someone removed the annotation. The routed session would refuse its statements, and another would send them to legacy alone.
 */
public final class UnroutedTablesCheck implements SmartInitializingSingleton, BeanPostProcessor {

    /** A repository or an entity of a table that is not routed. */
    private record Use(String description, CassandraTemplate template, CassandraPersistentEntity<?> entity) {
        String table() {
            return entity.getTableName().asInternal();
        }

        Optional<CqlIdentifier> keyspace(CqlSession session) {
            CqlIdentifier ofTemplate =
                    template.getCqlOperations() instanceof CassandraAccessor accessor ? accessor.getKeyspace() : null;
            return SpringInternals.keyspace(entity)
                    .or(() -> Optional.ofNullable(ofTemplate))
                    .or(session::getKeyspace);
        }

        /** Such a template has no session until a request chooses one, and no table of it can have been routed. */
        boolean choosesSession() {
            return template.getCqlOperations() instanceof CassandraAccessor accessor
                    && accessor.getSessionFactory() instanceof AbstractRoutingSessionFactory;
        }
    }

    private final ConfigurableListableBeanFactory beans;
    private final SessionTakeover takeover;

    /** What is left to check when the session connects, if Cassandra was down at start-up. */
    private volatile List<Use> postponed = List.of();

    UnroutedTablesCheck(ConfigurableListableBeanFactory beans, SessionTakeover takeover) {
        this.beans = beans;
        this.takeover = takeover;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Map<CassandraTemplate, List<Use>> byTemplate = new LinkedHashMap<>();
        List<Use> uses = uses();
        uses.forEach(use -> byTemplate
                .computeIfAbsent(use.template(), template -> new ArrayList<>())
                .add(use));
        try {
            byTemplate.forEach((template, itsUses) -> check(sessionOf(template), itsUses));
        } catch (NestedRuntimeException e) {
            // Boot connects its session on first use, so an application that routes nothing can start in an outage.
            if (!e.contains(AllNodesFailedException.class)
                    || beans.getBeanNamesForType(CqlSession.class, true, false).length != 1
                    || beans.containsSingleton(beans.getBeanNamesForType(CqlSession.class, true, false)[0])) {
                throw e;
            }
            postponed = uses;
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof CqlSession session
                && !postponed.isEmpty()
                && takeover.beanName().equals(Optional.of(name))) {
            try {
                check(session, postponed);
            } catch (RuntimeException e) {
                session.close();
                throw e;
            }
        }
        return bean;
    }

    private List<Use> uses() {
        List<Use> uses = new ArrayList<>();
        Set<Class<?>> withRepository = new HashSet<>();
        CassandraTemplate usual = beans.getBeanProvider(CassandraTemplate.class).getIfUnique();
        for (RepositoryDefinition repository : RepositoryDefinition.all(beans)) {
            withRepository.add(repository.entity());
            CassandraTemplate template = repository.isReactive() ? usual : repository.template(beans);
            if (template != null && repository.annotation().isEmpty()) {
                uses.add(new Use(
                        "the repository " + repository.name(),
                        template,
                        template.getConverter().getMappingContext().getRequiredPersistentEntity(repository.entity())));
            }
        }
        if (usual != null) {
            usual.getConverter().getMappingContext().getTableEntities().stream()
                    .filter(entity -> !withRepository.contains(entity.getType()))
                    .forEach(entity ->
                            uses.add(new Use("the entity " + entity.getType().getSimpleName(), usual, entity)));
        }
        // The legacy of a retired table may be gone, so it is not connected to for that table's sake.
        Set<String> withoutCql = routed().filter(config -> !TableOpener.hasCqlLegacy(config))
                .map(TableConfig::name)
                .collect(Collectors.toSet());
        uses.removeIf(use -> withoutCql.contains(use.table()) || use.choosesSession());
        return uses;
    }

    private static CqlSession sessionOf(CassandraTemplate template) {
        SessionCallback<@Nullable CqlSession> itself = session -> session;
        return requireNonNull(template.getCqlOperations().execute(itself));
    }

    private Stream<TableConfig> routed() {
        return beans.getBeanProvider(Dateline.class).stream()
                .flatMap(dateline -> dateline.tables().stream())
                .map(table -> TableConfig.of(table.spec()));
    }

    /** A use of a routed table through another session is for {@link Bypasses} to find. */
    private boolean isRouted(Use use, CqlIdentifier keyspace) {
        return routed().filter(config -> config.name().equals(use.table()))
                .anyMatch(config ->
                        TableName.of(config).keyspaceIn(takeover.unrouted()).equals(Optional.of(keyspace)));
    }

    private void check(CqlSession given, List<Use> uses) {
        CqlSession session = ApplicationSession.isReachedBy(given::isClosed) ? takeover.unrouted() : given;
        Map<CqlIdentifier, Map<String, Use>> byKeyspace = new LinkedHashMap<>();
        uses.forEach(use -> use.keyspace(session)
                .filter(keyspace -> !isRouted(use, keyspace))
                .ifPresent(keyspace -> byKeyspace
                        .computeIfAbsent(keyspace, absent -> new TreeMap<>())
                        .putIfAbsent(use.table(), use)));
        List<String> problems = new ArrayList<>();
        byKeyspace.forEach((keyspace, tables) -> {
            Map<String, String> moved = RecordedRoutes.needingRoutes(session, keyspace, tables.keySet());
            tables.forEach((table, use) -> {
                if (moved.containsKey(table)) {
                    problems.add("Table %s: %s, but %s is not routed."
                            .formatted(table, moved.get(table), use.description()));
                }
            });
        });
        if (!problems.isEmpty()) {
            throw new ConfigurationException(String.join(" ", problems)
                    + " Legacy alone could give stale rows and lose writes."
                    + " Route the table with @DateRouted or under dateline.tables, with the settings that it was moved with."
                    + " To stop routing it, first roll every row back to LEGACY from an instance that does route it, or finish"
                    + " the migration and hand the table back."
                    + " If the application has no use for the table, remove its repositories and entities.");
        }
    }
}
