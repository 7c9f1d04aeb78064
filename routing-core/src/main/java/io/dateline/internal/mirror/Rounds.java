package io.dateline.internal.mirror;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Starts tasks that nobody waits for in rounds: when enough have gathered, or a moment after the first. Starting each
 * by itself would cost its caller a wake-up, and the driver a write to the socket.
 */
final class Rounds implements Executor {
    /** Few enough that a round does not hold up the application's own requests. */
    static final int MOST_TASKS = 32;

    private final Executor now;
    private final Executor later;
    private List<Runnable> gathering = new ArrayList<>();

    Rounds(Duration longestWait, Executor threads) {
        this.now = threads;
        this.later = CompletableFuture.delayedExecutor(longestWait.toNanos(), TimeUnit.NANOSECONDS, threads);
    }

    /** Takes a task that does not throw. */
    @Override
    public synchronized void execute(Runnable task) {
        List<Runnable> round = gathering;
        round.add(task);
        if (round.size() == MOST_TASKS) {
            gathering = new ArrayList<>();
            now.execute(() -> round.forEach(Runnable::run));
        } else if (round.size() == 1) {
            later.execute(() -> takeIfGathering(round).forEach(Runnable::run));
        }
    }

    @SuppressWarnings("ReferenceEquality") // A round that filled up has been started, and replaced.
    private synchronized List<Runnable> takeIfGathering(List<Runnable> round) {
        if (round != gathering) {
            return List.of();
        }
        gathering = new ArrayList<>();
        return round;
    }
}
