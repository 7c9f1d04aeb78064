package io.dateline.testkit;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A write allowance for each partition that refills steadily and holds one second's worth. */
final class PartitionRates {
    private static final long SECOND = 1_000_000_000L;

    private final long unitsPerSecond;
    private final LongSupplier nanoTime;
    /** When each partition's allowance will be full again. */
    private final Map<Object, Long> refilledAt = new HashMap<>();

    private long lastSweep;

    PartitionRates(long unitsPerSecond, LongSupplier nanoTime) {
        this.unitsPerSecond = unitsPerSecond;
        this.nanoTime = nanoTime;
        this.lastSweep = nanoTime.getAsLong();
    }

    /** Takes all the units or none. A full allowance admits any one request, which would otherwise never pass. */
    synchronized boolean tryTake(Map<Object, Long> unitsByPartition) {
        long now = nanoTime.getAsLong();
        if (now - lastSweep > SECOND) {
            refilledAt.values().removeIf(time -> time - now <= 0);
            lastSweep = now;
        }
        Map<Object, Long> updates = new HashMap<>();
        for (Map.Entry<Object, Long> demand : unitsByPartition.entrySet()) {
            long owed = Math.max(0, refilledAt.getOrDefault(demand.getKey(), now) - now);
            long cost = demand.getValue() * SECOND / unitsPerSecond;
            if (owed > 0 && owed + cost > SECOND) {
                return false;
            }
            updates.put(demand.getKey(), now + owed + cost);
        }
        refilledAt.putAll(updates);
        return true;
    }
}
