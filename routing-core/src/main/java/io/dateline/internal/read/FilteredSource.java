package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Passes on the rows of a source that meet a test, after skipping some of them and up to a limit. */
final class FilteredSource implements Source {
    private final Source source;
    private final Predicate<Cells> keep;
    private long toSkip;
    private long toGive;

    private FilteredSource(Source source, Predicate<Cells> keep, long offset, long limit) {
        this.source = source;
        this.keep = keep;
        this.toSkip = offset;
        this.toGive = limit;
    }

    static Source filter(Source source, Predicate<Cells> keep) {
        return new FilteredSource(source, keep, 0, Long.MAX_VALUE);
    }

    static Source window(Source source, long offset, long limit) {
        return offset == 0 && limit == Long.MAX_VALUE ? source : new FilteredSource(source, row -> true, offset, limit);
    }

    @Override
    public void start() {
        if (toGive > 0) {
            source.start();
        }
    }

    @Override
    public @Nullable Cells poll() {
        while (toGive > 0) {
            Cells row = source.poll();
            if (row == null) {
                break;
            }
            if (keep.test(row) && toSkip-- <= 0) {
                toGive--;
                return row;
            }
        }
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return toGive > 0 ? source.blockedOn() : null;
    }
}
