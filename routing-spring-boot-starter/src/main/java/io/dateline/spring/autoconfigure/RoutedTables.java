package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.LegacySource;
import io.dateline.RoutedTable;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.rollup.Rollup;
import io.dateline.spring.DateRouted;
import io.dateline.spring.DatelineCustomizer;
import io.dateline.spring.internal.mapping.Attribute;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.EntitySchema;
import io.dateline.spring.internal.repository.EntityTable;
import io.dateline.spring.internal.repository.RoutedRepositoryFactory;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.cql.CassandraAccessor;
import org.springframework.data.cassandra.core.cql.SessionCallback;
import org.springframework.data.cassandra.core.cql.session.lookup.AbstractRoutingSessionFactory;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.core.mapping.SimpleUserTypeResolver;

/**
 * Opens each routed table once, for all its repositories. It does so at start-up even where beans are lazy, so that a
 * wrong setting never waits for a request.
 */
public final class RoutedTables implements SmartInitializingSingleton {

    /** A routed repository with its entity. */
    private record Member(
            RepositoryDefinition definition, DateRouted annotation, CassandraTemplate template, EntityMapping mapping) {

        /** What all the repositories of a table must agree on. */
        String shape() {
            return "time %s, account %s, split %s, %d bucket(s), compressed %s"
                    .formatted(
                            time().orElse("none"),
                            account().orElse("none"),
                            annotation.split(),
                            annotation.buckets(),
                            compressed());
        }

        Optional<String> time() {
            return column("time", annotation.time());
        }

        Optional<String> account() {
            return column("account", annotation.account());
        }

        List<String> compressed() {
            return mapping.attributes().stream()
                    .filter(Attribute::isCompressed)
                    .map(Attribute::column)
                    .sorted()
                    .toList();
        }

        private Optional<String> column(String element, String property) {
            try {
                return property.isBlank()
                        ? Optional.empty()
                        : Optional.of(mapping.attribute(property).column());
            } catch (InvalidRequestException e) {
                throw new ConfigurationException(
                        "@DateRouted(%s) on %s: %s".formatted(element, definition.name(), e.getMessage()), e);
            }
        }
    }

    private final Dateline dateline;
    private final Settings settings;
    private final Sessions sessions;
    private final ConfigurableApplicationContext context;
    private final List<DatelineCustomizer> customizers;
    private final Map<Class<?>, Supplier<RoutedRepositoryFactory>> factories = new HashMap<>();
    private final RollupTables rollups;

    RoutedTables(
            Dateline dateline,
            Settings settings,
            Sessions sessions,
            ConfigurableApplicationContext context,
            List<DatelineCustomizer> customizers) {
        this.dateline = dateline;
        this.settings = settings;
        this.sessions = sessions;
        this.context = context;
        this.customizers = customizers;

        List<RepositoryDefinition> repositories = RepositoryDefinition.all(context.getBeanFactory());
        Map<String, List<Member>> tables = new TreeMap<>();
        for (RepositoryDefinition repository : repositories) {
            repository
                    .annotation()
                    .map(annotation -> member(repository, annotation))
                    .ifPresent(member -> tables.computeIfAbsent(member.mapping().table(), name -> new ArrayList<>())
                            .add(member));
        }
        Set<String> routed = new TreeSet<>(tables.keySet());
        routed.addAll(settings.rollups());
        settings.refuseOtherTables(routed);
        tables.forEach((table, members) -> refuseUnrouted(table, members.get(0), repositories));
        // Opening a table can move its routes, so all descriptions are checked before any is opened.
        List<TableSpec> specs = tables.entrySet().stream()
                .map(table -> spec(table.getKey(), table.getValue()))
                .toList();
        rollups = new RollupTables(settings, sessions, customizers);
        specs.forEach(spec -> open(spec, requireNonNull(tables.get(spec.name()))));
        rollups.open(dateline);
    }

    /** Builds lazy repositories too, which checks their methods. Boot never makes a bean with this method lazy. */
    @Override
    public void afterSingletonsInstantiated() {
        RepositoryDefinition.all(context.getBeanFactory()).stream()
                .filter(repository -> repository.annotation().isPresent())
                .forEach(repository -> context.getBean(repository.beanName()));
    }

    RoutedRepositoryFactory factoryFor(Class<?> repository) {
        return requireNonNull(factories.get(repository), repository.getName()).get();
    }

    /** The factory method of the beans that {@link RollupBeans} declares. */
    public Rollup rollup(String table) {
        return rollups.start(table, context.getBeanProvider(Clock.class).getIfUnique(Clock::systemUTC));
    }

    private Member member(RepositoryDefinition repository, DateRouted annotation) {
        CassandraTemplate template = repository.template(context);
        if (!(template.getConverter() instanceof MappingCassandraConverter converter)) {
            throw new ConfigurationException(repository.name() + " needs a template with a MappingCassandraConverter.");
        }
        CassandraPersistentEntity<?> entity =
                converter.getMappingContext().getRequiredPersistentEntity(repository.entity());
        String table = entity.getTableName().asInternal();
        if (entity.hasVersionProperty()) {
            throw new ConfigurationException(
                    table,
                    ("%s has a @Version, whose lightweight transactions two stores could decide differently. "
                                    + "Remove it, or leave %s unrouted.")
                            .formatted(entity.getType().getSimpleName(), repository.name()));
        }
        if (template.getCqlOperations() instanceof CassandraAccessor accessor
                && accessor.getSessionFactory() instanceof AbstractRoutingSessionFactory) {
            throw new ConfigurationException(
                    table,
                    "%s chooses its session for each call, but legacy is one session. Give it a template on that one."
                            .formatted(repository.name()));
        }
        boolean withoutCql = hasNoCqlLegacy(table, repository.entity());
        if (!withoutCql && !(usesLegacySession(template) && isInLegacyKeyspace(entity))) {
            throw new ConfigurationException(
                    table,
                    ("%s uses another session or keyspace than the application's primary CqlSession, which is "
                                    + "the legacy store. Make its session the primary one, with the table's keyspace.")
                            .formatted(repository.name()));
        }
        EntityMapping mapping = new EntityMapping(withoutCql ? onTarget(converter) : converter, repository.entity());
        return new Member(repository, annotation, template, mapping);
    }

