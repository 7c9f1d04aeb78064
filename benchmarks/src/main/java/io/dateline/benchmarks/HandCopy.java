package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;

/**
 * A copy written for this one table: parallel scans that fetch a page ahead, raw bytes, and same-partition batches. It
 * keeps no ledger.
 */
final class HandCopy {
    private static final int SCANS = 4;
    private static final String INSERT = "INSERT INTO %s (dateline_bucket, account, at, vehicle, lat, lon, speed) "
            + "VALUES (?, ?, ?, ?, ?, ?, ?) USING TIMESTAMP ?";

    private final CqlSession legacy;
    private final CqlSession target;
    private final HandWritten statements;
    private final PreparedStatement select;

    /** What the copy asks legacy for, besides the values. */
    enum Stamps {
        /** It knows that a row's cells were written together and never expire. */
        ONE_WRITE_TIME("writetime(speed)"),
        /** What it must read to find that out, as Dateline does. */
        EVERY_CELL("writetime(speed), writetime(vehicle), writetime(lat), writetime(lon), "
                + "ttl(speed), ttl(vehicle), ttl(lat), ttl(lon)");

        private final String selectors;

        Stamps(String selectors) {
            this.selectors = selectors;
        }
    }

    HandCopy(CqlSession legacy, CqlSession target, Stamps stamps) {
        this.legacy = legacy;
        this.target = target;
        this.statements = new HandWritten(target);
        this.select = legacy.prepare("SELECT account, at, vehicle, lat, lon, speed, " + stamps.selectors
                + " FROM position " + "WHERE token(account) > ? AND token(account) <= ?");
    }

    void copy() {
        long width = Long.divideUnsigned(-1, SCANS);
        IntStream.range(0, SCANS)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> copy(
                                Long.MIN_VALUE + i * width,
                                i == SCANS - 1 ? Long.MAX_VALUE : Long.MIN_VALUE + (i + 1) * width),
                        scan -> new Thread(scan).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void copy(long after, long upTo) {
        CompletionStage<AsyncResultSet> next = legacy.executeAsync(select.bind(after, upTo));
        while (next != null) {
            AsyncResultSet page = next.toCompletableFuture().join();
            next = page.hasMorePages() ? page.fetchNextPage() : null;
            write(page.currentPage());
        }
    }

    private void write(Iterable<Row> rows) {
        HandInserts inserts = new HandInserts(month -> statements.prepare(INSERT, month));
        for (Row row : rows) {
            ByteBuffer account = requireNonNull(row.getBytesUnsafe(0));
            inserts.add(
                    account.getLong(account.position()),
                    requireNonNull(row.getBytesUnsafe(1)),
                    row.getBytesUnsafe(2),
                    row.getBytesUnsafe(3),
                    row.getBytesUnsafe(4),
                    row.getBytesUnsafe(5),
                    row.getBytesUnsafe(6));
        }
        inserts.send(target);
    }
}
