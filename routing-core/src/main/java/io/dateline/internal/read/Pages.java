package io.dateline.internal.read;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Step;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows of one statement, page by page. Only the lack of a paging state ends them: a page may be empty. */
final class Pages implements Source {
    private static final int GROWTH = 4;

    private final Requests requests;
    private final Select select;
    private final Predicate<Cells> keep;
    private final boolean prefetch;
    private final int largest;
    private int size;
    private Iterator<Row> rows = Collections.emptyIterator();
    private @Nullable ByteBuffer pagingState;
    private @Nullable CompletableFuture<AsyncResultSet> pending;
    private boolean more = true;

    Pages(Requests requests, Select select, Step.PageSize pages, boolean prefetch, Predicate<Cells> keep) {
        this.requests = requests;
        this.select = select;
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
            pending = requests.send(select, Math.min(size, select.rowsThatFit(largest)), pagingState);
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
}
