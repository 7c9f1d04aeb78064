package io.dateline.internal.mirror;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Starts tasks that nobody waits for in rounds, a few milliseconds after the first of each. Handing each to a thread of
 * its own would cost its caller a wake-up, and the driver a write to the socket, for every task.
 */
final class Rounds implements Executor {
    private static final long GATHER_MILLIS = 10;

    private final Executor later;
    private List<Runnable> gathered = new ArrayList<>();

    Rounds(Executor threads) {
        this.later = CompletableFuture.delayedExecutor(GATHER_MILLIS, TimeUnit.MILLISECONDS, threads);
    }

    /** Takes a task that does not throw. */
    @Override
    public synchronized void execute(Runnable task) {
        if (gathered.isEmpty()) {
            later.execute(() -> take().forEach(Runnable::run));
        }
        gathered.add(task);
    }

    private synchronized List<Runnable> take() {
        List<Runnable> round = gathered;
        gathered = new ArrayList<>();
        return round;
    }
}
