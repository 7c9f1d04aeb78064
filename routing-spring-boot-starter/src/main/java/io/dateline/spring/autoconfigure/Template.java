package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import io.dateline.spring.internal.SpringInternals;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanReference;
import org.springframework.data.cassandra.ReactiveSession;
import org.springframework.data.cassandra.SessionFactory;
import org.springframework.data.cassandra.core.AsyncCassandraTemplate;
import org.springframework.data.cassandra.core.CassandraOperations;
import org.springframework.data.cassandra.core.ReactiveCassandraOperations;
import org.springframework.data.cassandra.core.convert.CassandraConverter;
import org.springframework.data.cassandra.core.convert.MappingCassandraConverter;
import org.springframework.data.cassandra.core.cql.AsyncCqlOperations;
import org.springframework.data.cassandra.core.cql.CassandraAccessor;
import org.springframework.data.cassandra.core.cql.CqlOperations;
import org.springframework.data.cassandra.core.cql.ReactiveCqlOperations;
import org.springframework.data.cassandra.core.cql.ReactiveCqlTemplate;
import org.springframework.data.cassandra.core.cql.SessionCallback;
import org.springframework.data.cassandra.core.cql.session.DefaultReactiveSessionFactory;
import org.springframework.data.cassandra.core.cql.session.lookup.AbstractRoutingSessionFactory;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;

/**
 * What a blocking, asynchronous or reactive template reads and writes through.
 *
 * @param keyspace the one that it gives its statements; null for its session's
 * @param session connects, if the session is lazy; null if the template chooses one for each call, or does not show it
 */
record Template(
        CassandraConverter converter,
        @Nullable CqlIdentifier keyspace,
        @Nullable Supplier<Link> session) {
    static final List<Class<?>> TYPES = List.of(
            CassandraOperations.class,
            AsyncCassandraTemplate.class,
            ReactiveCassandraOperations.class,
            CqlOperations.class,
            AsyncCqlOperations.class,
            ReactiveCqlOperations.class);

    /** That of a template which takes CQL alone, and so knows no entity. */
    private static final CassandraConverter NO_ENTITIES = new MappingCassandraConverter();

    /** What a blocking and a reactive session have in common. */
    record Link(DriverContext context, Metadata metadata, Optional<CqlIdentifier> keyspace, boolean routed) {
        static Link of(CqlSession session) {
            return new Link(
                    session.getContext(),
                    session.getMetadata(),
                    session.getKeyspace(),
                    ApplicationSession.isReachedBy(session::isClosed));
        }

        boolean isInClusterOf(CqlSession session) {
            return !Collections.disjoint(
                    metadata.getNodes().keySet(),
                    session.getMetadata().getNodes().keySet());
        }
    }

    static Template of(RepositoryDefinition repository, BeanFactory beans) {
        if (!repository.isReactive()) {
            return of(repository.template(beans));
        }
        return of(
                repository.bean().getPropertyValues().get("reactiveCassandraOperations") instanceof BeanReference named
                        ? beans.getBean(named.getBeanName())
                        : beans.getBean(ReactiveCassandraOperations.class));
    }

    /** Takes a bean of one of the {@link #TYPES}. */
    static Template of(Object bean) {
        if (bean instanceof CassandraOperations template) {
            SessionCallback<Link> link = Link::of;
            return template.getCqlOperations() instanceof CassandraAccessor accessor
                    ? of(template.getConverter(), accessor)
                    : new Template(
                            template.getConverter(),
                            null,
                            () -> requireNonNull(template.getCqlOperations().execute(link)));
        } else if (bean instanceof AsyncCassandraTemplate template) {
            return template.getAsyncCqlOperations() instanceof CassandraAccessor accessor
                    ? of(template.getConverter(), accessor)
                    : new Template(template.getConverter(), null, null);
        } else if (bean instanceof CassandraAccessor accessor) {
            return of(NO_ENTITIES, accessor);
        } else if (bean instanceof CqlOperations || bean instanceof AsyncCqlOperations) {
            return new Template(NO_ENTITIES, null, null);
        }
        return Reactive.of(bean);
    }

    /** Empty if the bean cannot be had yet, because it needs one that is being made. */
    static <T> Optional<T> unlessInCreation(Supplier<T> bean) {
        try {
            return Optional.of(bean.get());
        } catch (BeanCreationException e) {
            if (e.contains(BeanCurrentlyInCreationException.class)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    CassandraPersistentEntity<?> entity(Class<?> type) {
        return converter.getMappingContext().getRequiredPersistentEntity(type);
    }

    /** The keyspace that the entity or the template names; empty for the session's. */
    Optional<CqlIdentifier> keyspaceOf(CassandraPersistentEntity<?> entity) {
        return SpringInternals.keyspace(entity).or(() -> Optional.ofNullable(keyspace));
    }

    private static Template of(CassandraConverter converter, CassandraAccessor accessor) {
        SessionFactory factory = accessor.getSessionFactory();
        return new Template(
                converter,
                accessor.getKeyspace(),
                factory == null || factory instanceof AbstractRoutingSessionFactory
                        ? null
                        : () -> Link.of(factory.getSession()));
    }

    /** A class apart, since it needs Reactor to load. */
    private static final class Reactive {
        static Template of(Object bean) {
            return bean instanceof ReactiveCassandraOperations template
                    ? of(template.getConverter(), template.getReactiveCqlOperations())
                    : of(NO_ENTITIES, bean);
        }

        private static Template of(CassandraConverter converter, Object operations) {
            if (operations instanceof ReactiveCqlTemplate cql) {
                return new Template(
                        converter,
                        cql.getKeyspace(),
                        cql.getSessionFactory() instanceof DefaultReactiveSessionFactory factory
                                ? () -> link(requireNonNull(factory.getSession().block()))
                                : null);
            }
            return new Template(converter, null, null);
        }

        private static Link link(ReactiveSession session) {
            return new Link(
                    session.getContext(),
                    session.getMetadata(),
                    session.getKeyspace(),
                    ApplicationSession.isReachedBy(session::isClosed));
        }
    }
}
