package io.dateline.internal.control.moves;

import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import java.util.Optional;

/** A quick comparison of some rows, which gives a move evidence of its own moment. */
public interface SpotCheck {
    /** For a caller that has only just compared every row. */
    SpotCheck NONE = (rows, routes) -> Optional.empty();

    /**
     * Describes a row that differs, if the sample has one. Blocks.
     *
     * @param routes {@linkplain SyncGates#routes as sync sees them}
     * @throws io.dateline.StoreException if the sample could not be read
     */
    Optional<String> difference(ResolvedScope rows, Routes routes);
}
