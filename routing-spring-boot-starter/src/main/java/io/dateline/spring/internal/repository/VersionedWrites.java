package io.dateline.spring.internal.repository;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.InsertOptions;
import org.springframework.data.cassandra.core.UpdateOptions;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentEntity;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.support.MappingCassandraEntityInformation;
import org.springframework.data.cassandra.repository.support.SimpleCassandraRepository;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Leaves entities that have a {@code @Version} to Spring Data, whose conditional writes the session routes. */
final class VersionedWrites<T, ID> {
    private final CassandraTemplate template;
    private final CassandraPersistentEntity<T> entity;
    private final CassandraRepository<T, ID> springs;

    VersionedWrites(CassandraTemplate template, Class<T> type) {
        this.template = template;
        entity = describe(type);
        springs = new SimpleCassandraRepository<>(
                new MappingCassandraEntityInformation<>(entity, template.getConverter()), template);
    }

    /** Spring Data's own repository of the entity. */
    CassandraRepository<T, ID> springs() {
        return springs;
    }

    boolean isVersioned() {
        return entity.hasVersionProperty();
    }

    /** A subclass may add the version. */
    boolean appliesTo(List<? extends T> entities) {
        for (T each : entities) {
            Assert.notNull(each, "Entity must not be null");
            if (each.getClass() == entity.getType()
                    ? isVersioned()
                    : describe(ClassUtils.getUserClass(each)).hasVersionProperty()) {
                return true;
            }
        }
        return false;
    }

    <S extends T> List<S> save(List<S> entities, @Nullable Duration ttl) {
        return ttl == null
                ? springs.saveAll(entities)
                : entities.stream().map(each -> save(each, ttl)).toList();
    }

    private <S extends T> S save(S given, Duration ttl) {
        CassandraPersistentEntity<?> type = describe(ClassUtils.getUserClass(given));
        return type.hasVersionProperty() && !type.isNew(given)
                ? template.update(given, UpdateOptions.builder().ttl(ttl).build())
                        .getEntity()
                : template.insert(
                                given,
                                InsertOptions.builder()
                                        .withInsertNulls()
                                        .ttl(ttl)
                                        .build())
                        .getEntity();
    }

    @SuppressWarnings("unchecked")
    private <E> CassandraPersistentEntity<E> describe(Class<E> type) {
        return (CassandraPersistentEntity<E>)
                template.getConverter().getMappingContext().getRequiredPersistentEntity(type);
    }
}
