package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.InvalidRequestException;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.read.Reader;
import io.dateline.internal.read.Reading;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Delivers a read as a list, a stream or a page. */
final class Results {
    private final Reader reader;
    private final RouteSource routes;
    private final Workers workers;

    Results(Reader reader, RouteSource routes, Workers workers) {
        this.reader = reader;
        this.routes = routes;
        this.workers = workers;
    }

    List<Row> list(Query query) {
        return read(query, Results::rows);
    }

    CompletableFuture<List<Row>> listAsync(Query query) {
        return readAsync(() -> query, Results::rows);
    }

    Page<Row> page(Query query) {
        return read(withLookahead(query), Results::page);
    }

    CompletableFuture<Page<Row>> pageAsync(Query query) {
        return readAsync(() -> withLookahead(query), Results::page);
    }

    String explain(Query query) {
        return Futures.await(open(query)).plan().toString();
    }

    Stream<Row> stream(Query query) {
        Reading reading = Futures.await(open(query));
        Spliterator<Row> rows =
                new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL) {
                    @Override
                    public boolean tryAdvance(Consumer<? super Row> action) {
                        Cells row = reading.next();
                        if (row != null) {
                            action.accept(reading.plan().query().present(row));
                        }
                        return row != null;
                    }
                };
        return StreamSupport.stream(rows, false).onClose(reading::close);
    }

    private CompletableFuture<Reading> open(Query query) {
        return reader.open(reader.bind(query), routes.current());
    }

    private <T> T read(Query query, BiFunction<Plan, List<Cells>, T> deliver) {
        try (Reading reading = Futures.await(open(query))) {
            List<Cells> rows = new ArrayList<>();
            for (Cells row = reading.next(); row != null; row = reading.next()) {
                rows.add(row);
            }
            return deliver.apply(reading.plan(), rows);
        }
    }

    private <T> CompletableFuture<T> readAsync(Supplier<Query> query, BiFunction<Plan, List<Cells>, T> deliver) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Futures.attempt(() -> open(query.get()))
                .thenCompose(reading -> {
                    result.whenComplete((value, error) -> reading.close());
                    return reading.nextAsync(Integer.MAX_VALUE)
                            .thenApplyAsync(rows -> deliver.apply(reading.plan(), rows), workers.compute());
                })
                .whenCompleteAsync(Futures.completing(result), workers.compute());
        return result;
    }

    private static List<Row> rows(Plan plan, List<Cells> rows) {
        return rows.stream().map(plan.query()::present).toList();
    }

    /** One row more than the page shows whether another page follows. */
    private static Query withLookahead(Query query) {
        long size = query.limit().orElse(0);
        if (size < 1) {
            throw new InvalidRequestException("A page needs a size. Give the query a limit of at least 1.");
        }
        return query.limit((int) Math.min(size + 1, Integer.MAX_VALUE));
    }

    private static Page<Row> page(Plan plan, List<Cells> rows) {
        boolean hasNext = rows.size() == plan.query().query().limit().orElseThrow();
        List<Cells> shown = hasNext ? rows.subList(0, rows.size() - 1) : rows;
        return new Page<>(
                rows(plan, shown), hasNext, index -> Cursor.of(plan.query(), plan.routes(), shown.get(index)));
    }
}
