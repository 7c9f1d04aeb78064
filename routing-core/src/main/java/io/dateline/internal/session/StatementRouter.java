package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.cql.DefaultColumnDefinitions;
import com.datastax.oss.driver.internal.core.cql.EmptyColumnDefinitions;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.LeasedWriter;
import io.dateline.internal.write.Timestamps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs and prepares the statements that concern routed tables. Its futures fail with the driver's errors. */
final class StatementRouter {
    private static final Logger LOG = LoggerFactory.getLogger(StatementRouter.class);

    private final CqlSession routed;
    private final CqlSession unrouted;
    private final Supplier<TableDirectory> tables;
    private final Texts texts;
    private final StoreZone zone;

    StatementRouter(CqlSession routed, CqlSession unrouted, Supplier<TableDirectory> tables) {
        this.routed = routed;
        this.unrouted = unrouted;
        this.tables = tables;
        this.texts = new Texts(unrouted);
        this.zone = new StoreZone(unrouted);
        // It is asked now, since rows in TARGET are served while legacy is down.
        Futures.attempt(zone::isUtc);
    }

    /** Whether a statement names a routed table, or may change one. If not, it is the driver's alone. */
    boolean concerns(Statement<?> statement) {
        if (statement instanceof BatchStatement batch) {
            for (Statement<?> child : batch) {
                if (concerns(texts.of(child, batch.getKeyspace()))) {
                    return true;
                }
            }
            return false;
        }
        return concerns(texts.of(statement, statement.getKeyspace()));
    }

    CompletableFuture<AsyncResultSet> execute(Statement<?> statement) {
        return translated(Futures.attempt(() -> {
            Located located = statement instanceof BatchStatement ? null : texts.of(statement, statement.getKeyspace());
            if (located != null) {
                tables.get().checkMayEmpty(located);
            }
            if (located != null && located.text().kind() == CqlText.Kind.SCHEMA) {
                return changeSchema(statement, located.text());
            }
            return located != null && located.text().kind() == CqlText.Kind.SELECT
                    ? read(statement, located)
                    : write(statement);
        }));
    }

    /** The driver prepares whatever the application's session has a table for, for as long as every write goes there too. */
    CompletableFuture<PreparedStatement> prepare(PrepareRequest request) {
        return translated(Futures.attempt(() -> {
            Located located = texts.of(request.getQuery(), request.getKeyspace());
            List<TableDirectory.Entry> entries = tables.get().find(located);
            CompletableFuture<PreparedStatement> prepared;
            if (entries.stream()
                    .allMatch(entry -> entry.part()
                            || (entry.isApplicationsOwn()
                                    && !entry.table()
                                            .routes()
                                            .current()
                                            .phases()
                                            .contains(Phase.TARGET)))) {
                prepared = unrouted.prepareAsync(request).toCompletableFuture().thenApply(statement -> {
                    texts.remember(statement, located);
                    return statement;
                });
            } else {
                prepared = entries.get(0)
                        .table()
                        .catalogs()
                        .retries()
                        .runAsync(() -> definitions(located, entries.get(0)))
                        .thenApply(definitions -> new RoutedPreparedStatement(
                                located,
                                request,
                                definitions,
                                unrouted.getContext().getCodecRegistry()));
            }
            return entries.isEmpty()
                    ? prepared
                    : noting(
                            prepared,
                            error -> entries.stream()
                                    .filter(entry ->
                                            entry.table().routes().current().isAllIn(Phase.LEGACY))
                                    .forEach(entry -> note(entry, located.text(), error)));
        }));
    }

    Caller caller(TableDirectory.Entry entry) {
        return new Caller(routed, unrouted, entry.keyspace(), zone);
    }

    /** The markers of a batch that is one text. */
    CompletableFuture<ColumnDefinitions> variables(WriteRequest batch, String text, Caller caller) {
        List<CompletableFuture<ColumnDefinitions>> children = new ArrayList<>();
        Table any = null;
        for (WriteRequest.Child child : batch.children()) {
            TableDirectory.Entry entry = child.entry();
            TableStatement statement = entry == null
                    ? null
                    : entry.table().statement(child.located().text());
            any = statement == null ? any : statement.table();
            children.add(
                    entry == null || statement == null
                            ? unrouted.prepareAsync(child.located().toStatement(unrouted))
                                    .toCompletableFuture()
                                    .thenApply(PreparedStatement::getVariableDefinitions)
                            : statement.definitions(caller(entry)).thenApply(Definitions::variables));
        }
        List<ColumnDefinition> variables = new ArrayList<>();
        if (requireNonNull(batch.using()).timestamp() instanceof Expression.Marker marker) {
            String name = marker.span().in(text).substring(1).strip();
            variables.add(caller.columns(requireNonNull(any))
                    .column(
                            name.isEmpty()
                                    ? "[timestamp]"
                                    : CqlIdentifier.fromCql(name).asInternal(),
                            DataTypes.BIGINT));
        }
        return Futures.all(children).thenApply(ready -> {
            children.forEach(child -> child.join().forEach(variables::add));
            return DefaultColumnDefinitions.valueOf(variables);
        });
    }

