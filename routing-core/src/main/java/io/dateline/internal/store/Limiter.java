package io.dateline.internal.store;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the requests in flight to a store without blocking a thread. The bound halves when the store throttles, and
 * grows back by one for each bound's worth of successes.
 */
final class Limiter {
    private static final long NANOS_BETWEEN_CUTS = Duration.ofMillis(100).toNanos();

    private final int ceiling;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private double bound;
    private int inFlight;
    private long lastCut = System.nanoTime() - NANOS_BETWEEN_CUTS;
    private boolean draining;

    Limiter(int ceiling) {
        this.ceiling = ceiling;
        this.bound = ceiling;
    }

    /** Runs the task now or later. It must not throw, and must lead to one {@link #release}. */
    void acquire(Runnable task) {
        synchronized (this) {
            if (inFlight >= (int) bound || !waiting.isEmpty()) {
                waiting.add(task);
                return;
            }
            inFlight++;
        }
        task.run();
    }

    int ceiling() {
        return ceiling;
    }

    synchronized boolean hasQueue() {
        return !waiting.isEmpty();
    }

    void release(boolean throttled) {
        synchronized (this) {
            if (!throttled) {
                bound = Math.min(ceiling, bound + 1 / bound);
            } else if (System.nanoTime() - lastCut >= NANOS_BETWEEN_CUTS) {
                bound = Math.max(1, Math.min(bound, inFlight) / 2);
                lastCut = System.nanoTime();
            }
            inFlight--;
            // One thread drains at a time, so tasks that end at once do not nest.
            if (draining) {
                return;
            }
            draining = true;
        }
        for (Runnable task = nextOrStopDraining(); task != null; task = nextOrStopDraining()) {
            task.run();
        }
    }

    private synchronized @Nullable Runnable nextOrStopDraining() {
        if (inFlight >= (int) bound || waiting.isEmpty()) {
            draining = false;
            return null;
        }
        inFlight++;
        return waiting.remove();
    }
}
