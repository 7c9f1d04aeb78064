package io.dateline.rollup;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The rows that this rollup has stored and may go on overwriting.
 *
 * <p>A row is never read back: a read could be stale, and the next write would then erase counts. A total that is
 * forgotten, here or by a restart, starts from zero under a new writer id, and its old row keeps what it had. So
 * forgetting is always safe, and costs readers one row.
 */
final class RunningTotals {

    record Total(UUID writer, long events) {}

    private final int capacity;

    /** By recency alone: a cache that weighs frequency would keep the busy hours that are over. */
    private final Map<TotalKey, Total> stored = new LinkedHashMap<>();

    RunningTotals(int capacity) {
        this.capacity = capacity;
    }

    /** What the row must hold once the events are added. Nothing changes until it is {@linkplain #remember stored}. */
    Total plus(TotalKey key, long events) {
        Total total = stored.get(key);
        return total == null || events > Long.MAX_VALUE - total.events()
                ? new Total(UUID.randomUUID(), events)
                : new Total(total.writer(), total.events() + events);
    }

    void remember(TotalKey key, Total total) {
        stored.remove(key);
        stored.put(key, total);
        if (stored.size() > capacity) {
            stored.remove(stored.keySet().iterator().next());
        }
    }
}
