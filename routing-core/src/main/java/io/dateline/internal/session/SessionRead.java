package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Dialect;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Split;
import io.dateline.internal.bind.SelectBinder;
import io.dateline.internal.bind.Selectors;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.model.View;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Computed;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.query.Selection;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Guardrails;
import io.dateline.internal.store.Observation;
import io.dateline.internal.store.ReadLimits;
import io.dateline.internal.write.SerialRead;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a SELECT on a routed table. It goes to the application's own table untouched if that can answer it, to one
 * other physical table if one can, and otherwise becomes a query.
 */
final class SessionRead {
    private final Statement<?> statement;
    private final TableStatement routed;
    private final SessionTable owner;
    private final Table table;
    private final Caller caller;
    private final @Nullable Position position;
    private @Nullable SelectBinder binder;
    private List<@Nullable ByteBuffer> values = List.of();
    private @Nullable RowKey row;
    private @Nullable Query query;

    SessionRead(Statement<?> statement, TableStatement routed, Caller caller) {
        this.statement = statement;
        this.routed = routed;
        this.owner = routed.owner();
        this.table = routed.table();
        this.caller = caller;
        SourceCatalog legacy = owner.catalogs().legacy();
        this.position = Position.of(
                statement.getPagingState(),
                legacy == null || legacy.store().capabilities().dialect() == Dialect.CASSANDRA);
    }

    CompletableFuture<AsyncResultSet> run() {
        return owner.workers().then(routed.analysis(caller), analysis -> {
            binder = analysis instanceof Analysis.Bound bound ? (SelectBinder) bound.binder() : null;
            owner.noteUse(analysis);
            if (owner.hasOwnTable()
                    && !Position.isDatelines(statement.getPagingState())
                    && !isSerial()
                    && isAllInLegacyStore(owner.routes().current())
                    && mayGoDirect(analysis)) {
                // The store checks this statement itself.
                return confirmed(
                        Routes::phases,
                        routes -> isAllInLegacyStore(routes) ? untouched(routes.phases(), analysis) : run());
            } else if (!mayGoDirect(analysis) || analysis instanceof Analysis.Invalid) {
                return routed.refuse(analysis, caller);
            }
            return owner.workers().then(routed.definitions(caller), checked -> run(analysis, checked));
        });
    }

    /** Sends the statement as it is to the application's own table. */
    static CompletableFuture<AsyncResultSet> untouched(
            SessionTable owner, Statement<?> statement, Set<Phase> phases, Caller caller) {
        Observation observation = owner.observeRead(phases);
        long start = System.nanoTime();
        CompletableFuture<AsyncResultSet> answer = new Untouched(caller.unrouted()).send(statement);
        answer.whenComplete((page, error) -> {
            // Sync gives way to the application by this figure.
            owner.catalogs().home().latency().record(System.nanoTime() - start);
            observation.end(error);
        });
        return answer;
    }

    private CompletableFuture<AsyncResultSet> run(Analysis analysis, Definitions checked) {
        values = Caller.counted(
                caller.values(statement, checked::variables),
                checked.variables().size());
        row = binder == null ? null : binder.where().row(values);
        Function<Routes, CompletableFuture<AsyncResultSet>> read = routes -> read(routes, analysis, checked);
        ConsistencyLevel level = caller.options(statement).consistency();
        if (level == null || !level.isSerial()) {
            return confirmed(this::phases, read);
        }
        Selection selection = binder == null
                ? null
                : owner.queries().bind(table, query(), List.of()).selection();
        if (selection == null
                || table.isView()
                || selection.isScan()
                || selection.partitions().size() > 1) {
            throw new InvalidRequestException(
                    table.name(),
                    "a read at a serial level must name one partition of a table, in CQL that can be routed.");
        }
        return selection.partitions().isEmpty() || selection.ranges().isEmpty()
                ? confirmed(this::phases, read)
                : new SerialRead(
                                owner.writer(table),
                                selection.partitions().get(0),
                                selection.ranges().size() == 1
                                        ? selection.ranges().get(0)
                                        : KeyRange.ALL,
                                level)
                        .run(read);
    }

