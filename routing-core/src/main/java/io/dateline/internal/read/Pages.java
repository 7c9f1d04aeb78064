package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.OverloadedException;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import io.dateline.Dialect;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Step;
import io.dateline.internal.store.Guardrails;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows of one statement, page by page. Only the lack of a paging state ends them: a page may be empty. */
final class Pages implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(Pages.class);
    private static final int GROWTH = 4;

    private final Requests requests;
    private final Select select;
    private final @Nullable Select fallback;

    private final Predicate<Cells> keep;
    private final boolean prefetch;
    private final int largest;
    private volatile boolean fellBack;
    private int size;
    private Iterator<Row> rows = Collections.emptyIterator();
    private @Nullable ByteBuffer pagingState;
    private @Nullable CompletableFuture<AsyncResultSet> pending;
    private boolean more = true;

    /** Takes a statement with fewer filters to go on with if the store fails to apply them. {@code keep} must test those too. */
    Pages(
            Requests requests,
            Select select,
            @Nullable Select fallback,
            Step.PageSize pages,
            boolean prefetch,
            Predicate<Cells> keep) {
        this.requests = requests;
        this.select = select;
        this.fallback = fallback;
        this.size = pages.first();
        this.largest = pages.largest();
        this.prefetch = prefetch;
        this.keep = keep;
    }

    @Override
    public void start() {
        if (pagingState == null) {
            request();
        }
    }

    @Override
    public @Nullable Cells poll() {
        do {
            while (rows.hasNext()) {
                Cells row = select.cells(rows.next());
                if (keep.test(row)) {
                    return row;
                }
            }
            request();
        } while (turnPage());
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return pending;
    }

    private void request() {
        if (more && pending == null) {
            pending = send(Math.min(size, select.rowsThatFit(largest)), pagingState);
            size = (int) Math.min(largest, (long) size * GROWTH);
        }
    }

    private boolean turnPage() {
        if (pending == null || !pending.isDone()) {
            return false;
        }
        AsyncResultSet page = Futures.await(pending);
        pending = null;
        select.measure(page);
        rows = page.currentPage().iterator();
        pagingState = page.getExecutionInfo().getPagingState();
        more = pagingState != null;
        if (prefetch) {
            request();
        }
        return true;
    }

    /** Both statements fetch the same columns. Only Cassandra's paging state for one is known to suit the other. */
    private CompletableFuture<AsyncResultSet> send(int count, @Nullable ByteBuffer state) {
        Select other = fallback;
        if (other == null || fellBack) {
            return requests.send(other == null ? select : other, count, state);
        }
        return requests.send(select, count, state).exceptionallyCompose(error -> {
            Throwable cause = Futures.unwrap(error).getCause();
            if (!mayComeFromAFilter(cause)
                    || (state != null && requests.releaseOf(select.table()).dialect() != Dialect.CASSANDRA)) {
                return failedFuture(error);
            }
            if (!Guardrails.refusedIn(requireNonNull(cause))) {
                LOG.info(
                        "{} failed to apply a filter, so the client does for a while: {}",
                        select.table(),
                        cause.getClass().getSimpleName());
                select.avoid();
            }
            fellBack = true;
            return requests.send(other, count, state);
        });
    }

    /** A store may not allow a filter, and one that passes few rows can keep it from filling a page in time. */
    private static boolean mayComeFromAFilter(@Nullable Throwable error) {
        return error instanceof InvalidQueryException
                || error instanceof DriverTimeoutException
                || error instanceof ReadTimeoutException
                || error instanceof ReadFailureException
                || error instanceof OverloadedException;
    }
}
