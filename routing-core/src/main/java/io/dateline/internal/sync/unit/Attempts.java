package io.dateline.internal.sync.unit;

import io.dateline.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;

/** Tries a step again when a store has failed, so that a restart of one node does not cost a unit. */
public final class Attempts {
    private static final List<Duration> PAUSES = List.of(Duration.ofMillis(100), Duration.ofSeconds(1));

    private Attempts() {}

    /** Gives the step the number of attempts that have failed so far. */
    public static <T> T persistently(Pace pace, IntFunction<T> step) {
        for (int failed = 0; ; failed++) {
            try {
                return step.apply(failed);
            } catch (StoreException e) {
                if (failed == PAUSES.size()) {
                    throw e;
                }
                pace.idle(PAUSES.get(failed));
            }
        }
    }
}