    private CompletableFuture<AsyncResultSet> read(Routes routes, Analysis analysis, Definitions checked) {
        Set<Phase> phases = phases(routes);
        Role role = onlyPrimary(phases);
        if (role == null || (role == Role.LEGACY && owner.catalogs().legacy() == null)) {
            return asQuery(routes, analysis, checked);
        }
        Layout layout =
                role == Role.LEGACY ? table.spec().legacy() : table.spec().target();
        if (row == null && layout.split() != Split.NONE) {
            return asQuery(routes, analysis, checked);
        }
        TimeRange times = row == null ? TimeRange.ALL : TimeRange.at(table.timeOf(row));
        return owner.workers().then(owner.catalogs().side(role, table, times), side -> {
            PhysicalTable physical = row != null
                    ? side.tables().homeOf(row, times.from())
                    : side.tables().tables().stream()
                            .filter(PhysicalTable::isPlain)
                            .findFirst()
                            .orElse(null);
            ByteBuffer state = position instanceof Position.InStore stored
                            && physical != null
                            && stored.origin() == Position.originOf(side, physical)
                    ? stored.state()
                    : null;
            if (physical == null
                    || (position != null && state == null)
                    || !hasIndexes(physical)
                    || !canAnswer(side, routed.directRead(physical, caller))) {
                return asQuery(routes, analysis, checked);
            } else if (role == Role.LEGACY && owner.hasOwnTable()) {
                return untouched(phases, analysis);
            } else if (needsLargerPage(side.store().limits())) {
                return asQuery(routes, analysis, checked);
            }
            DirectRead direct = routed.directRead(physical, caller);
            if (!direct.hasIn() || binder == null || position != null) {
                return sent(direct.send(statement, side, values, row, state, caller), phases, analysis);
            }
            // A query divides an IN that is too long for the store, whether that is known already or shows now.
            return exceeds(side.store().limits())
                    ? asQuery(routes, analysis, checked)
                    : sent(direct.send(statement, side, values, row, null, caller), phases, analysis)
                            .exceptionallyComposeAsync(
                                    error -> Guardrails.refusedIn(Futures.unwrap(error))
                                            ? asQuery(routes, analysis, checked)
                                            : CompletableFuture.failedFuture(error),
                                    owner.workers().compute());
        });
    }

    private CompletableFuture<AsyncResultSet> sent(
            CompletableFuture<AsyncResultSet> read, Set<Phase> phases, Analysis analysis) {
        Observation observation = owner.observeRead(phases);
        return followed(read, phases, analysis).whenComplete((page, error) -> observation.end(error));
    }

    /**
     * Whether the caller counts on one page, which the store's limit on pages would cut short, or which Cassandra would then
     * refuse to order. A query fills the page from smaller ones.
     */
    private boolean needsLargerPage(ReadLimits limits) {
        if (binder == null || row != null || position != null || caller.pageSize(statement) <= limits.pageRows()) {
            return false;
        }
        int limit = binder.limit(values);
        return limit <= caller.pageSize(statement) && (limit > limits.pageRows() || binder.ordersPartitions());
    }

    private boolean exceeds(ReadLimits limits) {
        Selection selection =
                owner.queries().bind(table, query().limit(1), List.of()).selection();
        return selection.partitions().size() > limits.partitions()
                || selection.ranges().size() > limits.product();
    }

    /** A store that lacks an index would scan, and might compare in another way. A query knows what to do then. */
    private boolean hasIndexes(PhysicalTable physical) {
        return row != null
                || (binder == null ? table.accessPaths() : binder.accessPaths())
                        .stream().allMatch(path -> path instanceof View || physical.has(path));
    }

    /** Keyspaces lacks aggregates and much else, which a query does without. */
    private boolean canAnswer(Side side, DirectRead read) {
        return read.isPossible()
                && (binder == null
                        || side.isApplicationsOwn()
                        || !side.store().capabilities().isKeyspaces()
                        || (row != null && read.isOfColumns()));
    }

    private CompletableFuture<AsyncResultSet> untouched(Set<Phase> phases, Analysis analysis) {
        return followed(untouched(owner, statement, phases, caller), phases, analysis);
    }

    /** Once a read has gone straight to one store, it is noted if it needs one table, and may be sampled. */
    private CompletableFuture<AsyncResultSet> followed(
            CompletableFuture<AsyncResultSet> read, Set<Phase> phases, Analysis analysis) {
        SelectBinder bound = binder;
        if (bound != null
                && !table.isView()
                && position == null
                && (phases.contains(Phase.SHADOW_READ) || phases.contains(Phase.READ_TARGET))) {
            owner.queries().sample(() -> {
                List<@Nullable ByteBuffer> given = caller.values(
                        statement, () -> routed.definitions(caller).join().variables());
                return bound.bind(given).limit(Math.min(bound.limit(given), caller.pageSize(statement)));
            });
        }
        return bound != null ? read : read.whenComplete((page, error) -> owner.noteUnlessInvalid(analysis, error));
    }

