package io.dateline.spring.internal.repository;

import io.dateline.InvalidRequestException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.repository.AllowFiltering;
import org.springframework.data.cassandra.repository.query.CassandraQueryMethod;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Sort;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.Parameter;
import org.springframework.data.repository.query.Parameters;
import org.springframework.util.ObjectUtils;

/** What a declared method takes and returns, apart from what its name or query says. */
final class Signature {
    private final CassandraQueryMethod queryMethod;
    private final Method method;
    private final CassandraTemplate template;
    /** Not CassandraParameters, whose element type is not public in Spring Boot 3.5. */
    private final Parameters<?, ?> parameters;

    private final List<Parameter> bindable = new ArrayList<>();
    private final int optionsIndex;
    private final boolean async;
    private final ResolvableType result;
    private final Class<?> element;
    private final CallOptions noOptions;

    Signature(
            CassandraQueryMethod queryMethod, Method method, RepositoryMetadata metadata, CassandraTemplate template) {
        this.template = template;
        this.queryMethod = queryMethod;
        this.method = method;
        parameters = queryMethod.getParameters();
        for (Parameter parameter : parameters.getBindableParameters()) {
            bindable.add(parameter);
        }
        Class<?>[] types = method.getParameterTypes();
        optionsIndex = IntStream.range(0, types.length)
                .filter(i -> QueryOptions.class.isAssignableFrom(types[i]))
                .findFirst()
                .orElse(-1);
        async = isAsync(method);
        ResolvableType returned = ResolvableType.forMethodReturnType(method, metadata.getRepositoryInterface());
        result = async ? returned.getGeneric(0) : returned;
        element = metadata.getReturnedDomainClass(method);
        noOptions = CallOptions.of(
                queryMethod.hasConsistencyLevel() ? queryMethod.getRequiredAnnotatedConsistencyLevel() : null);
    }

    static boolean isAsync(Method method) {
        Class<?> type = method.getReturnType();
        return type == CompletableFuture.class || type == CompletionStage.class || type == Future.class;
    }

    CassandraQueryMethod queryMethod() {
        return queryMethod;
    }

    boolean isAsync() {
        return async;
    }

    boolean isVoid() {
        return result() == void.class || result() == Void.class;
    }

    /** The declared result, inside the future if there is one. */
    Class<?> result() {
        return result.toClass();
    }

    /** The type of each row's result, as far as the declaration tells. */
    Class<?> element() {
        return element;
    }

    Class<?> element(Object[] arguments) {
        return isDynamic() ? (Class<?>) arguments[parameters.getDynamicProjectionIndex()] : element;
    }

    boolean isDynamic() {
        return parameters.hasDynamicProjection();
    }

    boolean allowsFiltering() {
        return allowsFiltering(method);
    }

    /** Null if the method has no {@code @Query} with a text. */
    static @Nullable String annotatedQuery(Method method) {
        var query = annotation(method);
        return query == null || query.value().isBlank() ? null : query.value();
    }

    static boolean allowsFiltering(Method method) {
        var query = annotation(method);
        return AnnotatedElementUtils.hasAnnotation(method, AllowFiltering.class)
                || (query != null && query.allowFiltering());
    }

    boolean isExistsQuery() {
        var query = annotation(method);
        return query != null && query.exists();
    }

    private static org.springframework.data.cassandra.repository.@Nullable Query annotation(Method method) {
        return AnnotatedElementUtils.findMergedAnnotation(
                method, org.springframework.data.cassandra.repository.Query.class);
    }

    /** The parameters that carry values, as opposed to sorts, pages and options. */
    List<Parameter> bindable() {
        return bindable;
    }

    Function<Object[], @Nullable Object> argument(int position) {
        if (position >= bindable.size()) {
            throw new InvalidRequestException(
                    "It needs at least %d value parameter(s), but has %d.".formatted(position + 1, bindable.size()));
        }
        int index = bindable.get(position).getIndex();
        return arguments -> ObjectUtils.unwrapOptional(arguments[index]);
    }

    Function<Object[], @Nullable Object> argument(String name) {
        return argument(IntStream.range(0, bindable.size())
                .filter(i -> bindable.get(i).getName().equals(Optional.of(name)))
                .findFirst()
                .orElseThrow(() -> new InvalidRequestException(
                        "No parameter is named '%s'. Add @Param(\"%s\"), or compile with -parameters."
                                .formatted(name, name))));
    }

    Pageable pageable(Object[] arguments) {
        return at(arguments, parameters.getPageableIndex()) instanceof Pageable given ? given : Pageable.unpaged();
    }

    Sort sort(Object[] arguments) {
        return at(arguments, parameters.getSortIndex()) instanceof Sort given
                ? given
                : pageable(arguments).getSort();
    }

    Limit limit(Object[] arguments) {
        return at(arguments, parameters.getLimitIndex()) instanceof Limit given ? given : Limit.unlimited();
    }

    @Nullable
    ScrollPosition position(Object[] arguments) {
        return (ScrollPosition) at(arguments, parameters.getScrollPositionIndex());
    }

    CallOptions options(Object[] arguments) {
        return at(arguments, optionsIndex) instanceof QueryOptions options
                ? CallOptions.of(options, noOptions.consistency(), template)
                : noOptions;
    }

    /** Gives a future's value its declared type, as Spring Data does for what is returned directly. */
    @Nullable
    Object declared(@Nullable Object value) {
        if (result() == Optional.class) {
            return Optional.ofNullable(value);
        }
        if (value == null || result() == Void.class) {
            return null;
        }
        return result().isInstance(value)
                ? value
                : DefaultConversionService.getSharedInstance().convert(value, new TypeDescriptor(result, null, null));
    }

    private static @Nullable Object at(Object[] arguments, int index) {
        return index < 0 ? null : arguments[index];
    }
}
