package io.dateline.sync;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The outcome of a pass over a table, with the units that an earlier, interrupted run had finished.
 *
 * @param differences examples of the rows that still differ
 * @param problems why the verdict is {@link Verdict#INCOMPLETE}, naming each store and table that failed, or why a clean
 *     verification did not count for the gate
 * @param resumedUnits units taken from the ledger, and not run again
 * @param gateOpened whether this is a verification that the routes recorded
 * @param warnings what may not be as the operator meant, such as a named account that has no rows
 */
public record SyncReport(
        Verdict verdict,
        Counts counts,
        List<Difference> differences,
        List<String> problems,
        int units,
        int resumedUnits,
        boolean gateOpened,
        List<String> warnings) {

    public SyncReport {
        differences = List.copyOf(differences);
        problems = List.copyOf(problems);
        // A report that an earlier release stored has none.
        warnings = Objects.requireNonNullElse(warnings, List.of());
    }

    /** The same, with these warnings too. */
    public SyncReport withWarnings(List<String> more) {
        return new SyncReport(
                verdict,
                counts,
                differences,
                problems,
                units,
                resumedUnits,
                gateOpened,
                Stream.concat(warnings.stream(), more.stream()).toList());
    }
}
