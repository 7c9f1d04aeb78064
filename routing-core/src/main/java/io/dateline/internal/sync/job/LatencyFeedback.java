package io.dateline.internal.sync.job;

import io.dateline.internal.store.Latency;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Turns the application's latency into the share of time that sync may work. The share halves for each window in which
 * either store's mean is well above its usual one, and recovers by a quarter for each in which neither is.
 */
public final class LatencyFeedback {
    private static final long WINDOW_NANOS = Duration.ofMillis(250).toNanos();
    private static final long NOISE_NANOS = Duration.ofMillis(5).toNanos();
    private static final int FEWEST_REQUESTS = 5;
    private static final int QUIET_WINDOWS = 20;
    private static final double LEAST_SHARE = 1.0 / 64;

    private final Map<Latency, Gauge> gauges = new HashMap<>();
    private final LongSupplier nanoTime;
    private long windowStart;
    private double share = 1;

    public LatencyFeedback(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.windowStart = nanoTime.getAsLong();
    }

    /** Begins to watch a store, unless it is watched already. Its latency so far is taken as usual. */
    public synchronized void watch(Latency latency) {
        gauges.computeIfAbsent(latency, Gauge::new);
    }

    /** From 1/64 to 1. */
    public synchronized double share() {
        long now = nanoTime.getAsLong();
        if (now - windowStart >= WINDOW_NANOS) {
            windowStart = now;
            boolean raised = false;
            for (Gauge gauge : gauges.values()) {
                raised |= gauge.isRaised(share <= LEAST_SHARE);
            }
            share = raised ? Math.max(LEAST_SHARE, share / 2) : Math.min(1, share * 1.25);
        }
        return share;
    }

    private static final class Gauge {
        private final Latency latency;
        private Latency.Reading last;
        private double usual;
        private boolean raised;
        private int quietWindows;

        Gauge(Latency latency) {
            this.latency = latency;
            this.last = latency.read();
            this.usual = last.requests() < FEWEST_REQUESTS ? Double.NaN : last.meanNanos();
        }

        boolean isRaised(boolean syncIsAlmostOff) {
            Latency.Reading now = latency.read();
            Latency.Reading window = now.since(last);
            if (window.requests() < FEWEST_REQUESTS) {
                // Few requests end when they are slow, so the last finding stands until the quiet has lasted.
                raised &= ++quietWindows < QUIET_WINDOWS;
                return raised;
            }
            last = now;
            quietWindows = 0;
            double mean = window.meanNanos();
            if (Double.isNaN(usual)) {
                usual = mean;
            }
            raised = mean > Math.max(2 * usual, usual + NOISE_NANOS);
            // Latency that stays up while sync does next to nothing is not its doing, and slowly becomes usual.
            usual += (mean - usual) * (mean < usual ? 0.25 : syncIsAlmostOff ? 0.01 : 0);
            return raised;
        }
    }
}
