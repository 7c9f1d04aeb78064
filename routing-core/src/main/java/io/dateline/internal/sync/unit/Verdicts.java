package io.dateline.internal.sync.unit;

import io.dateline.internal.model.RowKey;
import io.dateline.sync.Difference;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Is told what became of each row that differed. */
interface Verdicts {
    void repaired(Difference.Kind kind);

    /** Takes the positions of the differing cells. */
    void unresolved(Difference.Kind kind, RowKey key, BitSet cells, @Nullable String detail);

    /** Is told too when the source wrote a cell that the copy of an unresolved row lacks. */
    default void missed(RowKey key, long writeTime) {}

    default void refused(RowKey key, String reason) {
        unresolved(Difference.Kind.REFUSED, key, new BitSet(), reason);
    }

    default void blocked(RowKey key, Obstacle obstacle) {
        unresolved(obstacle.kind(), key, new BitSet(), obstacle.detail());
    }
}
