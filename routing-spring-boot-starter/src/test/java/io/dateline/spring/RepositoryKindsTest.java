package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.FilterType;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.cassandra.core.CassandraOperations;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;
import org.springframework.data.cassandra.repository.query.CassandraEntityInformation;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactoryBean;
import org.springframework.data.cassandra.repository.support.SimpleCassandraRepository;
import org.springframework.data.repository.Repository;

/** Repositories that Spring Data makes in some other way, and those that it would have to serve but cannot. */
class RepositoryKindsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    public record Address(String city) {}

    public record Named(String name, Address address) {}

    @Table("shop")
    public record Shop(@Id String id, String address) {}

    @Table("shop")
    public record Located(
            @Id String id, String name, @CompressedJson Address address) {}

    @Table("shop")
    public record Versioned(
            @Id String id,
            @CompressedJson Address address,
            @Version Long version) {}

    @DateRouted
    interface Rebased extends CassandraRepository<Shop, String> {
        Shop saveTwice(Shop shop);
    }

    @DateRouted
    interface FromOwnFactory extends CassandraRepository<Shop, String> {}

    @DateRouted
    interface FromOwnFactoryWithDocuments extends CassandraRepository<Located, String> {}

    @Lazy
    @DateRouted
    interface WithDocuments extends CassandraRepository<Located, String> {
        List<Named> findByName(String name);

        List<Located> findAllByName(String name);

        @Query("INSERT INTO shop (id, address) VALUES (?0, ?1)")
        void add(String id, Address address);

        @Query("SELECT writetime(name) FROM shop WHERE id = ?0")
        long written(String id);
    }

    @DateRouted
    interface WithVersionAndDocuments extends CassandraRepository<Versioned, String> {}

    public static class OwnBase<T, I> extends SimpleCassandraRepository<T, I> {
        public OwnBase(CassandraEntityInformation<T, I> entity, CassandraOperations operations) {
            super(entity, operations);
        }

        public T saveTwice(T entity) {
            return save(save(entity));
        }
    }

    static class OwnFactoryBean<T extends Repository<S, I>, S, I> extends CassandraRepositoryFactoryBean<T, S, I> {
        OwnFactoryBean(Class<? extends T> repository) {
            super(repository);
        }
    }

    @EnableCassandraRepositories(
            considerNestedRepositories = true,
            repositoryBaseClass = OwnBase.class,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Rebased.class))
    static class ScanningWithBase {}

    @EnableCassandraRepositories(
            considerNestedRepositories = true,
            repositoryFactoryBeanClass = OwnFactoryBean.class,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = FromOwnFactory.class))
    static class ScanningWithFactory {}

    @EnableCassandraRepositories(
            considerNestedRepositories = true,
            repositoryFactoryBeanClass = OwnFactoryBean.class,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = FromOwnFactoryWithDocuments.class))
    static class ScanningDocuments {}

    @BeforeAll
    static void createTable() {
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE shop (id text PRIMARY KEY, name text, address text, version bigint)");
    }

    private static TestApplication application(Class<?>... repositories) {
        return new TestApplication(repositories).legacy(cassandra.legacy());
    }

    @Test
    void aBaseClassAndAFactoryBeanOfTheApplicationsOwnAreRouted() {
        try (TestKeyspace legacy = SharedNodes.legacy().newKeyspace()) {
            legacy.session().execute("CREATE TABLE shop (id text PRIMARY KEY, address text)");
            try (var context = new TestApplication()
                    .legacy(legacy)
                    .target(cassandra.target())
                    .with(ScanningWithBase.class)
                    .with(ScanningWithFactory.class)
                    .with("dateline.tables.shop.route.phase=DUAL_WRITE")
                    .start()) {
                context.getBean(Rebased.class).saveTwice(new Shop("a", "Oslo"));
                context.getBean(FromOwnFactory.class).save(new Shop("b", "Lima"));
            }
            for (TestKeyspace store : List.of(legacy, cassandra.target())) {
                assertThat(store.session().execute("SELECT address FROM shop").map(row -> row.getString(0)))
                        .containsExactlyInAnyOrder("Oslo", "Lima");
            }
        }
    }

    @Test
    void allTheMethodsThatWouldMisreadADocumentAreRefusedAtOnceEvenIfLazy() {
        assertThat(application(WithDocuments.class).refusal())
                .contains("WithDocuments.findByName: It does not fix [id]", "WithDocuments.add: It is an INSERT")
                .doesNotContain("written", "findAllByName");
    }

    @Test
    void soAreWholeRepositories() {
        assertThat(application(WithVersionAndDocuments.class).refusal())
                .contains("Versioned has a @Version", "[address]", "versioned = false");
        assertThat(application().with(ScanningDocuments.class).refusal())
                .contains("FromOwnFactoryWithDocuments is left to Spring Data");
    }
}
