package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.cql.EmptyColumnDefinitions;
import io.dateline.InvalidRequestException;
import io.dateline.internal.bind.Scalars;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.bind.WriteBinder;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.ConditionalWrite;
import io.dateline.internal.write.RowWrite;
import io.dateline.internal.write.StatementWrite;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt at a statement or batch that writes to routed tables, and whose rows may be past LEGACY. */
final class SessionWrite {
    private final Statement<?> statement;
    private final WriteRequest request;
    private final StatementRouter router;
    private final Change.Stamp stamp;
    private final Deadline deadline;
    private final Caller caller;
    private final List<Routed> routed = new ArrayList<>();
    private final List<WriteRequest.Child> unrouted = new ArrayList<>();

    private volatile boolean repeatable = true;

    private record Routed(
            WriteRequest.Child child, TableStatement statement, Caller caller, CompletableFuture<Analysis> analysis) {}

    /**
     * @param rows those of each routed statement
     * @param shared the values of a batch that is one text
     * @param stamp for the statements that give no timestamp
     */
    private record Values(List<List<RowWrite>> rows, List<@Nullable ByteBuffer> shared, Change.Stamp stamp) {}

    /** Takes the stamp for the statements that give no timestamp. */
    SessionWrite(
            Statement<?> statement,
            WriteRequest request,
            StatementRouter router,
            Change.Stamp stamp,
            Deadline deadline) {
        this.statement = statement;
        this.request = request;
        this.router = router;
        this.stamp = stamp;
        this.deadline = deadline;
        for (WriteRequest.Child child : request.children()) {
            TableDirectory.Entry entry = child.entry();
            if (entry == null) {
                unrouted.add(child);
            } else {
                Caller own = router.caller(entry);
                TableStatement bound = entry.table().statement(child.located().text());
                routed.add(new Routed(
                        child,
                        bound,
                        own,
                        entry.part() ? completedFuture(Analyzer.ofPart(bound.text())) : bound.analysis(own)));
            }
        }
        this.caller = routed.get(0).caller();
    }

    /** False if another attempt could apply something twice, once a store has taken part of this one. */
    boolean isRepeatable() {
        return repeatable;
    }

    /** Notes what cannot be routed, given how the statement ended in LEGACY. */
    void note(@Nullable Throwable error) {
        routed.forEach(each ->
                each.analysis().thenAccept(analysis -> each.statement().owner().noteUnlessInvalid(analysis, error)));
        List<WriteBinder> binders = routed.stream()
                .map(each -> each.analysis().isDone() && !each.analysis().isCompletedExceptionally()
                        ? each.analysis().join()
                        : null)
                .map(analysis ->
                        analysis instanceof Analysis.Bound bound && bound.binder() instanceof WriteBinder binder
                                ? binder
                                : null)
                .takeWhile(Objects::nonNull)
                .toList();
        if (error == null
                && request.batchType() != null
                && binders.size() == routed.size()
                && binders.stream().anyMatch(WriteBinder::isConditional)) {
            // Only the values show whether the rows would be apart. The store has accepted them, so they can be bound.
            withValues(values -> {
                if (conditional(values.rows()).spansPartitions()) {
                    TableStatement first = routed.get(0).statement();
                    first.owner().noteUnlessInvalid(Analyzer.ofSpanningCondition(first.text()), null);
                }
                return Futures.done();
            });
        }
    }

    /** Takes what is run whenever a store has taken part of a write that has no condition. */
    CompletableFuture<AsyncResultSet> run(Runnable onTaken) {
        boolean conditional = false;
        for (Routed each : routed) {
            if (!each.analysis().isDone() || each.analysis().isCompletedExceptionally()) {
                return workers().then(each.analysis(), analyzed -> run(onTaken));
            } else if (!(each.analysis().join() instanceof Analysis.Bound bound)) {
                return each.statement().refuse(each.analysis().join(), each.caller());
            } else if (!(bound.binder() instanceof WriteBinder binder)) {
                throw new InvalidRequestException("A batch takes only INSERT, UPDATE and DELETE.");
            } else {
                conditional |= binder.isConditional();
            }
        }
        if (request.batchType() != null) {
            checkBatch();
        }
        return withValues(conditional ? values -> sendConditional(values.rows()) : values -> send(values, onTaken));
    }

