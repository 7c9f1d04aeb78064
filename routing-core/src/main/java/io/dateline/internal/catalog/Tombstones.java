package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Works out how long a store keeps a tombstone. Once it has gone, an older write that arrives late undoes the delete. */
public final class Tombstones {
    /** ScyllaDB's default propagation delay. */
    private static final Duration IN_REPAIR_MODE = Duration.ofHours(1);

    private Tombstones() {}

    /** The least time in any of a side's tables, as the driver last saw them; empty if the store does not say. */
    public static Optional<Duration> leastLife(Side side) {
        if (side.store().capabilities().isKeyspaces()) {
            return Optional.empty();
        }
        return side.store().schema().cached().stream()
                .flatMap(keyspace -> side.tables().tables().stream()
                        .flatMap(physical -> keyspace.getTable(CqlIdentifier.fromInternal(physical.name())).stream()))
                .flatMap(table -> lifeIn(table.getOptions()).stream())
                .min(Comparator.naturalOrder());
    }

    private static Optional<Duration> lifeIn(Map<CqlIdentifier, Object> options) {
        // ScyllaDB serializes the option's map with its strings in the clear.
        String mode = options.get(CqlIdentifier.fromInternal("extensions")) instanceof Map<?, ?> extensions
                        && extensions.get("tombstone_gc") instanceof ByteBuffer serialized
                ? CqlValues.text(serialized)
                : "";
        if (mode.contains("immediate") || mode.contains("repair")) {
            return Optional.of(mode.contains("repair") ? IN_REPAIR_MODE : Duration.ZERO);
        }
        return options.get(CqlIdentifier.fromInternal("gc_grace_seconds")) instanceof Integer seconds
                ? Optional.of(Duration.ofSeconds(seconds))
                : Optional.empty();
    }
}
