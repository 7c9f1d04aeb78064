package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.dse.driver.internal.core.cql.reactive.CqlRequestReactiveProcessor;
import com.datastax.dse.driver.internal.core.cql.reactive.DefaultReactiveResultSet;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.session.Request;
import com.datastax.oss.driver.api.core.type.reflect.GenericType;
import com.datastax.oss.driver.internal.core.cql.ResultSets;
import com.datastax.oss.driver.internal.core.session.SessionWrapper;
import com.datastax.oss.driver.internal.core.util.concurrent.CompletableFutures;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dateline.Store;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.session.RoutedSession;
import io.dateline.internal.session.TableDirectory.Name;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A guest's session, which opens a statement's tables before the routed session gets it. The driver prepares every
 * statement, so that each has the routing key by which callers group their batches.
 */
public final class GuestRouter extends SessionWrapper implements CqlSession {
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final Pattern SYSTEM_KEYSPACE =
            Pattern.compile("system(_(auth|distributed|schema|schema_mcs|traces|views|virtual_schema))?");

    private final CqlSession unrouted;
    private final Executor thread;
    private final GuestTables tables;
    private final RoutedSession routed;
    private final AtomicInteger waiting = new AtomicInteger();
    private final LoadingCache<String, List<Cql.TableName>> tablesOfTexts = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .<String, List<Cql.TableName>>weigher((text, names) -> text.length())
            .executor(Runnable::run)
            .build(text -> new CqlText(text).tables());

    public GuestRouter(
            CqlSession legacy,
            Store legacySettings,
            @Nullable Store target,
            Map<String, String> targetKeyspaces,
            Clock clock) {
        super(legacy);
        Workers workers = new Workers(clock);
        Executor thread = workers.blocking(1);
        Store own = new Store(
                () -> legacy,
                null,
                legacySettings.dialect(),
                null,
                legacySettings.concurrency(),
                legacySettings.activeTimeout(),
                legacySettings.maxInPartitions(),
                legacySettings.maxInProduct());
        GuestTables tables = new GuestTables(own, target, targetKeyspaces, workers, thread);
        this.unrouted = legacy;
        this.thread = thread;
        this.tables = tables;
        this.routed = new RoutedSession(
                legacy, () -> tables.known().directory(), () -> CompletableFuture.runAsync(tables::close, thread));
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each result is of the type that was asked for.
    public <R extends Request, T> @Nullable T execute(R request, GenericType<T> type) {
        if (!(request instanceof Statement<?> statement)) {
            return unrouted.execute(request, type);
        }
        Set<Name> names = new HashSet<>();
        addTables(statement, statement.getKeyspace(), names);
        if (names.isEmpty()) {
            return routed.execute(request, type);
        } else if (type.equals(Statement.SYNC)) {
            Futures.checkMayBlock();
            return (T) ResultSets.newInstance(CompletableFutures.getUninterruptibly(run(statement, names)));
        } else if (type.equals(Statement.ASYNC)) {
            return (T) run(statement, names);
        } else if (type.equals(CqlRequestReactiveProcessor.REACTIVE_RESULT_SET)) {
            return (T) new DefaultReactiveResultSet(() -> run(statement, names));
        }
        throw new IllegalArgumentException("A statement on a table that may be routed cannot give a " + type
                + ". Use execute, executeAsync or executeReactive.");
    }

    @Override
    public CompletionStage<Void> closeAsync() {
        return routed.closeAsync();
    }

    @Override
    public CompletionStage<Void> forceCloseAsync() {
        return routed.forceCloseAsync();
    }

    /** While any statement waits for its tables, later ones queue behind it, so that writes keep their order. */
    private CompletableFuture<AsyncResultSet> run(Statement<?> statement, Set<Name> names) {
        CompletableFuture<AsyncResultSet> answer;
        if (waiting.get() == 0 && tables.known().names().containsAll(names)) {
            answer = send(statement, names);
        } else {
            waiting.incrementAndGet();
            answer = CompletableFuture.supplyAsync(
                            () -> {
                                try {
                                    names.forEach(tables::open);
                                    return send(statement, names);
                                } finally {
                                    waiting.decrementAndGet();
                                }
                            },
                            thread)
                    .thenCompose(Function.identity());
        }
        // As with the driver's own futures, the error is not wrapped.
        CompletableFuture<AsyncResultSet> result = new CompletableFuture<>();
        answer.whenComplete((page, error) -> {
            if (error == null) {
                result.complete(page);
            } else {
                result.completeExceptionally(Futures.unwrap(error));
            }
        });
        return result;
    }

    /** A table refuses a statement when its definition is out of date. It is sent again if there is a newer one. */
    @SuppressWarnings("ReferenceEquality") // Each change makes a new value.
    private CompletableFuture<AsyncResultSet> send(Statement<?> statement, Set<Name> names) {
        GuestTables.Known before = tables.known();
        Supplier<CompletableFuture<AsyncResultSet>> attempt =
                () -> routed.executeAsync(statement).toCompletableFuture();
        return tables.using(attempt)
                .exceptionallyCompose(error -> Futures.unwrap(error) instanceof InvalidQueryException
                        ? CompletableFuture.runAsync(() -> names.forEach(tables::follow), thread)
                                .thenCompose(
                                        done -> tables.known() == before ? failedFuture(error) : tables.using(attempt))
                        : failedFuture(error));
    }

    /** Takes the keyspace of the statement or its batch. The store's own tables and views are left out. */
    private void addTables(Statement<?> statement, @Nullable CqlIdentifier stated, Set<Name> names) {
        if (statement instanceof BatchStatement batch) {
            batch.forEach(child -> addTables(child, stated, names));
            return;
        }
        String text;
        CqlIdentifier usual = stated;
        if (statement instanceof BoundStatement bound) {
            text = bound.getPreparedStatement().getQuery();
            ColumnDefinitions variables = bound.getPreparedStatement().getVariableDefinitions();
            ColumnDefinitions columns = variables.size() > 0
                    ? variables
                    : bound.getPreparedStatement().getResultSetDefinitions();
            usual = columns.size() > 0 ? columns.get(0).getKeyspace() : null;
        } else {
            text = ((SimpleStatement) statement).getQuery();
        }
        usual = usual != null ? usual : getKeyspace().orElse(null);
        for (Cql.TableName table : tablesOfTexts.get(text)) {
            String keyspace = table.keyspace() != null ? table.keyspace() : usual == null ? null : usual.asInternal();
            if (keyspace != null) {
                Name name = new Name(keyspace, table.name());
                if (tables.known().names().contains(name) || mayBeRouted(name)) {
                    names.add(name);
                }
            }
        }
    }

    private boolean mayBeRouted(Name name) {
        return !SYSTEM_KEYSPACE.matcher(name.keyspace()).matches()
                && getMetadata()
                        .getKeyspace(CqlIdentifier.fromInternal(name.keyspace()))
                        .flatMap(keyspace -> keyspace.getView(CqlIdentifier.fromInternal(name.table())))
                        .isEmpty();
    }
}
