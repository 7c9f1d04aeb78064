package io.dateline.internal.sync.unit;

import io.dateline.StoreException;
import io.dateline.internal.sync.rows.ExcessiveReadException;
import io.dateline.internal.sync.rows.PageSize;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Tries a step again, so that neither a restart of one node nor one heavy row costs a unit. */
public final class Attempts {
    private static final List<Duration> PAUSES = List.of(Duration.ofMillis(100), Duration.ofSeconds(1));

    private Attempts() {}

    /**
     * Runs a step on as many items at a time as the size allows, and on fewer where its reads cover too much.
     *
     * @param step must do nothing that cannot be repeated until its reads have succeeded
     * @param unreadable takes each item that is too much by itself, with the reason
     */
    public static <T> void inBatches(
            List<T> items, PageSize size, Consumer<List<T>> step, BiConsumer<T, String> unreadable) {
        for (int from = 0; from < items.size(); ) {
            List<T> batch = items.subList(from, Math.min(items.size(), from + size.rows()));
            try {
                step.accept(batch);
            } catch (ExcessiveReadException e) {
                if (batch.size() > 1) {
                    size.shrink(batch.size());
                    continue;
                }
                unreadable.accept(batch.get(0), String.valueOf(e.getMessage()));
            }
            from += batch.size();
        }
    }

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
