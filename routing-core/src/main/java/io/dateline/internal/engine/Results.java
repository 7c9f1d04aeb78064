package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.Observer;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.internal.catalog.SchemaRetries;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Computed;
import io.dateline.internal.read.Reader;
import io.dateline.internal.read.Reading;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.route.Routes;
import io.dateline.internal.session.Queries;
import io.dateline.internal.shadow.Sample;
import io.dateline.internal.shadow.ShadowReads;
import io.dateline.internal.store.Observation;
import io.dateline.internal.store.RequestOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers a read as a list, a stream or a page. */
final class Results implements Queries {
    private static final Logger LOG = LoggerFactory.getLogger(Results.class);
    private static final int SAMPLES_AT_ONCE = 8;

    private final Semaphore samples = new Semaphore(SAMPLES_AT_ONCE);
    private final Reader reader;
    private final SchemaRetries retries;
    private final ReadRoutes routes;
    private final ShadowReads shadow;
    private final Observer observer;
    private final Workers workers;

    Results(
            Reader reader,
            SchemaRetries retries,
            ReadRoutes routes,
            ShadowReads shadow,
            Observer observer,
            Workers workers) {
        this.reader = reader;
        this.retries = retries;
        this.routes = routes;
        this.shadow = shadow;
        this.observer = observer;
        this.workers = workers;
    }

    List<Row> list(Query query) {
        return retries.run(() -> read(query, Results::rows));
    }

    CompletableFuture<List<Row>> listAsync(Query query) {
        return readAsync(() -> query, Results::rows);
    }

    Page<Row> page(Query query) {
        return retries.run(() -> read(withLookahead(query), Results::page));
    }

    CompletableFuture<Page<Row>> pageAsync(Query query) {
        return readAsync(() -> withLookahead(query), Results::page);
    }

    @Override
    public BoundQuery bind(Table table, Query query, List<Computed> computed) {
        return reader.bind(table, query, computed);
    }

    @Override
    public CompletableFuture<Page<Row>> page(
            Table table, Query query, List<Computed> computed, RequestOptions options, Routes confirmed) {
        BoundQuery bound = bind(table, withLookahead(query), computed);
        Trace trace = trace(bound, confirmed, Observer.Operation.READ);
        return finish(
                new Begun(reader.open(bound, confirmed, options, UnaryOperator.identity()), trace),
                Results::page,
                new CompletableFuture<>());
    }

    /** The read is made again for the comparison, so a scan or an aggregate is left out. A read that is malformed has failed its caller already. */
    @Override
    public void sample(Supplier<Query> query) {
        if (!shadow.draws() || !samples.tryAcquire()) {
            return;
        }
        CompletableFuture.supplyAsync(() -> reader.bind(query.get()), workers.blocking())
                .thenCompose(bound -> {
                    Routes current = routes.current();
                    Sample sample = bound.selection().isScan() || bound.grouping() != null
                            ? null
                            : shadow.sample(bound, current, true);
                    return sample == null
                            ? completedFuture(true)
                            : finish(
                                    new Begun(reader.open(bound, current), new Trace(Observation.NONE, sample)),
                                    (reading, rows) -> true,
                                    new CompletableFuture<>());
                })
                .whenComplete((done, error) -> {
                    samples.release();
                    if (error != null) {
                        LOG.debug("A read was not sampled", error);
                    }
                });
    }

    String explain(Query query) {
        return Futures.await(reader.open(reader.bind(query), routes.current()))
                .plan()
                .toString();
    }

    Stream<Row> stream(Query query) {
        Streamed rows = new Streamed(query);
        return StreamSupport.stream(rows, false).onClose(rows::close);
    }

    /** A read's rows, one by one. Until the first is given, it can begin again under a new schema. */
    private final class Streamed extends Spliterators.AbstractSpliterator<Row> {
        private final Query query;
        private final long known = retries.known();
        private volatile Opened opened;
        private volatile boolean closed;
        private boolean begun;

        Streamed(Query query) {
            super(Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL);
            this.query = query;
            this.opened = retries.run(this::open);
        }

        @Override
        public boolean tryAdvance(Consumer<? super Row> action) {
            Row row = begun ? opened.next() : first();
            if (row != null) {
                action.accept(row);
            }
            return row != null;
        }

        void close() {
            closed = true;
            opened.close();
        }

        private @Nullable Row first() {
            begun = true;
            try {
                return opened.next();
            } catch (DatelineException e) {
                if (!Futures.await(retries.explains(e, known))) {
                    throw e;
                }
                return retries.run(() -> {
                    opened.close();
                    opened = open();
                    if (closed) {
                        opened.close();
                    }
                    return opened.next();
                });
            }
        }

