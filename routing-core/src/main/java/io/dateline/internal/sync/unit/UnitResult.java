package io.dateline.internal.sync.unit;

import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a unit ended.
 *
 * @param differences examples of the rows that still differ
 * @param failure why it did not reach its end, naming store and table
 */
public record UnitResult(
        Unit unit,
        Counts counts,
        List<Difference> differences,
        @Nullable String failure) implements Serializable {

    /** Whether a resumed job may skip the unit. */
    public boolean isFinal() {
        return failure == null && counts.unresolved() == 0;
    }
}
