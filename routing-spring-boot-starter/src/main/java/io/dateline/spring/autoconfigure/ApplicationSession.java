package io.dateline.spring.autoconfigure;

import com.datastax.dse.driver.internal.core.cql.reactive.CqlRequestReactiveProcessor;
import com.datastax.dse.driver.internal.core.cql.reactive.DefaultReactiveResultSet;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metrics.Metrics;
import com.datastax.oss.driver.api.core.session.Request;
import com.datastax.oss.driver.api.core.type.reflect.GenericType;
import com.datastax.oss.driver.internal.core.util.concurrent.BlockingOperation;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.store.RoutingSession;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * The application's session bean. It exists before Dateline does, since Dateline is made from beans that use it. Once the
 * tables are open, it hands each request to {@link Dateline#session}.
 */
final class ApplicationSession implements CqlSession, RoutingSession {
    private static final ThreadLocal<Boolean> REACHED = new ThreadLocal<>();

    private final CqlSession unrouted;
    private final EarlyStatements early;
    private volatile @Nullable CqlSession routed;

    ApplicationSession(CqlSession unrouted, EarlyStatements early) {

        this.unrouted = unrouted;
        this.early = early;
    }

    /** Whether a call of some session's {@code isClosed} ends here, through whatever proxies and wrappers. */
    static boolean isReachedBy(Runnable isClosed) {
        REACHED.set(false);
        try {
            isClosed.run();
            return REACHED.get();
        } finally {
            REACHED.remove();
        }
    }

    @Override
    public CqlSession unrouted() {
        return unrouted;
    }

    /** Takes Dateline's session for good, if every table is open. Blocks. */
    void settle() {
        routed = early.forAll(unrouted).orElse(null);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each result is of the type that was asked for.
    public <R extends Request, T> @Nullable T execute(R request, GenericType<T> type) {
        CqlSession session = routed;
        if (session != null) {
            return session.execute(request, type);
        } else if (request instanceof PrepareRequest prepare && type.equals(PrepareRequest.ASYNC)) {
            return (T) whenChosen(request, chosen -> chosen.prepareAsync(prepare));
        } else if (request instanceof Statement<?> statement && type.equals(Statement.ASYNC)) {
            return (T) whenChosen(request, chosen -> chosen.executeAsync(statement));
        } else if (request instanceof Statement<?> statement
                && type.equals(CqlRequestReactiveProcessor.REACTIVE_RESULT_SET)) {
            return (T) new DefaultReactiveResultSet(() -> executeAsync(statement));
        }
        BlockingOperation.checkNotDriverThread();
        CqlSession chosen = choose(request);
        return request instanceof PrepareRequest prepare ? (T) chosen.prepare(prepare) : chosen.execute(request, type);
    }

    @Override
    public String getName() {
        return unrouted.getName();
    }

    @Override
    public Metadata getMetadata() {
        return Objects.requireNonNullElse(routed, unrouted).getMetadata();
    }

    @Override
    public boolean isSchemaMetadataEnabled() {
        return unrouted.isSchemaMetadataEnabled();
    }

    @Override
    public CompletionStage<Metadata> setSchemaMetadataEnabled(@Nullable Boolean enabled) {
        return Objects.requireNonNullElse(routed, unrouted).setSchemaMetadataEnabled(enabled);
    }

    @Override
    public CompletionStage<Metadata> refreshSchemaAsync() {
        return Objects.requireNonNullElse(routed, unrouted).refreshSchemaAsync();
    }

    @Override
    public CompletionStage<Boolean> checkSchemaAgreementAsync() {
        return unrouted.checkSchemaAgreementAsync();
    }

    @Override
    public DriverContext getContext() {
        return unrouted.getContext();
    }

    @Override
    public Optional<CqlIdentifier> getKeyspace() {
        return unrouted.getKeyspace();
    }

    @Override
    public Optional<Metrics> getMetrics() {
        return unrouted.getMetrics();
    }

    @Override
    public CompletionStage<Void> closeFuture() {
        return unrouted.closeFuture();
    }

    @Override
    public boolean isClosed() {
        if (REACHED.get() != null) {
            REACHED.set(true);
        }
        return unrouted.isClosed();
    }

    @Override
    public CompletionStage<Void> closeAsync() {
        return Objects.requireNonNullElse(routed, unrouted).closeAsync();
    }

    @Override
    public CompletionStage<Void> forceCloseAsync() {
        return Objects.requireNonNullElse(routed, unrouted).forceCloseAsync();
    }

    private CqlSession choose(Request request) {
        settle();
        CqlSession session = routed;
        return session != null ? session : early.sessionFor(request, unrouted);
    }

    /** Choosing blocks. It is done on the caller's thread, which keeps its writes in order, unless that is the driver's. */
    private <T> CompletionStage<T> whenChosen(Request request, Function<CqlSession, CompletionStage<T>> send) {
        Executor executor = isDriverThread() ? new SimpleAsyncTaskExecutor("dateline-start-") : Runnable::run;
        CompletableFuture<T> result = new CompletableFuture<>();
        var unused = CompletableFuture.supplyAsync(() -> choose(request), executor)
                .thenCompose(send)
                .whenComplete((value, error) -> {
                    if (error == null) {
                        result.complete(value);
                    } else {
                        result.completeExceptionally(Futures.unwrap(error));
                    }
                });
        return result;
    }

    private static boolean isDriverThread() {
        try {
            BlockingOperation.checkNotDriverThread();
            return false;
        } catch (IllegalStateException itIs) {
            return true;
        }
    }
}
