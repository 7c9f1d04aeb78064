package io.dateline.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Runs work again and again, off the request path. */
public interface PeriodicTasks {

    /**
     * Begins a task, whose first turn is one pause away.
     *
     * @param pause also the wait after a turn that throws
     * @param turn gives the wait before the next turn
     */
    Handle start(String name, Duration pause, Supplier<Duration> turn);

    interface Handle {
        /** Brings the next turn forward to now. */
        void wake();

        /** Lets a turn that has begun finish, and begins no other. */
        void stop();
    }

    /** A task holds a thread of the executor only during its turn. A failure is logged when it first appears. */
    static PeriodicTasks on(Executor executor) {
        return (name, pause, turn) -> {
            PeriodicTask task = new PeriodicTask(name, pause, turn, executor);
            task.sleep(pause);
            return task;
        };
    }
}