    private CompletableFuture<AsyncResultSet> asQuery(Routes routes, Analysis analysis, Definitions checked) {
        SelectBinder bound = binder;
        if (bound == null) {
            throw position != null && onlyPrimary(routes.phases()) != null
                    ? moved()
                    : routed.refusal(((Analysis.Unroutable) analysis).statement());
        }
        Selectors selectors = routed.selectors(bound, checked);
        List<Computed> computed = selectors.computed(values);
        if (!computed.isEmpty() && table.legacyKind().hasOwnWriters() && onlyPrimary(phases(routes)) != Role.TARGET) {
            throw new InvalidRequestException(
                    table.name(),
                    "its legacy is supplied as code, so only columns and their aggregates can be selected.");
        }
        Query selected = query().select(selectors.fields());
        int pageSize = caller.pageSize(statement);
        Position.AfterRow after = position instanceof Position.InStore stored
                ? converted(stored, selected, computed, routes)
                : (Position.AfterRow) position;
        int remaining = after == null ? bound.limit(values) : after.remaining();
        if (remaining == 0) {
            return completedFuture(
                    caller.result(checked.results(), new ArrayDeque<>(), caller.info(statement, null, null)));
        } else if (bound.ordersPartitions()
                && (remaining > pageSize || (selected.isAggregation() && pageSize != Integer.MAX_VALUE))) {
            throw new InvalidRequestException(
                    table.name(),
                    "as in Cassandra, a query with ORDER BY and an IN on the partition key cannot be paged. Give it a LIMIT that fits one page.");
        }
        Query page = selected.after(after == null ? null : after.cursor());
        if (page.nearest().isEmpty()) {
            page = page.limit(Math.min(remaining, pageSize));
        } else if (remaining < Integer.MAX_VALUE) {
            // As in Cassandra, a vector search has one page.
            page = page.limit(remaining);
        } else {
            throw new InvalidRequestException(table.name(), "a vector search needs a LIMIT.");
        }
        return owner.queries()
                .page(table, page, computed, caller.options(statement), routes)
                .thenApply(found -> {
                    Queue<List<@Nullable ByteBuffer>> rows =
                            new ArrayDeque<>(found.items().size());
                    found.items().forEach(item -> rows.add(selectors.present(item, checked.selected())));
                    ByteBuffer next = found.hasNext() && remaining > rows.size()
                            ? new Position.AfterRow(found.nextCursor().orElseThrow(), remaining - rows.size())
                                    .toPagingState()
                            : null;
                    return caller.result(checked.results(), rows, caller.info(statement, next, null));
                });
    }

    /** A scan's order belongs to the table that it began in, so only a read by key can go on in another. */
    private Position.AfterRow converted(
            Position.InStore stored, Query selected, List<Computed> computed, Routes routes) {
        BoundQuery bound = owner.queries().bind(table, selected, computed);
        CassandraPagingState state = bound.selection().partitions().stream()
                .findFirst()
                .filter(any -> stored.cassandra()
                        && !selected.isAggregation()
                        && !requireNonNull(binder).select().distinct())
                .flatMap(first -> CassandraPagingState.read(table, first, stored.state()))
                .orElseThrow(this::moved);
        return new Position.AfterRow(
                Cursor.of(bound, routes, new Cells(Arrays.copyOf(state.last().toArray(), table.size()))),
                state.remaining());
    }

    private InvalidRequestException moved() {
        return new InvalidRequestException(
                table.name(),
                "the paging state is malformed, or its read cannot go on now that the rows have moved. Start the read again.");
    }

    private CompletableFuture<AsyncResultSet> confirmed(
            Function<Routes, Set<Phase>> phases, Function<Routes, CompletableFuture<AsyncResultSet>> read) {
        return owner.workers().then(owner.routes().confirmed(phases), read);
    }

    private Set<Phase> phases(Routes routes) {
        if (binder == null || routes.phases().size() == 1) {
            return routes.phases();
        }
        return row != null
                ? Set.of(routes.phaseOf(table, row))
                : new Router(owner.queries().bind(table, query().limit(1), List.of()), routes).phases();
    }

    private Query query() {
        if (query == null) {
            query = requireNonNull(binder).bind(values);
        }
        return query;
    }

    private boolean isSerial() {
        ConsistencyLevel level = caller.options(statement).consistency();
        return level != null && level.isSerial();
    }

    private static boolean mayGoDirect(Analysis analysis) {
        return !(analysis instanceof Analysis.Unroutable found)
                || found.statement().needsOneTable();
    }

    private static boolean isAllInLegacyStore(Routes routes) {
        return onlyPrimary(routes.phases()) == Role.LEGACY;
    }

    /** The store that serves the reads of all these phases; null if there is no such store. */
    private static @Nullable Role onlyPrimary(Set<Phase> phases) {
        Role only = null;
        for (Phase phase : phases) {
            if (only != null && only != Role.primaryIn(phase)) {
                return null;
            }
            only = Role.primaryIn(phase);
        }
        return only;
    }
}