    private void checkBatch() {
        Cql.Using using = request.using();
        List<Cql.Modification> parsed = request.modifications();
        boolean conditional = parsed.stream().anyMatch(each -> each.precondition() != null);
        boolean stamped = parsed.stream().anyMatch(each -> each.using().timestamp() != null);
        String problem = null;
        if (BatchType.COUNTER.equals(request.batchType())) {
            problem = "A counter batch takes only updates of counters.";
        } else if (using != null && using.ttl() != null) {
            problem = "A batch has no TTL of its own. Give one to each statement.";
        } else if (using != null && using.timestamp() != null && (stamped || conditional)) {
            problem = "A batch with a timestamp takes no statement that has one too, or a condition.";
        } else if (conditional
                && (stamped
                        || !unrouted.isEmpty()
                        || routed.stream()
                                        .map(each -> each.statement().owner())
                                        .distinct()
                                        .count()
                                > 1)) {
            problem = "A batch with a condition must be on one table, and give no timestamp.";
        }
        if (problem != null) {
            throw new InvalidRequestException(problem);
        }
    }

    /** Goes on once a store has checked every statement. Its error comes before any about the values. */
    private <T extends @Nullable Object> CompletableFuture<T> withValues(Function<Values, CompletableFuture<T>> next) {
        List<CompletableFuture<Definitions>> checks = new ArrayList<>(routed.size());
        for (Routed each : routed) {
            checks.add(each.statement().definitions(each.caller()));
        }
        return workers()
                .then(
                        Futures.all(checks).thenCompose(valid -> batchValues()),
                        shared -> next.apply(bind(checks, shared)));
    }

    private Values bind(List<CompletableFuture<Definitions>> checks, List<@Nullable ByteBuffer> shared) {
        Change.Stamp usual = batchStamp(shared);
        List<List<RowWrite>> rows = new ArrayList<>(routed.size());
        for (Routed each : routed) {
            ColumnDefinitions variables = checks.get(rows.size()).join().variables();
            Cql.Child place = each.child().place();
            List<@Nullable ByteBuffer> values = place == null
                    ? Caller.counted(caller.values(each.child().source(), () -> variables), variables.size())
                    : shared.subList(place.fromMarker(), place.toMarker());
            TableStatement bound = each.statement();
            rows.add(binder(each).bind(values, usual, bound.owner().catalogs().defaultTtls(bound.table())));
        }
        return new Values(rows, shared, usual);
    }

    /** The values of a batch that is one text. */
    private CompletableFuture<List<@Nullable ByteBuffer>> batchValues() {
        Cql.Child last = request.children().get(request.children().size() - 1).place();
        if (last == null) {
            return completedFuture(List.of());
        } else if (statement instanceof SimpleStatement simple
                && !simple.getNamedValues().isEmpty()) {
            return router.variables(request, simple.getQuery(), caller)
                    .thenApply(variables -> Caller.counted(caller.values(statement, () -> variables), last.toMarker()));
        }
        return completedFuture(
                Caller.counted(caller.values(statement, () -> EmptyColumnDefinitions.INSTANCE), last.toMarker()));
    }

    private Change.Stamp batchStamp(List<@Nullable ByteBuffer> shared) {
        Expression timestamp = request.using() == null ? null : request.using().timestamp();
        return timestamp == null
                ? stamp
                : WriteBinder.stamp(
                        new Terms("", new Scalars(true))
                                .compile(timestamp, DataTypes.BIGINT, "TIMESTAMP")
                                .value(shared),
                        stamp);
    }

    private CompletableFuture<AsyncResultSet> send(Values values, Runnable onTaken) {
        return unrouted.isEmpty()
                ? send(values, List.of(), onTaken)
                : workers().then(others(values.shared()), others -> send(values, others, onTaken));
    }

    private CompletableFuture<AsyncResultSet> send(
            Values values, List<BatchableStatement<?>> others, Runnable onTaken) {
        List<StatementWrite.Part> parts = new ArrayList<>(1);
        boolean idempotent = others.isEmpty();
        for (int i = 0; i < routed.size(); i++) {
            TableStatement each = routed.get(i).statement();
            List<Change> changes = partOf(each, parts).changes();
            for (RowWrite row : values.rows().get(i)) {
                for (Change change : row.effective()) {
                    changes.add(change);
                    idempotent &= change.isRepeatable(each.table());
                }
            }
        }
        repeatable = idempotent;
        Batching batching = BatchType.LOGGED.equals(request.batchType()) ? Batching.LOGGED : Batching.PARTITION;
        return new StatementWrite(
                        parts,
                        batching,
                        others,
                        caller.unrouted(),
                        values.stamp().timestamp(),
                        caller.options(statement))
                .send(untouched(), onTaken, deadline)
                .thenCompose(answer -> answer != null
                        ? completedFuture(answer)
                        : Timestamps.passed(stamp.issuedAt()).thenApply(passed -> noRows()));
    }

