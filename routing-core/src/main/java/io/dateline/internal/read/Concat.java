package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One step after another. Under a limit each is opened only when it is needed; without one, a few requests' worth are opened
 * ahead. Steps that are expected to be sparse, from earlier reads or from the steps before them, are opened together.
 */
final class Concat implements Source {
    private static final int REQUESTS_AHEAD = 30;
    private static final int REQUESTS_AHEAD_WHEN_SPARSE = 100;

    /** One empty period is common, as on the first day of a month. */
    private static final int EMPTY_STEPS_OF_A_GAP = 2;

    private final Step.Concat concat;
    private final Function<Step, Source> open;
    private final boolean readsAhead;
    private final Deque<Opened> opened = new ArrayDeque<>();

    /** Null once it has been told of this read. */
    private @Nullable Sparseness history;

    private long stillWanted;
    private int next;
    private int openRequests;
    private int emptySteps;
    private long rowsOfStep;

    /** The steps before this one are expected to be sparse. */
    private int sparseUntil;

    /** Whether a step has been dense against expectation. From then on each is opened in its ordinary form. */
    private boolean misled;

    private record Opened(Source source, int requests, boolean sparse) {}

    Concat(Step.Concat concat, Function<Step, Source> open, boolean readsAhead) {
        this.concat = concat;
        this.open = open;
        this.readsAhead = readsAhead;
    }

    /** Goes by earlier reads, and adds this one to them. Takes the most rows that it will be asked for. */
    Concat learningFrom(Sparseness earlier, long wanted) {
        history = earlier;
        stillWanted = wanted;
        sparseUntil = earlier.expectedSteps();
        return this;
    }

    @Override
    public void start() {
        while (next < concat.steps().size() && hasRoom()) {
            boolean sparse = next < sparseUntil && !misled;
            Step step = (sparse ? concat.sparse() : concat.steps()).get(next++);
            Source source = open.apply(step);
            source.start();
            opened.add(new Opened(
                    source, step instanceof Step.Merge merge ? merge.steps().size() : 1, sparse));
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
                count();
                return row;
            }
            if (current.blockedOn() != null) {
                return null;
            }
            endStep();
            start();
        }
        report();
        return null;
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return opened.isEmpty() ? null : opened.element().source().blockedOn();
    }

    /** The step after the sparse ones is opened with them, since it will be needed. */
    private boolean hasRoom() {
        return opened.isEmpty()
                || (next <= sparseUntil && openRequests < REQUESTS_AHEAD_WHEN_SPARSE)
                || (readsAhead && (opened.size() < 2 || openRequests < REQUESTS_AHEAD));
    }

    private void count() {
        if (--stillWanted == 0) {
            report();
        }
        if (++rowsOfStep == Sparseness.FEW_ROWS + 1) {
            report();
            sparseUntil = 0;
            misled |= opened.element().sparse();
            // A sparse form that finds many rows costs a round trip more, which would be paid for each step in turn.
            while (opened.size() > 1 && opened.element().sparse()) {
                openRequests -= opened.removeLast().requests();
                next--;
            }
        }
    }

    private void endStep() {
        int requests = opened.remove().requests();
        openRequests -= requests;
        emptySteps = rowsOfStep == 0 ? emptySteps + 1 : 0;
        if (readsAhead ? rowsOfStep < requests : emptySteps >= EMPTY_STEPS_OF_A_GAP) {
            sparseUntil = concat.steps().size();
        }
        rowsOfStep = 0;
    }

    private void report() {
        if (history != null) {
            history.observe(next - opened.size());
            history = null;
        }
    }
}
