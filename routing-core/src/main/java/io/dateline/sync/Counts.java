package io.dateline.sync;

import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a job, or a part of one, did. All are numbers of rows; a partition's static columns count as one.
 *
 * @param scanned read by scans of either store, within the scope or not
 * @param copied written by a backfill
 * @param inserted missing rows that were written and read back
 * @param updated rows whose cells were corrected and read back
 * @param deleted extra and misplaced rows that were removed and read back
 * @param unresolved rows that still differ
 * @param found every difference, repaired or not
 */
public record Counts(
        long scanned,
        long copied,
        long inserted,
        long updated,
        long deleted,
        long unresolved,
        Map<Difference.Kind, Long> found)
        implements Serializable {

    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, Map.of());

    public Counts {
        found = Collections.unmodifiableMap(new TreeMap<>(found));
    }

    public Counts plus(Counts other) {
        Map<Difference.Kind, Long> both = new HashMap<>(found);
        other.found.forEach((kind, rows) -> both.merge(kind, rows, Long::sum));
        return new Counts(
                scanned + other.scanned,
                copied + other.copied,
                inserted + other.inserted,
                updated + other.updated,
                deleted + other.deleted,
                unresolved + other.unresolved,
                both);
    }
}
