package io.dateline.internal.sync.unit;

import io.dateline.internal.model.Role;
import io.dateline.internal.sync.rows.Part;
import java.io.Serializable;

/**
 * One piece of a pass. It covers the rows of its part whose primary store is {@code source}.
 *
 * @param scanned the store that the part belongs to. A scan of the other store finds the rows that the source lacks:
 *     once a layout changes the partition key, the source's token ranges say nothing of where those lie.
 */
public record Unit(Task task, Role source, Role scanned, Part part) implements Serializable {

    /** The unit's name in the ledger. A stored format. */
    public String id() {
        return String.join("/", source.toString(), scanned.toString(), part.table(), part.after(), part.upTo());
    }
}