    /** Adds a part for the statement's table if there is none. */
    private static StatementWrite.Part partOf(TableStatement statement, List<StatementWrite.Part> parts) {
        for (StatementWrite.Part part : parts) {
            if (part.writer().table().equals(statement.table())) {
                return part;
            }
        }
        StatementWrite.Part added =
                new StatementWrite.Part(statement.owner().writer(statement.table()), new ArrayList<>(1));
        parts.add(added);
        return added;
    }

    private AsyncResultSet noRows() {
        return caller.result(EmptyColumnDefinitions.INSTANCE, new ArrayDeque<>(0), caller.info(statement, null, null));
    }

    private CompletableFuture<List<BatchableStatement<?>>> others(List<@Nullable ByteBuffer> shared) {
        List<CompletableFuture<? extends BatchableStatement<?>>> others = new ArrayList<>();
        for (WriteRequest.Child child : unrouted) {
            Cql.Child place = child.place();
            List<@Nullable ByteBuffer> values =
                    place == null ? List.of() : shared.subList(place.fromMarker(), place.toMarker());
            if (place == null) {
                // The batch that it goes into has no keyspace of its own.
                others.add(completedFuture(
                        child.source() instanceof SimpleStatement simple
                                ? simple.setKeyspace(statement.getKeyspace())
                                : (BatchableStatement<?>) child.source()));
            } else if (statement instanceof BoundStatement) {
                others.add(new Untouched(caller.unrouted())
                        .bind(child.located(), values)
                        .thenApply(BoundStatementBuilder::build));
            } else {
                others.add(completedFuture(
                        child.located().toStatement(caller.unrouted()).setPositionalValues(new ArrayList<>(values))));
            }
        }
        return Futures.all(others).thenApply(ready -> Lists.lazily(others, CompletableFuture::join));
    }

    private CompletableFuture<AsyncResultSet> sendConditional(List<List<RowWrite>> rows) {
        return conditional(rows).send(untouched(), deadline).thenApply(answer -> {
            PhysicalTable physical = answer.table();
            return physical == null
                    ? answer.result()
                    : ConditionalResult.of(
                            statement,
                            answer.result(),
                            physical,
                            rows.get(0).get(0).changes().get(0).key(),
                            caller);
        });
    }

    private ConditionalWrite conditional(List<List<RowWrite>> rows) {
        TableStatement first = routed.get(0).statement();
        List<RowWrite> all = rows.stream().flatMap(List::stream).toList();
        if (rows.stream().anyMatch(List::isEmpty)
                || all.stream()
                                .map(row -> row.changes().get(0).partition())
                                .distinct()
                                .count()
                        > 1) {
            throw new InvalidRequestException(
                    first.table().name(), "a write with a condition must be on one partition.");
        }
        RequestOptions options = caller.options(statement);
        ConsistencyLevel serial = Objects.requireNonNullElseGet(
                options.serialConsistency(),
                () -> DefaultConsistencyLevel.valueOf(
                        caller.profile(statement).getString(DefaultDriverOption.REQUEST_SERIAL_CONSISTENCY)));
        return new ConditionalWrite(
                first.owner().writer(first.table()),
                all,
                request.batchType() != null,
                options.withSerialConsistency(serial));
    }

    /** For rows that turn out to be in LEGACY; null if the statement as it was given would not do for those. */
    private @Nullable Supplier<CompletableFuture<AsyncResultSet>> untouched() {
        for (Routed each : routed) {
            if (!each.statement().owner().hasOwnTable() || binder(each).generatesKey()) {
                return null;
            }
        }
        return () -> new Untouched(caller.unrouted()).write(statement);
    }

    private static WriteBinder binder(Routed each) {
        return (WriteBinder) ((Analysis.Bound) each.analysis().join()).binder();
    }

    private Workers workers() {
        return routed.get(0).statement().owner().workers();
    }
}
