package io.dateline.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.session.Request;
import com.datastax.oss.driver.api.core.type.reflect.GenericType;
import com.datastax.oss.driver.internal.core.cql.ResultSets;
import com.datastax.oss.driver.internal.core.session.SessionWrapper;
import com.datastax.oss.driver.internal.core.util.concurrent.BlockingOperation;
import com.datastax.oss.driver.internal.core.util.concurrent.CompletableFutures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** Funnels every request, blocking or not and for first or later pages, into two asynchronous methods. */
abstract class InterceptingSession extends SessionWrapper implements CqlSession {
    final CqlSession real;

    InterceptingSession(CqlSession real) {
        super(real);
        this.real = real;
    }

    abstract CompletionStage<Page.Content> onExecute(Statement<?> statement);

    abstract CompletionStage<PreparedStatement> onPrepare(PrepareRequest request);

    @Override
    @SuppressWarnings("unchecked") // each branch has compared the result type
    public final <RequestT extends Request, ResultT> ResultT execute(RequestT request, GenericType<ResultT> type) {
        if (request instanceof Statement<?> statement && type.equals(Statement.ASYNC)) {
            return (ResultT) page(statement);
        }
        if (request instanceof PrepareRequest prepare && type.equals(PrepareRequest.ASYNC)) {
            return (ResultT) relay(() -> onPrepare(prepare), prepared -> prepared);
        }
        if (request instanceof Statement<?> statement && type.equals(Statement.SYNC)) {
            BlockingOperation.checkNotDriverThread();
            return (ResultT) ResultSets.newInstance(CompletableFutures.getUninterruptibly(page(statement)));
        }
        if (request instanceof PrepareRequest prepare && type.equals(PrepareRequest.SYNC)) {
            BlockingOperation.checkNotDriverThread();
            return (ResultT) CompletableFutures.getUninterruptibly(prepareAsync(prepare));
        }
        throw new UnsupportedOperationException(
                getClass().getSimpleName() + " handles blocking and asynchronous CQL requests, not " + type);
    }

    final CompletionStage<Page.Content> send(Statement<?> statement) {
        return relay(() -> real.executeAsync(statement), Page.Content::of);
    }

    private CompletionStage<AsyncResultSet> page(Statement<?> statement) {
        return relay(() -> onExecute(statement), content -> new Page(content, state -> page(statement.copy(state))));
    }

    /** Like thenApply, but it fails with the bare exception and passes cancellation back, as the driver's futures do. */
    private static <T, R> CompletionStage<R> relay(Supplier<CompletionStage<T>> call, Function<T, R> mapper) {
        CompletableFuture<R> result = new CompletableFuture<>();
        try {
            CompletableFuture<T> source = call.get().toCompletableFuture();
            source.thenApply(mapper).whenComplete((value, error) -> {
                if (error == null) {
                    result.complete(value);
                } else {
                    Throwable cause = error.getCause();
                    result.completeExceptionally(error instanceof CompletionException && cause != null ? cause : error);
                }
            });
            CompletableFutures.propagateCancellation(result, source);
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
        return result;
    }
}
