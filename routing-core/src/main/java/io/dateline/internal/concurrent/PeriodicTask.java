package io.dateline.internal.concurrent;

import io.dateline.DatelineException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task of {@link PeriodicTasks#on}. */
final class PeriodicTask implements PeriodicTasks.Handle {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

    private final String name;
    private final Duration pause;
    private final Supplier<Duration> turn;
    private final Executor executor;
    private volatile CompletableFuture<Boolean> alarm = new CompletableFuture<>();
    private volatile boolean stopped;
    private boolean failing;

    PeriodicTask(String name, Duration pause, Supplier<Duration> turn, Executor executor) {
        this.name = name;
        this.pause = pause;
        this.turn = turn;
        this.executor = executor;
    }

    @Override
    public void wake() {
        alarm.complete(true);
    }

    @Override
    public void stop() {
        stopped = true;
        wake();
    }

    void sleep(Duration wait) {
        alarm.completeOnTimeout(true, wait.toNanos(), TimeUnit.NANOSECONDS).thenRunAsync(this::run, executor);
    }

    private void run() {
        // Set first, so that a wake-up during the turn brings another.
        alarm = new CompletableFuture<>();
        Duration wait = pause;
        if (stopped) {
            return;
        }
        try {
            wait = turn.get();
            if (failing) {
                LOG.info("No longer failing: {}", name);
            }
            failing = false;
        } catch (RuntimeException | Error e) {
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
        }
        sleep(wait);
    }
}
