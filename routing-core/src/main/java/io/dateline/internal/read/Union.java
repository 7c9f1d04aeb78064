package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows from a few sources at a time, from whichever has some. */
final class Union implements Source {
    private static final int WIDTH = 24;
    private static final int WIDTH_WHEN_SPARSE = 100;

    private final Deque<Iterator<Step>> unopened = new ArrayDeque<>();
    private final Function<Step, Source> open;
    private final Deque<Source> opened = new ArrayDeque<>();

    private final int steps;
    private final int width;

    /** Null once it has been told of this read. */
    private @Nullable Sparseness history;

    private long rows;

    /** Takes the earlier reads to go by, and to add this one to, if any. */
    Union(Step.Union union, Function<Step, Source> open, @Nullable Sparseness history) {
        this.steps = union.steps().size();
        boolean sparse = history != null && history.expectedSteps() > 0;
        this.unopened.push((sparse ? union.sparse() : union.steps()).iterator());
        this.width = sparse ? WIDTH_WHEN_SPARSE : WIDTH;
        this.open = open;
        this.history = history;
    }

    /** Nested unions are flattened, so that one width bounds them all. */
    @Override
    public void start() {
        while (opened.size() < width && !unopened.isEmpty()) {
            if (!unopened.element().hasNext()) {
                unopened.pop();
                continue;
            }
            Step step = unopened.element().next();
            if (step instanceof Step.Union nested) {
                unopened.push(nested.steps().iterator());
            } else {
                opened.add(open.apply(step));
                opened.getLast().start();
            }
        }
    }

    @Override
    public @Nullable Cells poll() {
        start();
        for (int blocked = 0; blocked < opened.size(); ) {
            Cells row = opened.element().poll();
            if (row != null) {
                if (++rows > (long) Sparseness.FEW_ROWS * steps) {
                    report(0);
                }
                return row;
            }
            Source source = opened.remove();
            if (source.blockedOn() == null) {
                start();
                blocked = 0;
            } else {
                opened.add(source);
                blocked++;
            }
        }
        if (opened.isEmpty()) {
            report(steps);
        }
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return opened.isEmpty()
                ? null
                : CompletableFuture.anyOf(opened.stream().map(Source::blockedOn).toArray(CompletableFuture<?>[]::new));
    }

    private void report(int sparseSteps) {
        if (history != null) {
            history.observe(sparseSteps);
            history = null;
        }
    }
}
