package io.dateline;

import java.util.stream.IntStream;

/**
 * Caps on what one request may hold or touch. Past a cap the request is refused, naming the setting.
 *
 * @param maxPartitions keys times buckets times slots, in any one period of a query
 * @param maxSortRows rows held to sort on columns outside the clustering order
 * @param maxGroups groups plus distinct values held by one aggregation
 * @param maxDecompressedBytes the size of one compressed value once expanded
 * @param maxTables physical tables per logical table in the target
 */
public record Limits(int maxPartitions, int maxSortRows, int maxGroups, int maxDecompressedBytes, int maxTables) {

    public static final Limits DEFAULT = new Limits(1_000_000, 1_000_000, 1_000_000, 64 << 20, 200);

    public Limits {
        if (IntStream.of(maxPartitions, maxSortRows, maxGroups, maxDecompressedBytes, maxTables)
                .anyMatch(limit -> limit < 1)) {
            throw new ConfigurationException("Every limit under dateline.limits must be at least 1.");
        }
    }

    public Limits withMaxPartitions(int max) {
        return new Limits(max, maxSortRows, maxGroups, maxDecompressedBytes, maxTables);
    }

    public Limits withMaxSortRows(int max) {
        return new Limits(maxPartitions, max, maxGroups, maxDecompressedBytes, maxTables);
    }

    public Limits withMaxGroups(int max) {
        return new Limits(maxPartitions, maxSortRows, max, maxDecompressedBytes, maxTables);
    }

    public Limits withMaxDecompressedBytes(int max) {
        return new Limits(maxPartitions, maxSortRows, maxGroups, max, maxTables);
    }

    public Limits withMaxTables(int max) {
        return new Limits(maxPartitions, maxSortRows, maxGroups, maxDecompressedBytes, max);
    }
}
