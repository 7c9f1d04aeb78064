package io.dateline.internal.catalog;

import io.dateline.internal.model.TimeRange;
import java.util.Optional;

/** What the routes allow the catalog to do with the target's rows. Methods block. */
public interface TargetGuard {
    /** Allows nothing, for a process that has not read the routes. */
    TargetGuard UNKNOWN = new TargetGuard() {
        @Override
        public boolean legacyHasEveryWrite(TimeRange times) {
            return false;
        }

        @Override
        public boolean startAfresh(TimeRange times, boolean evenInLegacy, String reason) {
            return false;
        }
    };

    /** An instance whose release does not know the overflow table, if one is known to be serving. */
    default Optional<String> outdatedInstance() {
        return Optional.empty();
    }

    /** Whether the target has taken no write to rows of these times that legacy did not. */
    boolean legacyHasEveryWrite(TimeRange times);

    /**
     * Voids the verification of the rows of these times, provided that none is read from the target or can come to be
     * without another.
     *
     * @param evenInLegacy whether to agree when all of them are in LEGACY, where the target is not needed
     * @return whether an empty table may now stand for them
     */
    boolean startAfresh(TimeRange times, boolean evenInLegacy, String reason);
}
