package io.dateline.internal.model;

import io.dateline.Observer;
import io.dateline.Phase;
import java.util.Locale;

/** Which of the two stores. */
public enum Role {
    LEGACY,
    TARGET;

    /** The store that serves reads in a phase, and takes its writes first. */
    public static Role primaryIn(Phase phase) {
        return phase.isAtLeast(Phase.READ_TARGET) ? TARGET : LEGACY;
    }

    /** Whether a write in this phase returns only once this store has it. */
    public boolean acknowledgesIn(Phase phase) {
        return this == LEGACY ? phase != Phase.TARGET : phase.isAtLeast(Phase.HANDOVER);
    }

    public Role other() {
        return this == LEGACY ? TARGET : LEGACY;
    }

    public Observer.Stores asStores() {
        return this == LEGACY ? Observer.Stores.LEGACY : Observer.Stores.TARGET;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
