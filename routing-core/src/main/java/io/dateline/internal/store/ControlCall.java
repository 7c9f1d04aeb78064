package io.dateline.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import com.datastax.oss.driver.api.core.servererrors.WriteFailureException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * One control statement, with its retries. It is sent again if a guardrail refused its page size or its level, if its table
 * has not yet reached every node, and, if it may be repeated, for as long as the store throttles it within its time-out.
 */
final class ControlCall {
    private static final Pattern SCHEMA_LAG =
            Pattern.compile("Unknown CF|Unknown keyspace/cf|unconfigured table|table \\S+ does not exist");
    private static final Duration SCHEMA_LAG_PAUSE = Duration.ofMillis(200);
    private static final int SCHEMA_LAG_RETRIES = 5;
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));

    private final StoreClient store;
    private final String table;
    private final Statement<?> statement;
    private final boolean repeatable;
    private final Deadline timeoutEnds;
    private int lags;
    private int throttles;

    ControlCall(StoreClient store, String table, Statement<?> statement, boolean repeatable) {
        this.store = store;
        this.table = table;
        this.statement = statement;
        this.repeatable = repeatable;
        this.timeoutEnds = Deadline.in(store.timeoutOf(statement));
    }

    CompletableFuture<List<Row>> start() {
        return attempt(statement);
    }

    private CompletableFuture<List<Row>> attempt(Statement<?> wanted) {
        Statement<?> sent = store.withAllowedPage(store.guardrails().atAllowedLevel(wanted));
        return Futures.attempt(() -> readAll(sent, new ArrayList<>()))
                .exceptionallyCompose(error -> retryOrFail(sent, Futures.unwrap(error)));
    }

    private CompletableFuture<List<Row>> retryOrFail(Statement<?> sent, Throwable error) {
        store.guardrails().learn(error);
        if (Guardrails.refusedPage(error, store.pageSizeOf(sent))
                || store.guardrails().learnLevel(error, sent)) {
            return attempt(sent);
        } else if (isSchemaLag(error) && lags++ < SCHEMA_LAG_RETRIES) {
            return Futures.after(SCHEMA_LAG_PAUSE).thenCompose(later -> attempt(sent));
        }
        Duration pause = BACKOFF.jittered(throttles++);
        Duration left = Duration.ofNanos(timeoutEnds.remainingNanos()).minus(pause);
        return repeatable && store.capabilities().isThrottling(error) && left.toMillis() > 0
                ? Futures.after(pause).thenCompose(later -> attempt(sent.setTimeout(left)))
                : failedFuture(store.failure(table, error));
    }

    /** A table that another instance is creating is listed a moment before every node can use it. */
    private boolean isSchemaLag(Throwable error) {
        // A replica that lacks the table reports only that it failed.
        boolean replicaFailed = error instanceof ReadFailureException || error instanceof WriteFailureException;
        return SCHEMA_LAG.matcher(String.valueOf(error.getMessage())).find()
                || (replicaFailed && Boolean.TRUE.equals(statement.isIdempotent()));
    }

    private CompletableFuture<List<Row>> readAll(Statement<?> page, List<Row> rows) {
        return store.session().executeAsync(page).toCompletableFuture().thenCompose(answer -> {
            answer.currentPage().forEach(rows::add);
            ByteBuffer more = answer.getExecutionInfo().getPagingState();
            return more == null ? completedFuture(rows) : readAll(page.setPagingState(more), rows);
        });
    }
}
