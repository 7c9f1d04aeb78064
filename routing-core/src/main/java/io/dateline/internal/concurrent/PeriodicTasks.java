package io.dateline.internal.concurrent;

import io.dateline.DatelineException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs work again and again, off the request path. */
public interface PeriodicTasks {

    /**
     * Begins a chore, whose first turn is one pause away.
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

    /** Gives each chore a thread of the executor. A failure is logged when it first appears. */
    static PeriodicTasks on(Executor executor) {
        return (name, pause, turn) -> {
            Loop loop = new Loop(name, pause, turn);
            executor.execute(loop::run);
            return loop;
        };
    }

    final class Loop implements Handle {
        private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

        private final String name;
        private final Duration pause;
        private final Supplier<Duration> turn;
        private final Semaphore alarm = new Semaphore(0);
        private volatile boolean stopped;
        private boolean failing;

        private Loop(String name, Duration pause, Supplier<Duration> turn) {
            this.name = name;
            this.pause = pause;
            this.turn = turn;
        }

        @Override
        public void wake() {
            alarm.release();
        }

        @Override
        public void stop() {
            stopped = true;
            wake();
        }

        private void run() {
            try {
                for (Duration wait = pause; sleep(wait); ) {
                    wait = takeTurn();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        private boolean sleep(Duration wait) throws InterruptedException {
            if (alarm.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS)) {
                alarm.drainPermits();
            }
            return !stopped;
        }

        private Duration takeTurn() {
            try {
                Duration wait = turn.get();
                if (failing) {
                    LOG.info("No longer failing: {}", name);
                }
                failing = false;
                return wait;
            } catch (RuntimeException e) {
                if (!failing && !stopped) {
                    // A store's failure explains itself. Anything else needs its stack.
                    LOG.warn(
                            "Failing, and tried again every {}: {}: {}",
                            pause,
                            name,
                            e.toString(),
                            e instanceof DatelineException ? null : e);
                }
                failing = true;
                return pause;
            }
        }
    }
}
