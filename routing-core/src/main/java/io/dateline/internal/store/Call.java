package io.dateline.internal.store;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request, with its retries. An idempotent request is retried with backoff: until its deadline if the store is
 * throttling, and twice after a timeout. A request that the application waits for is retried after a timeout only
 * within its own time-out. One whose page a guardrail refuses is sent again with a smaller page. Cancelling the result cancels the request.
 */
final class Call {
    private static final int TIMEOUT_RETRIES = 2;
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));

    private final StoreClient store;
    private final Limiter limiter;
    private final String table;
    private final Supplier<CompletableFuture<? extends Statement<?>>> statement;
    private final Deadline deadline;
    private final CompletableFuture<AsyncResultSet> result = new CompletableFuture<>();
    private int attempts;
    private int timeouts;
    private boolean repeatable = true;
    private @Nullable Statement<?> last;
    private long sentAt;
    private @Nullable Deadline timeoutEnds;

    Call(
            StoreClient store,
            Limiter limiter,
            String table,
            Supplier<CompletableFuture<? extends Statement<?>>> statement,
            Deadline deadline) {
        this.store = store;
        this.limiter = limiter;
        this.table = table;
        this.statement = statement;
        this.deadline = deadline;
    }

    CompletableFuture<AsyncResultSet> start() {
        limiter.acquire(this::attempt);
        return result;
    }

    private void attempt() {
        if (result.isDone()) {
            limiter.release(false);
            return;
        }
        attempts++;
        Futures.attempt(() -> statement.get().thenCompose(bound -> send(store.withAllowedPage(bound))))
                .whenComplete((page, error) -> {
                    if (error == null) {
                        limiter.release(false);
                        result.complete(page);
                    } else {
                        retryOrFail(Futures.unwrap(error));
                    }
                });
    }

    private CompletableFuture<AsyncResultSet> send(Statement<?> bound) {
        if (deadline.hasPassed()) {
            return failedFuture(new TimeoutException("the request's deadline passed before it could be sent"));
        }
        repeatable = Boolean.TRUE.equals(bound.isIdempotent());
        last = bound;
        long start = System.nanoTime();
        sentAt = attempts == 1 ? start : sentAt;
        Statement<?> timed = timeoutEnds == null
                ? bound
                : bound.setTimeout(Duration.ofNanos(Math.max(1, timeoutEnds.remainingNanos())));
        CompletableFuture<AsyncResultSet> sent =
                store.session().executeAsync(timed).toCompletableFuture();
        sent.whenComplete((page, error) -> store.latency().record(System.nanoTime() - start));
        result.whenComplete((page, error) -> sent.cancel(false));
        return sent;
    }

    private boolean hasTimeAfter(Duration pause) {
        Duration timeout = last == null || store.isForBulkWork() ? Duration.ZERO : store.timeoutOf(last);
        timeoutEnds = timeout.isZero() ? null : new Deadline(sentAt + timeout.toNanos());
        return timeoutEnds == null || pause.toNanos() < timeoutEnds.remainingNanos();
    }

    private void retryOrFail(Throwable error) {
        boolean throttled = store.capabilities().isThrottling(error);
        boolean timedOut = error instanceof DriverTimeoutException
                || error instanceof ReadTimeoutException
                || error instanceof WriteTimeoutException;
        limiter.release(throttled || timedOut);
        Duration pause = BACKOFF.jittered(attempts - 1);
        store.guardrails().learn(error);
        if (last != null && Guardrails.refusedPage(error, store.pageSizeOf(last))) {
            start();
        } else if (repeatable
                && (throttled || (timedOut && timeouts++ < TIMEOUT_RETRIES && hasTimeAfter(pause)))
                && pause.toNanos() < deadline.remainingNanos()) {
            Futures.after(pause).thenRun(this::start);
        } else {
            result.completeExceptionally(store.failure(table, error));
        }
    }
}