    private boolean concerns(Located located) {
        try {
            if (located.text().kind() == CqlText.Kind.TRUNCATE) {
                tables.get().checkMayEmpty(located);
            }
            return located.text().kind() == CqlText.Kind.SCHEMA
                    || !tables.get().find(located).isEmpty();
        } catch (InvalidRequestException refusedWhenItIsRun) {
            return true;
        }
    }

    private CompletableFuture<Definitions> definitions(Located located, TableDirectory.Entry entry) {
        WriteRequest batch = located.text().kind() == CqlText.Kind.BATCH
                ? WriteRequest.of(located, located.toStatement(unrouted), texts, tables.get())
                : null;
        if (batch != null && batch.using() != null) {
            return variables(batch, located.text().text(), caller(entry))
                    .thenApply(variables -> new Definitions(
                            variables, EmptyColumnDefinitions.INSTANCE, EmptyColumnDefinitions.INSTANCE));
        }
        TableStatement statement = entry.table().statement(located.text());
        return statement
                .definitions(caller(entry))
                .exceptionallyCompose(error -> statement
                        .analysis(caller(entry))
                        .thenCompose(analysis -> analysis instanceof Analysis.Unroutable
                                ? statement.refuse(analysis, caller(entry))
                                : failedFuture(error)));
    }

    private CompletableFuture<AsyncResultSet> read(Statement<?> statement, Located located) {
        TableDirectory.Entry entry = tables.get().find(located).get(0);
        SessionTable table = entry.table();
        Caller caller = caller(entry);
        if (entry.isApplicationsOwn()
                && table.routes().current().isAllIn(Phase.LEGACY)
                && !Position.isDatelines(statement.getPagingState())) {
            return table.workers()
                    .then(
                            table.routes().confirmed(Routes::phases),
                            routes -> routes.isAllIn(Phase.LEGACY)
                                    ? noting(
                                            SessionRead.untouched(table, statement, routes.phases(), caller),
                                            entry,
                                            located.text())
                                    : read(statement, located));
        } else if (entry.part()) {
            throw table.statement(located.text())
                    .refusal(((Analysis.Unroutable) Analyzer.ofPart(located.text())).statement());
        }
        checkPresentTime(statement);
        return bounded(
                table.catalogs()
                        .retries()
                        .runAsync(() -> new SessionRead(statement, table.statement(located.text()), caller).run()),
                caller.options(statement));
    }

    private CompletableFuture<AsyncResultSet> write(Statement<?> statement) {
        WriteRequest request = WriteRequest.of(statement, texts, tables.get());
        List<TableDirectory.Entry> entries = new ArrayList<>(1);
        boolean own = true;
        for (WriteRequest.Child child : request.children()) {
            TableDirectory.Entry entry = child.entry();
            if (entry != null && !entries.contains(entry)) {
                entries.add(entry);
                own &= entry.isApplicationsOwn();
            }
        }
        CompletableFuture<AsyncResultSet> inLegacy = own
                ? LeasedWriter.inLegacy(
                        Lists.lazily(entries, entry -> entry.table().writer()),
                        () -> new Untouched(unrouted).write(statement))
                : null;
        if (inLegacy != null) {
            // The statement is looked at while the store works on it.
            CompletableFuture<SessionWrite> sent = Futures.attempt(() -> completedFuture(
                    new SessionWrite(statement, request, this, Change.Stamp.NONE, Deadline.in(Duration.ZERO))));
            return noting(inLegacy, error -> sent.join().note(error));
        }
        checkPresentTime(statement);
        RequestOptions options = caller(entries.get(0)).options(statement);
        Duration limit = entries.get(0).table().writer().timeLimit();
        Duration timeout = options.timeout();
        Deadline deadline =
                Deadline.in(timeout == null || timeout.isZero() || timeout.compareTo(limit) > 0 ? limit : timeout);
        // It is taken now, so that one thread's writes keep their order although it waits for none of them.
        long now = Timestamps.reserve(1);
        Change.Stamp stamp = new Change.Stamp(
                statement.getQueryTimestamp() == Statement.NO_DEFAULT_TIMESTAMP ? now : statement.getQueryTimestamp(),
                now);
        AtomicBoolean taken = new AtomicBoolean();
        Supplier<CompletableFuture<AsyncResultSet>> attempt = () -> {
            SessionWrite write = new SessionWrite(statement, request, this, stamp, deadline);
            // An error of the driver's is never taken for a change of schema, and so ends the attempts.
            return Futures.attempt(() -> write.run(() -> taken.set(true)))
                    .exceptionallyCompose(error -> failedFuture(
                            taken.get() && !write.isRepeatable()
                                    ? DriverErrors.ofPartialWrite(error, unrouted)
                                    : error));
        };
        for (TableDirectory.Entry entry : entries) {
            Supplier<CompletableFuture<AsyncResultSet>> inner = attempt;
            attempt = () -> entry.table().catalogs().retries().runAsync(inner);
        }
        CompletableFuture<AsyncResultSet> written = attempt.get()
                .exceptionallyCompose(
                        error -> failedFuture(taken.get() ? DriverErrors.ofPartialWrite(error, unrouted) : error));
        entries.forEach(entry -> entry.table().track(written));
        return bounded(written, options);
    }

