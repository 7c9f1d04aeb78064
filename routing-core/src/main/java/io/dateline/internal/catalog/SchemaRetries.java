package io.dateline.internal.catalog;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.DatelineException;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.SharedReload;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a request another attempt if it failed because the schema had changed unnoticed, as when a statement names a
 * column that has just been dropped. A request that succeeds pays one volatile read.
 */
public final class SchemaRetries {
    /** Enough for a drop and an add that each store learns of separately. */
    public static final int MOST_ATTEMPTS = 5;

    private final LiveTable live;
    private final SharedReload<Boolean> columns;
    private final SharedReload<Boolean> target;
    private final Workers workers;

    /** Takes what looks again at the store that gives the table its columns, and what looks at the target. */
    SchemaRetries(LiveTable live, Runnable followColumns, Runnable followTarget, Workers workers) {
        this.live = live;
        this.columns = reload(followColumns, workers);
        this.target = reload(followTarget, workers);
        this.workers = workers;
    }

    /** Runs a blocking request, which must take the present table each time. */
    public <T extends @Nullable Object> T run(Supplier<T> request) {
        for (int attempt = 1; ; attempt++) {
            long known = live.changes();
            try {
                return request.get();
            } catch (DatelineException e) {
                if (attempt == MOST_ATTEMPTS || !Futures.await(explains(e, known))) {
                    throw e;
                }
            }
        }
    }

    /** As {@link #run}. The first attempt begins on the caller's thread. */
    public <T extends @Nullable Object> CompletableFuture<T> runAsync(Supplier<CompletableFuture<T>> request) {
        return runAsync(request, 1);
    }

    /** Reads the table's schema again, after a change that this process has made. Takes whether the target should follow now. */
    public CompletableFuture<Boolean> lookAgain(boolean inTargetToo) {
        return (inTargetToo ? target : columns).afterNow();
    }

    /** What to give {@link #explains} for a request that begins now. */
    public long known() {
        return live.changes();
    }

    /**
     * Whether a failure is of a kind that a change of schema causes, and there has been one. Fails only if the target is
     * behind because it cannot be reached, since that outage is then what the caller should be told.
     */
    public CompletableFuture<Boolean> explains(Throwable error, long known) {
        Throwable failure = Futures.unwrap(error);
        Role store;
        if (failure.getCause() instanceof SchemaMismatch mismatch) {
            store = mismatch.store();
        } else if (failure instanceof StoreException refused && refused.getCause() instanceof InvalidQueryException) {
            store = refused.store() == Role.TARGET.asStores() ? Role.TARGET : Role.LEGACY;
        } else {
            return completedFuture(false);
        }
        return (store == Role.TARGET ? target : columns).afterNow().handle((done, unreachable) -> {
            if (unreachable != null) {
                Throwable cause = Futures.unwrap(unreachable);
                if (store == Role.TARGET && cause instanceof StoreException outage && live.changes() == known) {
                    throw outage;
                }
                failure.addSuppressed(cause);
            }
            return live.changes() != known;
        });
    }

    private <T extends @Nullable Object> CompletableFuture<T> runAsync(
            Supplier<CompletableFuture<T>> request, int attempt) {
        long known = live.changes();
        CompletableFuture<T> result = Futures.attempt(request);
        return attempt == MOST_ATTEMPTS
                ? result
                : result.exceptionallyCompose(error -> workers.then(
                        explains(error, known),
                        changed -> changed ? runAsync(request, attempt + 1) : failedFuture(error)));
    }

    private static SharedReload<Boolean> reload(Runnable follow, Workers workers) {
        return new SharedReload<>(
                () -> {
                    follow.run();
                    return true;
                },
                workers.blocking());
    }
}
