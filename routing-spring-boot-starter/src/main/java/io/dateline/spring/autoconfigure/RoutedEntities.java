package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.ConfigurationException;
import io.dateline.LegacySource;
import io.dateline.spring.DateRouted;
import io.dateline.spring.internal.mapping.EntityMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.data.cassandra.core.convert.CassandraConverter;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.SimpleUserTypeResolver;

/** Finds the table of each repository. */
record RoutedEntities(Settings settings, Sessions sessions, ConfigurableApplicationContext context) {

    List<RoutedEntity> annotated() {
        return RepositoryDefinition.all(context.getBeanFactory()).stream()
                .flatMap(repository -> repository.annotation().map(routed -> annotated(repository, routed)).stream())
                .toList();
    }

    /** The repositories of a table or a view that have no annotation, and are routed since their session is. */
    List<RoutedEntity> others(TableName table) {
        List<RoutedEntity> found = new ArrayList<>();
        for (RepositoryDefinition repository : RepositoryDefinition.all(context.getBeanFactory())) {
            if (repository.annotation().isPresent()) {
                continue;
            }
            Template template = templateOf(repository);
            CassandraPersistentEntity<?> entity = template.entity(repository.entity());
            if (entity.getTableName().asInternal().equals(table.name())
                    && table.equals(tableOf(template, entity, false))
                    && template.session() != null
                    && template.session().get().routed()
                    && template.converter() instanceof MappingCassandraConverter converter) {
                found.add(new RoutedEntity(
                        repository, null, table, new EntityMapping(converter, repository.entity()), null));
            }
        }
        return found;
    }

    /** False while a bean that a template needs is being made, such as the one that runs a keyspace populator. */
    boolean haveTemplates() {
        return RepositoryDefinition.all(context.getBeanFactory()).stream()
                .allMatch(repository -> Template.unlessInCreation(() -> Template.of(repository, context))
                        .isPresent());
    }

    private RoutedEntity annotated(RepositoryDefinition repository, DateRouted annotation) {
        Template template = templateOf(repository);
        if (!(template.converter() instanceof MappingCassandraConverter converter)) {
            throw new ConfigurationException(repository.name() + " needs a template with a MappingCassandraConverter.");
        }
        CassandraPersistentEntity<?> entity = template.entity(repository.entity());
        String name = entity.getTableName().asInternal();
        if (template.session() == null) {
            throw new ConfigurationException(
                    name,
                    "%s chooses its session for each call, but legacy is one session. Give it a template on that one."
                            .formatted(repository.name()));
        }
        LegacySource<Object> source = context.<LegacySource<Object>>getBeanProvider(
                        ResolvableType.forClassWithGenerics(LegacySource.class, repository.entity()))
                .getIfAvailable();
        boolean withoutCql = source != null || isRetired(name, template.keyspaceOf(entity));
        if (!withoutCql
                && !template.session().get().context().equals(sessions.legacy().getContext())) {
            throw new ConfigurationException(
                    name,
                    ("%s uses another session than the application's primary CqlSession, which is the legacy store. Give it a "
                                    + "template on that one. If its table is in another keyspace, name that in the entity's @Table.")
                            .formatted(repository.name()));
        }
        TableName table = tableOf(template, entity, withoutCql);
        EntityMapping mapping =
                new EntityMapping(withoutCql ? onTarget(converter, table) : converter, repository.entity());
        return new RoutedEntity(repository, annotation, table, mapping, source);
    }

    /** A template that is still being made is taken to be the usual one. That is checked when all tables are opened. */
    private Template templateOf(RepositoryDefinition repository) {
        return Template.unlessInCreation(() -> Template.of(repository, context))
                .orElseGet(() -> new Template(
                        context.getBeanProvider(CassandraConverter.class)
                                .getIfUnique(
                                        () -> Template.of(repository, context).converter()),
                        null,
                        () -> Template.Link.of(context.getBean(CqlSession.class))));
    }

    private TableName tableOf(Template template, CassandraPersistentEntity<?> entity, boolean withoutCql) {
        String keyspace =
                template.keyspaceOf(entity).map(CqlIdentifier::asInternal).orElse(null);
        return new TableName(
                sessions.unlessOwn(keyspace, withoutCql), entity.getTableName().asInternal());
    }

    private boolean isRetired(String table, Optional<CqlIdentifier> stated) {
        String keyspace = stated.map(CqlIdentifier::asInternal).orElse(null);
        return settings.tables().stream()
                .anyMatch(entry -> entry.settings().legacyRetired()
                        && entry.names(table)
                        && (entry.keyspace() == null
                                || Objects.equals(
                                        sessions.unlessOwn(entry.keyspace(), true),
                                        sessions.unlessOwn(keyspace, true))));
    }

    /** The application's converter looks up codecs and UDTs in legacy, which may be gone. */
    private MappingCassandraConverter onTarget(MappingCassandraConverter original, TableName table) {
        CqlSession session = sessions.target();
        CqlIdentifier keyspace = Optional.ofNullable(table.keyspace())
                .map(name ->
                        CqlIdentifier.fromInternal(settings.targetKeyspaces().getOrDefault(name, name)))
                .or(() -> Optional.ofNullable(settings.targetKeyspace()).map(CqlIdentifier::fromCql))
                .or(session::getKeyspace)
                .orElseThrow(() -> new ConfigurationException(
                        "With legacy retired or supplied as code, set dateline.target.keyspace-name."));
        MappingCassandraConverter converter = new MappingCassandraConverter(original.getMappingContext());
        converter.setCustomConversions(original.getCustomConversions());
        converter.setCodecRegistry(session.getContext().getCodecRegistry());
        converter.setUserTypeResolver(new SimpleUserTypeResolver(session, keyspace));
        converter.setApplicationContext(context);
        converter.setBeanClassLoader(requireNonNull(context.getClassLoader()));
        converter.afterPropertiesSet();
        return converter;
    }
}
