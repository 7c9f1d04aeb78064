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

/**
 * One step after another. Under a limit each is opened only when it is needed, until several in a row prove empty;
 * without one, a few requests' worth are opened ahead.
 */
final class Concat implements Source {
    private static final int REQUESTS_AHEAD = 30;
    private static final int REQUESTS_AHEAD_WHEN_SPARSE = 100;
    private static final int EMPTY_STEPS_BEFORE_READING_AHEAD = 3;

    private final Iterator<Step> unopened;
    private final Function<Step, Source> open;
    private final boolean readsAhead;
    private final Deque<Opened> opened = new ArrayDeque<>();
    private int openRequests;
    private int emptySteps;
    private int requestsAhead = REQUESTS_AHEAD;
    private long rowsOfStep;

    private record Opened(Source source, int requests) {}

    Concat(List<Step> steps, Function<Step, Source> open, boolean readsAhead) {
        this.unopened = steps.iterator();
        this.open = open;
        this.readsAhead = readsAhead;
    }

    @Override
    public void start() {
        boolean ahead = readsAhead || emptySteps >= EMPTY_STEPS_BEFORE_READING_AHEAD;
        while (unopened.hasNext()
                && (opened.isEmpty() || (ahead && (opened.size() < 2 || openRequests < requestsAhead)))) {
            Step step = unopened.next();
            Source source = open.apply(step);
            source.start();
            opened.add(new Opened(
                    source, step instanceof Step.Merge merge ? merge.steps().size() : 1));
            openRequests += opened.getLast().requests();
        }
    }

    @Override
    public @Nullable Cells poll() {
        if (opened.isEmpty()) {
            start();
        }
        while (!opened.isEmpty()) {
            Source current = opened.element().source();
            Cells row = current.poll();
            if (row != null) {
                rowsOfStep++;
                return row;
            }
            if (current.blockedOn() != null) {
                return null;
            }
            int requests = opened.remove().requests();
            openRequests -= requests;
            emptySteps = rowsOfStep == 0 ? emptySteps + 1 : 0;
            requestsAhead = readsAhead && rowsOfStep < requests ? REQUESTS_AHEAD_WHEN_SPARSE : REQUESTS_AHEAD;
            rowsOfStep = 0;
            start();
        }
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return opened.isEmpty() ? null : opened.element().source().blockedOn();
    }
}
