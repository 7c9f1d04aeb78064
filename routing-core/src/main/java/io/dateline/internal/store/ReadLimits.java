package io.dateline.internal.store;

import io.dateline.Store;

/**
 * How much one SELECT may ask of a store.
 *
 * @param partitions the most values in an IN on the partition key
 * @param product the most values in any IN, and so never less than {@code partitions}
 * @param pageRows the largest page
 */
public record ReadLimits(int partitions, int product, int pageRows) {
    public static final ReadLimits DEFAULT = new ReadLimits(Store.MAX_IN, Store.MAX_IN, Integer.MAX_VALUE);

    /** These limits, with each lowered to the given one where that is less. */
    ReadLimits atMost(int mostPartitions, int largestProduct, int mostPageRows) {
        int lowered = Math.min(product, largestProduct);
        return new ReadLimits(
                Math.min(lowered, Math.min(partitions, mostPartitions)), lowered, Math.min(pageRows, mostPageRows));
    }
}
