package io.dateline.sync;

import java.util.List;

/**
 * The outcome of a pass over a table, with the units that an earlier, interrupted run had finished.
 *
 * @param differences examples of the rows that still differ
 * @param problems why the verdict is {@link Verdict#INCOMPLETE}, naming each store and table that failed, or why a clean
 *     verification did not count for the gate
 * @param resumedUnits units taken from the ledger, and not run again
 * @param gateOpened whether this is a verification that the routes recorded
 */
public record SyncReport(
        Verdict verdict,
        Counts counts,
        List<Difference> differences,
        List<String> problems,
        int units,
        int resumedUnits,
        boolean gateOpened) {

    public SyncReport {
        differences = List.copyOf(differences);
        problems = List.copyOf(problems);
    }
}