    private boolean hasNoCqlLegacy(String table, Class<?> entity) {
        return settings.table(table).legacyRetired() || suppliedLegacy(entity).isPresent();
    }

    private Optional<LegacySource<Object>> suppliedLegacy(Class<?> entity) {
        ResolvableType type = ResolvableType.forClassWithGenerics(LegacySource.class, entity);
        return Optional.ofNullable(
                context.<LegacySource<Object>>getBeanProvider(type).getIfAvailable());
    }

    /** The application's converter looks up codecs and UDTs in legacy, which may be gone. */
    private MappingCassandraConverter onTarget(MappingCassandraConverter original) {
        CqlSession session = sessions.target();
        String keyspace = settings.targetKeyspace();
        if (keyspace == null && session.getKeyspace().isEmpty()) {
            throw new ConfigurationException(
                    "With legacy retired or supplied as code, set dateline.target.keyspace-name.");
        }
        MappingCassandraConverter converter = new MappingCassandraConverter(original.getMappingContext());
        converter.setCustomConversions(original.getCustomConversions());
        converter.setCodecRegistry(session.getContext().getCodecRegistry());
        converter.setUserTypeResolver(
                keyspace == null
                        ? new SimpleUserTypeResolver(session)
                        : new SimpleUserTypeResolver(session, CqlIdentifier.fromCql(keyspace)));
        converter.setApplicationContext(context);
        converter.setBeanClassLoader(requireNonNull(context.getClassLoader()));
        converter.afterPropertiesSet();
        return converter;
    }

    private void refuseUnrouted(String table, Member routed, List<RepositoryDefinition> repositories) {
        boolean withoutCql = hasNoCqlLegacy(table, routed.definition().entity());
        for (RepositoryDefinition repository : repositories) {
            if (repository.annotation().isPresent()) {
                continue;
            }
            CassandraTemplate template = repository.isReactive() ? routed.template() : repository.template(context);
            CassandraPersistentEntity<?> entity =
                    template.getConverter().getMappingContext().getRequiredPersistentEntity(repository.entity());
            if (entity.getTableName().asInternal().equals(table)
                    && (withoutCql
                            ? template == routed.template()
                            : usesLegacySession(template) && isInLegacyKeyspace(entity))) {
                throw new ConfigurationException(
                        table,
                        "%s routes it, but %s would still use legacy alone. %s"
                                .formatted(
                                        routed.definition().name(),
                                        repository.name(),
                                        repository.isReactive()
                                                ? "Reactive repositories cannot be routed, so remove it."
                                                : "Give it the same @DateRouted."));
            }
        }
    }

    private TableSpec spec(String table, List<Member> members) {
        Member first = members.get(0);
        TableSpec.Builder spec = settings.spec(table, first.annotation());
        first.time().ifPresent(spec::time);
        first.account().ifPresent(spec::account);
        first.compressed().forEach(spec::compressed);
        members.stream()
                .flatMap(member -> EntitySchema.derive(member.mapping()).stream())
                .max(Comparator.comparingInt(schema -> schema.columns().size()))
                .ifPresent(spec::schema);
        for (Member member : members) {
            if (!member.shape().equals(first.shape())) {
                throw new ConfigurationException(
                        table,
                        "its repositories must agree, but %s has %s, and %s has %s."
                                .formatted(
                                        first.definition().name(),
                                        first.shape(),
                                        member.definition().name(),
                                        member.shape()));
            }
            suppliedLegacy(member.definition().entity())
                    .ifPresent(source -> spec.legacy(source, member.mapping()::columns));
            member.definition().fragments(context.getBeanFactory()).forEach(spec::bypassedBy);
        }
        customizers.forEach(customizer -> customizer.customizeTable(table, spec));
        return spec.build();
    }

    private void open(TableSpec spec, List<Member> members) {
        RoutedTable rows = dateline.open(spec);
        TableConfig config = TableConfig.of(spec);
        String keyspace = config.legacyRetired() || config.supplied() != null
                ? null
                : sessions.legacy().getKeyspace().map(CqlIdentifier::asInternal).orElse(null);
        for (Member member : members) {
            EntityTable table = new EntityTable(rows, keyspace, member.mapping(), member.template(), context);
            factories.put(
                    member.definition().type(), () -> new RoutedRepositoryFactory(member.template(), table, context));
        }
    }

    /** Compares contexts, since Boot hands its template a lazy proxy of the session. */
    @SuppressWarnings("ReferenceEquality")
    private boolean usesLegacySession(CassandraTemplate template) {
        CqlIdentifier keyspace =
                template.getCqlOperations() instanceof CassandraAccessor accessor ? accessor.getKeyspace() : null;
        if (keyspace != null && !sessions.legacy().getKeyspace().equals(Optional.of(keyspace))) {
            return false;
        }
        SessionCallback<Boolean> isLegacy =
                session -> session.getContext() == sessions.legacy().getContext();
        return Boolean.TRUE.equals(template.getCqlOperations().execute(isLegacy));
    }

    private boolean isInLegacyKeyspace(CassandraPersistentEntity<?> entity) {
        return !entity.hasKeyspace()
                || sessions.legacy().getKeyspace().equals(Optional.of(entity.getRequiredKeyspace()));
    }
}
