package io.dateline.spring.internal.repository;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.QueryMethod;

/** A derived or {@code @Query} method in Dateline's own implementation. What does not depend on its arguments is settled at start-up. */
abstract class DeclaredMethod {
    final EntityTable table;
    final Signature signature;

    DeclaredMethod(EntityTable table, Signature signature) {
        this.table = table;
        this.signature = signature;
    }

    /** Returns a future if the method does. */
    abstract @Nullable Object run(Object[] arguments, CallOptions options);

    final QueryMethod getQueryMethod() {
        return signature.queryMethod();
    }

    final <S> CompletableFuture<@Nullable Object> later(
            CompletableFuture<S> source, Function<S, @Nullable Object> finish) {
        return Failures.map(source, value -> signature.declared(finish.apply(value)));
    }
}
