package io.dateline;

import org.jspecify.annotations.Nullable;

/**
 * How one store holds a table.
 *
 * @param buckets how many physical partitions share each logical one; a change applies to tables not yet created
 * @param pattern the physical tables' names, with date letters in braces, as in {@code position_{M}_{yyyy}}; null for
 *     the default, {@code {table}_{yyyy_MM}} for months
 * @param slot a further division of each partition by row time; needs a split
 */
public record Layout(Split split, int buckets, @Nullable String pattern, Slot slot) {

    /** One table, with the logical partitions. */
    public static final Layout PLAIN = of(Split.NONE);

    private static final int MAX_BUCKETS = 4096;

    /** How much row time one physical partition holds. */
    public enum Slot {
        NONE,
        DAY,
        HOUR
    }

    public Layout {
        if (buckets < 1 || buckets > MAX_BUCKETS) {
            throw new ConfigurationException(
                    "buckets must be from 1 to %d, but is %d.".formatted(MAX_BUCKETS, buckets));
        }
    }

    public static Layout of(Split split) {
        return new Layout(split, 1, null, Slot.NONE);
    }

    public Layout withBuckets(int buckets) {
        return new Layout(split, buckets, pattern, slot);
    }

    public Layout withPattern(String pattern) {
        return new Layout(split, buckets, pattern, slot);
    }

    public Layout withSlot(Slot slot) {
        return new Layout(split, buckets, pattern, slot);
    }
}
