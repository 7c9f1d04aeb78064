package io.dateline.internal.read;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One read under way. It is driven by one thread at a time, but any thread may close it. */
public final class Reading implements AutoCloseable {
    private final Plan plan;
    private final Requests requests;
    private final Pipeline pipeline;
    private final Source rows;
    private final Workers workers;

    Reading(Plan plan, Requests requests, Pipeline pipeline, Source rows, Workers workers) {
        this.plan = plan;
        this.requests = requests;
        this.pipeline = pipeline;
        this.rows = rows;
        this.workers = workers;
    }

    public Plan plan() {
        return plan;
    }

    /** Has the caller's time-out bound the whole read from now on, and not only each request. The read must be closed. */
    public Reading withinTimeout() {
        requests.limitTime(plan.query().table().name());
        return this;
    }

    /** The cursor after each of these rows, which must be the first that this read gave. */
    public IntFunction<String> cursors(List<Cells> given) {
        return pipeline.cursors(given);
    }

    /** Waits for the next row, merging on this thread; null after the last. A failure closes the read. */
    public @Nullable Cells next() {
        try {
            while (true) {
                requests.checkNotCancelled();
                Cells row = rows.poll();
                CompletableFuture<?> blockedOn = row == null ? rows.blockedOn() : null;
                if (blockedOn == null) {
                    return row;
                }
                Futures.await(blockedOn);
            }
        } catch (RuntimeException e) {
            close();
            throw requests.explain(e);
        }
    }

    /** Takes rows on a worker thread, where the future also completes. Fewer than {@code most} means the end. */
    public CompletableFuture<List<Cells>> nextAsync(int most) {
        CompletableFuture<List<Cells>> result = new CompletableFuture<>();
        workers.compute().execute(() -> fill(new ArrayList<>(), most, result));
        return result;
    }

    /** Cancels the requests in flight. */
    @Override
    public void close() {
        requests.cancel();
    }

    private void fill(List<Cells> taken, int most, CompletableFuture<List<Cells>> result) {
        try {
            while (taken.size() < most) {
                Cells row = rows.poll();
                if (row != null) {
                    taken.add(row);
                    continue;
                }
                CompletableFuture<?> blockedOn = rows.blockedOn();
                if (blockedOn == null) {
                    break;
                }
                blockedOn.whenCompleteAsync((ready, error) -> fill(taken, most, result), workers.compute());
                return;
            }
            result.complete(taken);
        } catch (RuntimeException | Error e) {
            close();
            result.completeExceptionally(e instanceof RuntimeException failure ? requests.explain(failure) : e);
        }
    }
}