        private Opened open() {
            Begun read = begin(query, Observer.Operation.STREAM);
            return new Opened(read.await(), read.trace());
        }
    }

    /** A read that has been planned. */
    private record Opened(Reading reading, Trace trace) {
        @Nullable
        Row next() {
            try {
                Cells cells = reading.next();
                Row row = cells == null ? null : reading.plan().query().present(cells);
                trace.streamed(cells);
                return row;
            } catch (RuntimeException e) {
                throw trace.failed(e);
            }
        }

        void close() {
            trace.closed();
            reading.close();
        }
    }

    /** A read that is being planned. */
    private record Begun(CompletableFuture<Reading> opening, Trace trace) {
        Reading await() {
            try {
                return Futures.await(opening);
            } catch (RuntimeException e) {
                throw trace.failed(e);
            }
        }

        <T> T deliver(Reading reading, List<Cells> rows, BiFunction<Reading, List<Cells>, T> deliver) {
            T result = deliver.apply(reading, rows);
            trace.listed(rows);
            return result;
        }
    }

    private Begun begin(Query query, Observer.Operation operation) {
        BoundQuery bound = reader.bind(query);
        Trace trace = trace(bound, routes.current(), operation);
        CompletableFuture<Routes> confirmed = routes.confirmed(seen -> new Router(bound, seen).phases());
        return new Begun(workers.then(confirmed, seen -> reader.open(bound, seen)), trace);
    }

    private Trace trace(BoundQuery bound, Routes current, Observer.Operation operation) {
        return new Trace(
                Observation.begin(
                        observer,
                        bound.table().spec().qualifiedName(),
                        operation,
                        () -> new Router(bound, current).phases()),
                shadow.sample(bound, current, false));
    }

    private <T> T read(Query query, BiFunction<Reading, List<Cells>, T> deliver) {
        Begun read = begin(query, Observer.Operation.READ);
        try (Reading reading = read.await().withinTimeout()) {
            List<Cells> rows = new ArrayList<>();
            for (Cells row = reading.next(); row != null; row = reading.next()) {
                rows.add(row);
            }
            return read.deliver(reading, rows, deliver);
        } catch (RuntimeException e) {
            throw read.trace().failed(e);
        }
    }

    private <T> CompletableFuture<T> readAsync(Supplier<Query> query, BiFunction<Reading, List<Cells>, T> deliver) {
        CompletableFuture<T> result = new CompletableFuture<>();
        retries.runAsync(() -> finish(begin(query.get(), Observer.Operation.READ), deliver, result))
                .whenCompleteAsync(Futures.completing(result), workers.compute());
        return result;
    }

    /** The read is closed when it ends, or earlier if the caller's future does. */
    private <T> CompletableFuture<T> finish(
            Begun read, BiFunction<Reading, List<Cells>, T> deliver, CompletableFuture<?> callers) {
        return read.opening()
                .thenCompose(reading -> {
                    callers.whenComplete((value, error) -> reading.close());
                    return reading.withinTimeout()
                            .nextAsync(Integer.MAX_VALUE)
                            .whenComplete((rows, error) -> reading.close())
                            .thenApplyAsync(rows -> read.deliver(reading, rows, deliver), workers.compute());
                })
                .whenComplete((value, error) -> read.trace().end(error));
    }

    private static List<Row> rows(Reading reading, List<Cells> rows) {
        Row[] presented = new Row[rows.size()];
        Arrays.setAll(presented, i -> reading.plan().query().present(rows.get(i)));
        return Collections.unmodifiableList(Arrays.asList(presented));
    }

    /** One row more than the page shows whether another page follows. A vector search has only one. */
    private static Query withLookahead(Query query) {
        long size = query.limit().orElse(0);
        if (size < 1) {
            throw new InvalidRequestException("A page needs a size. Give the query a limit of at least 1.");
        }
        return query.nearest().isPresent() ? query : query.limit((int) Math.min(size + 1, Integer.MAX_VALUE));
    }

    private static Page<Row> page(Reading reading, List<Cells> rows) {
        Query query = reading.plan().query().query();
        boolean hasNext =
                query.nearest().isEmpty() && rows.size() == query.limit().orElseThrow();
        List<Cells> shown = hasNext ? rows.subList(0, rows.size() - 1) : rows;
        return new Page<>(rows(reading, shown), hasNext, reading.cursors(shown));
    }
}
