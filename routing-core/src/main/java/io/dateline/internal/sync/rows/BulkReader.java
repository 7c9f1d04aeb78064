package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.connection.FrameTooLongException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import io.dateline.Dialect;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.store.BulkSessions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.ExcessiveReadException.Excess;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends the requests of one page or one look-up, and tells those that covered too much from those that failed. */
final class BulkReader {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    /** Cassandra builds a whole answer in memory, even one that the client will discard. */
    private static final int CASSANDRA_ROWS = 500;

    /** On the application's own session, only the number of rows limits an answer. */
    private static final int UNGUARDED_ROWS = 2;

    static final int MOST_ROWS = 5_000;

    private final StoreClient store;
    private final StoreClient client;
    private final @Nullable ConsistencyLevel level;
    private final int mostRows;

    /** Blocks while it connects. */
    BulkReader(StoreClient store, @Nullable ConsistencyLevel level) {
        Optional<StoreClient> guarded = store.bulkReader();
        this.store = store;
        this.client = guarded.orElse(store);
        this.level = level;
        this.mostRows = guarded.isEmpty() ? UNGUARDED_ROWS : isCassandra() ? CASSANDRA_ROWS : MOST_ROWS;
    }

    /** The most rows to have asked for at any time. */
    int mostRows() {
        return mostRows;
    }

    /** Fails with an {@link ExcessiveReadException} or a {@link io.dateline.StoreException}. */
    CompletableFuture<AsyncResultSet> read(
            PhysicalTable physical,
            String cql,
            List<? extends @Nullable ByteBuffer> values,
            int rows,
            @Nullable ByteBuffer pagingState) {
        return send(physical, cql, values, rows, pagingState)
                .exceptionallyCompose(
                        error -> CompletableFuture.failedFuture(explain(physical, Futures.unwrap(error))));
    }

    /**
     * Throws unless the store can answer for the token next to this one. Protocol v4 does not say why a replica gave
     * up, and this tells a partition's tombstones from a fault of the table or the node.
     */
    void requireReadableBeside(RowFormat format, Tokens tokens, BigInteger token) {
        PhysicalTable physical = format.physical();
        String cql = "%s WHERE token(%s) = ?".formatted(format.select(), String.join(", ", physical.partitionCql()));
        Futures.await(send(physical, cql, List.of(tokens.encode(token.flipBit(0))), 1, null));
    }

    private CompletableFuture<AsyncResultSet> send(
            PhysicalTable physical,
            String cql,
            List<? extends @Nullable ByteBuffer> values,
            int rows,
            @Nullable ByteBuffer pagingState) {
        return client.execute(
                physical.name(),
                () -> client.bind(cql, values)
                        .thenApply(builder -> builder.setIdempotence(true)
                                .setConsistencyLevel(level)
                                .setTimeout(client.isForBulkWork() ? TIME_LIMIT : null)
                                .setPageSize(Math.min(rows, mostRows))
                                .setPagingState(pagingState)
                                .build()),
                Deadline.in(TIME_LIMIT));
    }

    private Throwable explain(PhysicalTable physical, Throwable error) {
        Throwable cause = error.getCause();
        if (cause instanceof FrameTooLongException) {
            String message = "It cannot be read from %s, since it is larger than the %d MB that sync reads at once."
                    + " Shrink the row, or run the job in a process whose heap is 32 times its size, up to 256 MB a row.";
            return new ExcessiveReadException(
                    Excess.BYTES, message.formatted(physical, BulkSessions.ANSWER_BYTES >> 20), cause);
        }
        if (cause instanceof ReadFailureException && isCassandra()) {
            String message =
                    "It cannot be read from %s. A replica gives up on it, as Cassandra does when one read meets"
                            + " too many tombstones; the node's log has the count. Compact the table once they are older than"
                            + " gc_grace_seconds, or raise tombstone_failure_threshold on the nodes, and run the job again.";
            return new ExcessiveReadException(Excess.TOMBSTONES, message.formatted(physical), cause);
        }
        if (cause instanceof AllNodesFailedException all && all.getAllErrors().isEmpty() && store.isForBulkWork()) {
            store.discard(client);
        }
        return error;
    }

    private boolean isCassandra() {
        return store.capabilities().dialect() == Dialect.CASSANDRA;
    }
}
