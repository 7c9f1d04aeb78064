package io.dateline.internal.shadow;

import io.dateline.Query;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Cells;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.read.Reader;
import io.dateline.internal.read.Reading;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs queries on this thread, apart from the application's requests and within a time limit. */
final class ShadowRunner {
    /** The replay is given up, for a reason that says nothing of the target. */
    static final class Shed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Shed() {
            super(null, null, false, false);
        }
    }

    private final Reader reader;
    private final Duration timeout;
    private volatile boolean closed;

    ShadowRunner(Reader reader, Duration timeout) {
        this.reader = reader;
        this.timeout = timeout;
    }

    BoundQuery bind(Query query) {
        return reader.bind(query);
    }

    /** Reads as callers are served in SHADOW_READ. A query too long to repeat within the time limit is shed. */
    Answer legacy(List<BoundQuery> reads, ShadowRoutes routes, Answer into, Shape shape) {
        try {
            return read(reads, routes.fromLegacy(), into, shape, timeout);
        } catch (TimeoutException e) {
            throw new Shed();
        }
    }

    /** Reads as callers are served in READ_TARGET. */
    Answer target(List<BoundQuery> reads, ShadowRoutes routes, Answer into, Shape shape, long legacyNanos) {
        try {
            return read(reads, routes.fromTarget(), into, shape, timeout.plusNanos(legacyNanos));
        } catch (TimeoutException e) {
            throw new StoreException(
                    "The target store took over %d ms longer than legacy.".formatted(timeout.toMillis()), e);
        }
    }

    void close() {
        closed = true;
    }

    private Answer read(List<BoundQuery> reads, Routes routes, Answer into, Shape shape, Duration limit)
            throws TimeoutException {
        CompletableFuture<Boolean> timer =
                new CompletableFuture<Boolean>().orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS);
        try {
            for (BoundQuery query : reads) {
                read(query, routes, into, shape, timer);
            }
            return into;
        } catch (RuntimeException e) {
            if (closed) {
                throw new Shed();
            }
            if (timer.isDone()) {
                throw new TimeoutException();
            }
            throw e;
        } finally {
            timer.complete(true);
        }
    }

    /** Counts planning, fetching, merging and decompressing as the query's time, as a caller would, but not digests. */
    private void read(BoundQuery query, Routes routes, Answer into, Shape shape, CompletableFuture<?> timer) {
        long start = System.nanoTime();
        CompletableFuture<Reading> opening = reader.open(
                query, routes, RequestOptions.of(query.query().consistency().orElse(null), null), this::apart);
        timer.whenComplete((done, late) -> opening.cancel(false));
        try (Reading reading = Futures.await(opening)) {
            timer.whenComplete((done, late) -> reading.close());
            for (Cells row = reading.next(); row != null; row = reading.next()) {
                Cells decoded = shape.copy(row).cells();
                into.took(System.nanoTime() - start);
                into.add(decoded);
                start = System.nanoTime();
                if (closed) {
                    throw new Shed();
                }
            }
        }
        into.took(System.nanoTime() - start);
    }

    private StoreClient apart(StoreClient store) {
        if (closed || store.isBusy()) {
            throw new Shed();
        }
        return store.apart();
    }
}