    /** The next statement may use the new column, index or view, so the change is read before the caller is answered. */
    private CompletableFuture<AsyncResultSet> changeSchema(Statement<?> statement, CqlText text) {
        return new Untouched(unrouted)
                .send(statement)
                .thenCompose(result -> Futures.all(tables.get().concernedBy(text).stream()
                                .map(table -> table.catalogs()
                                        .retries()
                                        .lookAgain(TableDirectory.mayChangeAccessPaths(text)
                                                && !table.routes().current().isAllIn(Phase.LEGACY)))
                                .toList())
                        .handle((done, error) -> {
                            if (error != null) {
                                LOG.warn(
                                        "A change of schema has been made, but will be noticed only at the next poll: {}",
                                        Futures.unwrap(error).toString());
                            }
                            return result;
                        }));
    }

    private CompletableFuture<AsyncResultSet> noting(
            CompletableFuture<AsyncResultSet> answer, TableDirectory.Entry entry, CqlText text) {
        CompletableFuture<Analysis> analysis = Futures.attempt(() -> analysis(entry, text));
        return analysis.isDone()
                        && !analysis.isCompletedExceptionally()
                        && analysis.join() instanceof Analysis.Bound bound
                        && bound.use() == null
                ? answer
                : noting(answer, error -> note(entry, text, error));
    }

    /** Takes what notes a statement by how it has ended. The store has answered by then, so a failure to do so changes nothing. */
    private static <T> CompletableFuture<T> noting(CompletableFuture<T> answer, Consumer<@Nullable Throwable> note) {
        return answer.whenComplete((result, error) -> {
            try {
                note.accept(error);
            } catch (RuntimeException e) {
                LOG.debug(
                        "It is not known whether a statement can be routed: {}",
                        Futures.unwrap(e).getClass().getName());
            }
        });
    }

    private void note(TableDirectory.Entry entry, CqlText text, @Nullable Throwable error) {
        analysis(entry, text).thenAccept(analysis -> entry.table().noteUnlessInvalid(analysis, error));
    }

    private CompletableFuture<Analysis> analysis(TableDirectory.Entry entry, CqlText text) {
        return entry.part()
                ? completedFuture(Analyzer.ofPart(text))
                : entry.table().statement(text).analysis(caller(entry));
    }

    private static void checkPresentTime(Statement<?> statement) {
        if (statement.getNowInSeconds() != Statement.NO_NOW_IN_SECONDS) {
            throw new InvalidRequestException(
                    "A statement with a time of its own (nowInSeconds) cannot be routed past LEGACY. Remove the setting.");
        }
    }

    /** The work goes on after the time-out, as a store's does, so that a write's stores are still brought to agree. */
    private static CompletableFuture<AsyncResultSet> bounded(
            CompletableFuture<AsyncResultSet> work, RequestOptions options) {
        Duration timeout = options.timeout();
        return timeout == null || timeout.isZero()
                ? work
                : work.copy()
                        .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                        .exceptionallyCompose(error -> failedFuture(
                                error instanceof TimeoutException
                                        ? new DriverTimeoutException("Query timed out after " + timeout)
                                        : error));
    }

    /** As with the driver's own futures, the error is not wrapped. Cancelling the result leaves the work to end, as a write must. */
    private <T> CompletableFuture<T> translated(CompletableFuture<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        work.whenComplete((value, error) -> {
            if (error == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(DriverErrors.of(error, unrouted));
            }
        });
        return result;
    }
}
