package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows from a few sources at a time, from whichever has some. */
final class Union implements Source {
    private static final int WIDTH = 24;

    private final Deque<Iterator<Step>> unopened = new ArrayDeque<>();
    private final Function<Step, Source> open;
    private final Deque<Source> opened = new ArrayDeque<>();

    Union(List<Step> steps, Function<Step, Source> open) {
        this.unopened.push(steps.iterator());
        this.open = open;
    }

    /** Nested unions are flattened, so that one width bounds them all. */
    @Override
    public void start() {
        while (opened.size() < WIDTH && !unopened.isEmpty()) {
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
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return opened.isEmpty()
                ? null
                : CompletableFuture.anyOf(opened.stream().map(Source::blockedOn).toArray(CompletableFuture<?>[]::new));
    }
}
