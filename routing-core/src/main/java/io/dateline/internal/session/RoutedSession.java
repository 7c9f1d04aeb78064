package io.dateline.internal.session;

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
import com.datastax.oss.driver.internal.core.cql.ResultSets;
import com.datastax.oss.driver.internal.core.util.concurrent.CompletableFutures;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.store.RoutingSession;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The application's session with its routed tables routed. Every other method of the driver's ends in {@link #execute}. */
public final class RoutedSession implements RoutingSession {
    private final CqlSession unrouted;
    private final StatementRouter router;
    private final Supplier<CompletableFuture<Void>> closeTables;
    private volatile @Nullable ApplicationMetadata metadata;

    /** Takes what closes Dateline, which is done before the application's session is closed. */
    public RoutedSession(
            CqlSession unrouted, Supplier<TableDirectory> tables, Supplier<CompletableFuture<Void>> closeTables) {
        this.unrouted = unrouted;
        this.router = new StatementRouter(this, unrouted, tables);
        this.closeTables = closeTables;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each result is of the type that was asked for.
    public <R extends Request, T> @Nullable T execute(R request, GenericType<T> type) {
        if (request instanceof PrepareRequest prepare && type.equals(PrepareRequest.ASYNC)) {
            return (T) router.prepare(prepare);
        } else if (request instanceof PrepareRequest prepare && type.equals(PrepareRequest.SYNC)) {
            Futures.checkMayBlock();
            return (T) CompletableFutures.getUninterruptibly(router.prepare(prepare));
        }
        if (!(request instanceof Statement<?> statement)) {
            return unrouted.execute(request, type);
        } else if (!router.concerns(statement)) {
            // A proxy that observes the application's session tells these two apart by their names.
            return type.equals(Statement.SYNC)
                    ? (T) unrouted.execute(statement)
                    : type.equals(Statement.ASYNC)
                            ? (T) unrouted.executeAsync(statement)
                            : unrouted.execute(request, type);
        } else if (type.equals(Statement.SYNC)) {
            Futures.checkMayBlock();
            return (T) ResultSets.newInstance(CompletableFutures.getUninterruptibly(router.execute(statement)));
        } else if (type.equals(Statement.ASYNC)) {
            return (T) router.execute(statement);
        } else if (type.equals(CqlRequestReactiveProcessor.REACTIVE_RESULT_SET)) {
            return (T) new DefaultReactiveResultSet(() -> router.execute(statement));
        }
        throw new IllegalArgumentException("A statement on a routed table cannot give a " + type
                + ". Use execute, executeAsync or executeReactive.");
    }

    @Override
    public CqlSession unrouted() {
        return unrouted;
    }

    @Override
    public String getName() {
        return unrouted.getName();
    }

    @Override
    public Metadata getMetadata() {
        return shown(unrouted.getMetadata());
    }

    @Override
    public boolean isSchemaMetadataEnabled() {
        return unrouted.isSchemaMetadataEnabled();
    }

    @Override
    public CompletionStage<Metadata> setSchemaMetadataEnabled(@Nullable Boolean enabled) {
        return unrouted.setSchemaMetadataEnabled(enabled).thenApply(this::shown);
    }

    @Override
    public CompletionStage<Metadata> refreshSchemaAsync() {
        return unrouted.refreshSchemaAsync().thenApply(this::shown);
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
    public CompletionStage<Void> closeAsync() {
        return closeTables
                .get()
                .whenComplete((done, error) -> unrouted.closeAsync())
                .thenCompose(done -> closeFuture());
    }

    @Override
    public CompletionStage<Void> forceCloseAsync() {
        return closeTables
                .get()
                .whenComplete((done, error) -> unrouted.forceCloseAsync())
                .thenCompose(done -> closeFuture());
    }

    @SuppressWarnings("ReferenceEquality") // The driver replaces its metadata only when something has changed.
    private Metadata shown(Metadata whole) {
        ApplicationMetadata known = metadata;
        if (known == null || known.whole() != whole) {
            known = ApplicationMetadata.of(whole);
            metadata = known;
        }
        return known;
    }
}
