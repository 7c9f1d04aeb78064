package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Sends statements to the application's own session as they were given. */
record Untouched(CqlSession session) {
    /** The driver's fallback clock counts milliseconds. */
    private static final long COARSE_CLOCK_MICROS = 2000;

    CompletableFuture<AsyncResultSet> send(Statement<?> statement) {
        if (statement instanceof BatchStatement batch
                && StreamSupport.stream(batch.spliterator(), false).anyMatch(Untouched::isRouted)) {
            List<CompletableFuture<? extends Statement<?>>> children = new ArrayList<>();
            batch.forEach(child -> children.add(forDriver(child)));
            return Futures.all(children)
                    .thenCompose(ready -> session.executeAsync(batch.clear()
                            .addAll(Lists.lazily(children, child -> (BatchableStatement<?>) child.join()))));
        }
        return isRouted(statement)
                ? forDriver(statement).thenCompose(session::executeAsync)
                : session.executeAsync(statement).toCompletableFuture();
    }

    /** With a coarse clock, the driver could stamp a write earlier than one that a repository has just finished. */
    CompletableFuture<AsyncResultSet> write(Statement<?> statement) {
        long last = Timestamps.last();
        boolean mayLose = statement.getQueryTimestamp() == Statement.NO_DEFAULT_TIMESTAMP
                && Timestamps.now() - last < COARSE_CLOCK_MICROS;
        long next = mayLose ? session.getContext().getTimestampGenerator().next() : Long.MAX_VALUE;
        return send(
                next <= last && next > last - COARSE_CLOCK_MICROS
                        ? statement.setQueryTimestamp(Timestamps.reserve(1))
                        : statement);
    }

    /** Prepares a statement on the application's session, and binds serialized values to it. */
    CompletableFuture<BoundStatementBuilder> bind(Located located, List<@Nullable ByteBuffer> values) {
        return session.prepareAsync(located.toStatement(session))
                .toCompletableFuture()
                .thenApply(prepared -> StoreClient.bind(prepared, values));
    }

    private static boolean isRouted(Statement<?> statement) {
        return statement instanceof BoundStatement bound
                && bound.getPreparedStatement() instanceof RoutedPreparedStatement;
    }

    /** A statement that was prepared while rows were in TARGET may be run after a rollback. */
    private CompletableFuture<? extends Statement<?>> forDriver(Statement<?> statement) {
        if (!(statement instanceof BoundStatement bound
                && bound.getPreparedStatement() instanceof RoutedPreparedStatement prepared)) {
            return completedFuture(statement);
        }
        return bind(prepared.located(), bound.getValues())
                .thenApply(builder -> builder.setExecutionProfileName(bound.getExecutionProfileName())
                        .setConsistencyLevel(bound.getConsistencyLevel())
                        .setSerialConsistencyLevel(bound.getSerialConsistencyLevel())
                        .setTimeout(bound.getTimeout())
                        .setIdempotence(bound.isIdempotent())
                        .setTracing(bound.isTracing())
                        .setQueryTimestamp(bound.getQueryTimestamp())
                        .setPageSize(bound.getPageSize())
                        .setPagingState(bound.getPagingState())
                        .setNode(bound.getNode())
                        .build()
                        .setExecutionProfile(bound.getExecutionProfile())
                        .setCustomPayload(bound.getCustomPayload()));
    }
}
