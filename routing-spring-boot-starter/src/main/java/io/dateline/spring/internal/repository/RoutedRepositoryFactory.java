package io.dateline.spring.internal.repository;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.ConfigurationException;
import io.dateline.spring.RoutedRepository;
import java.lang.reflect.Method;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;
import org.springframework.data.cassandra.repository.support.SimpleCassandraRepository;
import org.springframework.data.repository.core.NamedQueries;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.data.repository.core.support.RepositoryFragment;
import org.springframework.data.repository.query.RepositoryQuery;

/** Builds the proxy of one routed repository. It uses only what all supported versions of Spring Data have. */
public final class RoutedRepositoryFactory extends CassandraRepositoryFactory {
    private final EntityTable table;
    private final ApplicationEventPublisher publisher;
    private Map<Method, RepositoryQuery> queries = Map.of();
    private @Nullable NamedQueries named;
    private boolean hasOtherBase;

    public RoutedRepositoryFactory(CassandraTemplate template, EntityTable table, ApplicationEventPublisher publisher) {
        super(template);
        this.publisher = publisher;
        this.table = table;
        addRepositoryProxyPostProcessor((proxy, information) ->
                proxy.addAdvice((MethodInterceptor) invocation -> passFutures(invocation, information)));
    }

    @Override
    public void setRepositoryBaseClass(@Nullable Class<?> base) {
        hasOtherBase = base != null && base != SimpleCassandraRepository.class;
        super.setRepositoryBaseClass(hasOtherBase ? base : null);
    }

    @Override
    public void setNamedQueries(@Nullable NamedQueries named) {
        this.named = named;
        super.setNamedQueries(named);
    }

    /** Ahead-of-time processing adds a fragment that would take the place of Dateline's queries. It is dropped. */
    @Override
    public <T> T getRepository(Class<T> type, RepositoryFragments fragments) {
        if (!isOwn(type)) {
            RepositoryStatements.requireNoVersions(type, table.mapping(), "has a base class of its own");
            return super.getRepository(type, fragments);
        }
        RepositoryFragment<?>[] written = fragments.stream()
                .filter(fragment -> fragment.getImplementation()
                        .filter(implementation ->
                                implementation.getClass().getName().contains("__Aot"))
                        .isEmpty())
                .toArray(RepositoryFragment<?>[]::new);
        T repository = super.getRepository(type, RepositoryFragments.of(written));
        queries = queriesOf((Advised) repository);
        RoutedQueries.replace(queries, table, getRepositoryMetadata(type), named);
        return repository;
    }

    @Override
    protected Class<?> getRepositoryBaseClass(RepositoryMetadata metadata) {
        return isOwn(metadata.getRepositoryInterface())
                ? SimpleRoutedRepository.class
                : SimpleCassandraRepository.class;
    }

    @Override
    protected Object getTargetRepository(RepositoryInformation information) {
        return isOwn(information.getRepositoryInterface())
                ? new SimpleRoutedRepository<>(table, DomainEvents.of(information, publisher))
                : super.getTargetRepository(information);
    }

    /** A table of counters never leaves legacy, so only query objects are a reason to serve it. */
    private boolean isOwn(Class<?> repository) {
        return !hasOtherBase && (!table.hasCounters() || RoutedRepository.class.isAssignableFrom(repository));
    }

    /**
     * The queries that a proxy runs, which Spring Data has made and checked. The method that a factory could override to
     * make its own has another signature in Spring Data 3.3, and one class cannot declare both.
     */
    @SuppressWarnings("unchecked")
    private static Map<Method, RepositoryQuery> queriesOf(Advised proxy) {
        for (Advisor advisor : proxy.getAdvisors()) {
            Object advice = advisor.getAdvice();
            if (advice.getClass().getSimpleName().equals("QueryExecutorMethodInterceptor")
                    && new DirectFieldAccessor(advice).getPropertyValue("queries") instanceof Map<?, ?> found) {
                return (Map<Method, RepositoryQuery>) found;
            }
        }
        throw new ConfigurationException(
                "Dateline cannot serve repositories with this version of Spring Data. Use Spring Boot 3.3 to 4.2.");
    }

    /** Spring Data expects a method to block and wraps its result in a future, so real futures go around it. */
    private @Nullable Object passFutures(MethodInvocation invocation, RepositoryInformation information)
            throws Throwable {
        Method method = invocation.getMethod();
        if (!Signature.isAsync(method) || method.isDefault()) {
            return invocation.proceed();
        }
        RepositoryQuery query = queries.get(method);
        if (query == null
                ? information.isCustomMethod(method) || hasOtherBase || information.isQueryMethod(method)
                : !(query instanceof RoutedQuery)) {
            return invocation.proceed();
        }
        try {
            if (query != null) {
                return query.execute(invocation.getArguments());
            }
            Method target = information.getTargetClassMethod(method);
            return Signature.isAsync(target)
                    ? AopUtils.invokeJoinpointUsingReflection(invocation.getThis(), target, invocation.getArguments())
                    : invocation.proceed();
        } catch (RuntimeException e) {
            return failedFuture(Failures.translate(e));
        }
    }
}
