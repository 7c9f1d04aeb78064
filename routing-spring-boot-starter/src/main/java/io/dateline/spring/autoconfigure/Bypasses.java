package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.NestedRuntimeException;
import org.springframework.data.cassandra.config.CqlSessionFactoryBean;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;

/** Finds what reaches legacy's tables around the routed session. Each holds its table's moves until it is acknowledged. */
record Bypasses(ConfigurableListableBeanFactory beans, Sessions sessions) {
    private static final Logger LOG = LoggerFactory.getLogger(Bypasses.class);

    /** The names of the repositories, templates and scripts that would use legacy alone for a table. */
    Set<String> of(TableName table) {
        Set<String> names = new TreeSet<>();
        for (RepositoryDefinition repository : RepositoryDefinition.all(beans)) {
            Template.unlessInCreation(() -> Template.of(repository, beans))
                    .filter(template -> isBypass(template, template.entity(repository.entity()), table))
                    .ifPresent(template -> names.add(repository.name()));
        }
        for (Class<?> type : Template.TYPES) {
            for (String name : beans.getBeanNamesForType(type, false, false)) {
                Template.unlessInCreation(() -> Template.of(beans.getBean(name)))
                        .filter(template -> template.converter().getMappingContext().getTableEntities().stream()
                                        .anyMatch(entity -> isBypass(template, entity, table))
                                || isInKeyspaceOf(template, table))
                        .ifPresent(template -> names.add(name));
            }
        }
        if (scripts()
                .anyMatch(cql ->
                        EarlyStatements.tablesOf(cql, null, sessions.legacy()).anyMatch(table::equals))) {
            names.add("session-scripts");
        }
        return names;
    }

    /** Nothing tells which tables a bare session is used for, so one that could reach a routed table is only pointed out. */
    void warnOfOtherSessions(Collection<TableName> routed) {
        for (String name : beans.getBeanNamesForType(CqlSession.class, false, false)) {
            if (routed.isEmpty() || !beans.containsSingleton(name) || name.startsWith("dateline")) {
                continue;
            }
            Template.Link link = Template.Link.of(beans.getBean(name, CqlSession.class));
            List<TableName> reached = routed.stream()
                    .filter(table ->
                            isUnrouted(link, link.keyspace().or(() -> table.keyspaceIn(sessions.legacy())), table))
                    .toList();
            if (!reached.isEmpty()) {
                LOG.warn(
                        "The session '{}' is not routed, and can reach {}. Its statements on those tables would reach legacy alone. Send them through the primary CqlSession.",
                        name,
                        reached);
            }
        }
    }

    private boolean isBypass(Template template, CassandraPersistentEntity<?> entity, TableName table) {
        if (!entity.getTableName().asInternal().equals(table.name())) {
            return false;
        }
        Optional<CqlIdentifier> stated = template.keyspaceOf(entity);
        if (template.session() == null) {
            return stated.isEmpty() || stated.equals(table.keyspaceIn(sessions.legacy()));
        }
        Template.Link link = template.session().get();
        return isUnrouted(link, stated.or(link::keyspace), table);
    }

    /** A template can be given any CQL, and a converter learns of an entity when it first meets it. */
    private boolean isInKeyspaceOf(Template template, TableName table) {
        if (template.session() == null) {
            return false;
        }
        try {
            Template.Link link = template.session().get();
            return isUnrouted(link, Optional.ofNullable(template.keyspace()).or(link::keyspace), table);
        } catch (NestedRuntimeException | DriverException e) {
            // A lazy session to another cluster must not stop start-up by being down.
            LOG.debug("The session of a template could not be looked at", e);
            return false;
        }
    }

    private boolean isUnrouted(Template.Link link, Optional<CqlIdentifier> keyspace, TableName table) {
        return !link.routed()
                && keyspace.equals(table.keyspaceIn(sessions.legacy()))
                && link.isInClusterOf(sessions.legacy());
    }

    /** Spring Data's factory runs these on its session before that is a bean, and after Dateline has closed. */
    @SuppressWarnings("deprecation")
    private Stream<String> scripts() {
        return sessions.takeover().beanName().stream()
                .filter(beans::isFactoryBean)
                .map(name -> beans.getBean(BeanFactory.FACTORY_BEAN_PREFIX + name))
                .flatMap(bean -> bean instanceof CqlSessionFactoryBean factory
                        ? Stream.concat(factory.getStartupScripts().stream(), factory.getShutdownScripts().stream())
                        : Stream.empty());
    }
}
