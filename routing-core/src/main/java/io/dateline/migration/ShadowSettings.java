package io.dateline.migration;

import io.dateline.ConfigurationException;
import java.time.Duration;

/**
 * How reads from SHADOW_READ to READ_TARGET are replayed on the store that did not serve them.
 *
 * @param samplePercent of the reads, from 0 to 100
 * @param concurrency the most replays of one table at once; further samples are shed
 * @param recheck how long a difference must stay the same before it is reported
 * @param timeout how much longer than legacy the target may take over a query
 */
public record ShadowSettings(double samplePercent, int concurrency, Duration recheck, Duration timeout) {
    public static final ShadowSettings DEFAULT =
            new ShadowSettings(10, 32, Duration.ofSeconds(3), Duration.ofSeconds(10));

    public ShadowSettings {
        if (!(samplePercent >= 0 && samplePercent <= 100)) {
            throw new ConfigurationException(
                    "The shadow reads' sample-percent must be from 0 to 100, but is " + samplePercent + ".");
        }
        if (concurrency < 1 || recheck.toMillis() < 1 || timeout.toMillis() < 1) {
            throw new ConfigurationException(
                    "The shadow reads' concurrency must be at least 1, and their recheck and timeout at least 1 ms.");
        }
    }

    public ShadowSettings withSamplePercent(double percent) {
        return new ShadowSettings(percent, concurrency, recheck, timeout);
    }

    public ShadowSettings withConcurrency(int replays) {
        return new ShadowSettings(samplePercent, replays, recheck, timeout);
    }

    public ShadowSettings withRecheck(Duration time) {
        return new ShadowSettings(samplePercent, concurrency, time, timeout);
    }

    public ShadowSettings withTimeout(Duration time) {
        return new ShadowSettings(samplePercent, concurrency, recheck, time);
    }
}
