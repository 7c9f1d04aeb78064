package io.dateline.internal.sync.unit;

import io.dateline.internal.model.Role;
import io.dateline.internal.sync.rows.Part;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Counts;
import java.util.List;
import java.util.Set;

/**
 * One piece of a pass. It covers the rows of its part whose primary store is {@code source}.
 *
 * @param scanned the store that the part belongs to. A scan of the other store finds the rows that the source lacks:
 *     once a layout changes the partition key, the source's token ranges say nothing of where those lie.
 * @param proven the groups of rows that {@link Digests} have shown to be equal, which the unit leaves out
 */
public record Unit(Task task, Role source, Role scanned, Part part, Set<Integer> proven) implements SyncWorker.Unit {
    public Unit {
        proven = Set.copyOf(proven);
    }

    /** The unit's name in the ledger. A stored format. */
    @Override
    public String id() {
        return String.join("/", source.toString(), scanned.toString(), part.table(), part.after(), part.upTo());
    }

    @Override
    public UnitResult failed(String reason) {
        return new UnitResult(this, Counts.NONE, List.of(), null, null, null, describe(reason));
    }

    /** Says in which store and table something went wrong. */
    String describe(String failure) {
        return "%s table %s: %s".formatted(scanned, part.table(), failure);
    }
}
