package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactoryBean;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;

/** Stands in for Spring Data's factory bean. It is public for the code that ahead-of-time processing generates. */
public class RoutedRepositoryFactoryBean<T extends Repository<S, ID>, S, ID>
        extends CassandraRepositoryFactoryBean<T, S, ID> {
    private final Class<?> repository;
    private @Nullable RoutedTables tables;

    public RoutedRepositoryFactoryBean(Class<? extends T> repository) {
        super(repository);
        this.repository = repository;
    }

    public void setTables(RoutedTables tables) {
        this.tables = tables;
    }

    @Override
    protected RepositoryFactorySupport createRepositoryFactory() {
        return requireNonNull(tables).factoryFor(repository);
    }
}
