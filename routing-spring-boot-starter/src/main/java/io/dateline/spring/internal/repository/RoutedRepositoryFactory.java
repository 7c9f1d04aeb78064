package io.dateline.spring.internal.repository;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.ConfigurationException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.query.CassandraQueryMethod;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;
import org.springframework.data.cassandra.repository.support.SimpleCassandraRepository;
import org.springframework.data.repository.core.NamedQueries;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.data.repository.core.support.RepositoryFragment;
import org.springframework.data.repository.query.QueryLookupStrategy;
import org.springframework.data.repository.query.ValueExpressionDelegate;

/** Builds the proxy of one routed repository. */
public final class RoutedRepositoryFactory extends CassandraRepositoryFactory {
    private final CassandraTemplate template;
    private final EntityTable table;
    private final ApplicationEventPublisher publisher;
    private final Map<Method, DeclaredMethod> declared = new ConcurrentHashMap<>();

    public RoutedRepositoryFactory(CassandraTemplate template, EntityTable table, ApplicationEventPublisher publisher) {
        super(template);
        this.template = template;
        this.publisher = publisher;
        this.table = table;
        addRepositoryProxyPostProcessor((proxy, information) ->
                proxy.addAdvice((MethodInterceptor) invocation -> passFutures(invocation, information)));
    }

    @Override
    public void setRepositoryBaseClass(@Nullable Class<?> base) {
        if (base != null && base != SimpleCassandraRepository.class) {
            throw new ConfigurationException(
                    table.mapping().table(),
                    ("its repository has the base class %s, which would use legacy alone. Move its methods to default "
                                    + "methods, or scan routed repositories without repositoryBaseClass.")
                            .formatted(base.getName()));
        }
    }

    /** Ahead-of-time processing adds a fragment that implements the declared methods on legacy. It is dropped. */
    @Override
    public <T> T getRepository(Class<T> repository, RepositoryFragments fragments) {
        RepositoryFragment<?>[] written = fragments.stream()
                .filter(fragment -> fragment.getImplementation()
                        .filter(implementation ->
                                implementation.getClass().getName().contains("__Aot"))
                        .isEmpty())
                .toArray(RepositoryFragment<?>[]::new);
        return super.getRepository(repository, RepositoryFragments.of(written));
    }

    @Override
    protected Class<?> getRepositoryBaseClass(RepositoryMetadata metadata) {
        return SimpleRoutedRepository.class;
    }

    @Override
    protected Object getTargetRepository(RepositoryInformation information) {
        return new SimpleRoutedRepository<>(table, DomainEvents.of(information, publisher));
    }

    @Override
    protected Optional<QueryLookupStrategy> getQueryLookupStrategy(
            QueryLookupStrategy.@Nullable Key key, ValueExpressionDelegate expressions) {
        return Optional.of((method, metadata, projections, namedQueries) -> {
            try {
                CassandraQueryMethod queryMethod = new CassandraQueryMethod(
                        method,
                        metadata,
                        projections,
                        table.mapping().converter().getMappingContext());
                DeclaredMethod resolved =
                        resolve(new Signature(queryMethod, method, metadata, template), namedQueries, expressions);
                declared.put(method, resolved);
                return resolved;
            } catch (RuntimeException e) {
                throw new ConfigurationException(
                        "%s.%s: %s"
                                .formatted(
                                        metadata.getRepositoryInterface().getSimpleName(),
                                        method.getName(),
                                        e.getMessage()),
                        e);
            }
        });
    }

    private DeclaredMethod resolve(
            Signature signature, NamedQueries namedQueries, ValueExpressionDelegate expressions) {
        CassandraQueryMethod method = signature.queryMethod();
        if (namedQueries.hasQuery(method.getNamedQueryName())) {
            return CqlMethods.bind(table, signature, namedQueries.getQuery(method.getNamedQueryName()), expressions);
        }
        return method.hasAnnotatedQuery()
                ? CqlMethods.bind(table, signature, method.getRequiredAnnotatedQuery(), expressions)
                : DerivedMethods.derive(table, signature);
    }

    /** Spring Data expects a method to block and wraps its result in a future, so real futures go around it. */
    private @Nullable Object passFutures(MethodInvocation invocation, RepositoryInformation information)
            throws Throwable {
        Method method = invocation.getMethod();
        if (!Signature.isAsync(method) || method.isDefault()) {
            return invocation.proceed();
        }
        DeclaredMethod query = declared.get(method);
        if (query == null && information.isCustomMethod(method)) {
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
