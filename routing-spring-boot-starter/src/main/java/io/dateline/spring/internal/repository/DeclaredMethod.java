package io.dateline.spring.internal.repository;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;

/** A derived or {@code @Query} method. Everything that does not depend on its arguments is settled at start-up. */
abstract class DeclaredMethod implements RepositoryQuery {
    final EntityTable table;
    final Signature signature;

    DeclaredMethod(EntityTable table, Signature signature) {
        this.table = table;
        this.signature = signature;
    }

    /** Returns a future if the method does. */
    abstract @Nullable Object run(Object[] arguments);

    @Override
    public final @Nullable Object execute(Object[] arguments) {
        try {
            return run(arguments);
        } catch (RuntimeException e) {
            throw Failures.translate(e);
        }
    }

    @Override
    public final QueryMethod getQueryMethod() {
        return signature.queryMethod();
    }

    final <S> CompletableFuture<@Nullable Object> later(
            CompletableFuture<S> source, Function<S, @Nullable Object> finish) {
        return Failures.map(source, value -> signature.declared(finish.apply(value)));
    }
}
