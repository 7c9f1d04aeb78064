package io.dateline.internal.mirror;

import io.dateline.internal.concurrent.Deadline;
import java.time.Duration;

/** Leaves a failing target alone, but for one trial request after each pause. */
final class Breaker {
    private static final int FAILURES_TO_OPEN = 5;

    private final Duration pause;
    private int failures;
    private Deadline nextTrial = Deadline.in(Duration.ZERO);

    Breaker(Duration pause) {
        this.pause = pause;
    }

    synchronized boolean admits() {
        if (!isOpen()) {
            return true;
        }
        boolean due = nextTrial.hasPassed();
        if (due) {
            nextTrial = Deadline.in(pause);
        }
        return due;
    }

    synchronized boolean isOpen() {
        return failures >= FAILURES_TO_OPEN;
    }

    synchronized void succeeded() {
        failures = 0;
    }

    synchronized void failed() {
        if (!isOpen() && ++failures == FAILURES_TO_OPEN) {
            nextTrial = Deadline.in(pause);
        }
    }
}
