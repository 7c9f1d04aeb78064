package io.dateline.internal.control;

import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Rows;
import java.util.Optional;

/** A quick comparison of some rows, which gives a move evidence of its own moment. */
public interface SpotCheck {
    /** For a caller that has only just compared every row. */
    SpotCheck NONE = (rows, routes) -> Optional.empty();

    /**
     * Describes a row that differs, if the sample has one. Blocks.
     *
     * @param routes {@linkplain Gatekeeper#routes as sync sees them}
     * @throws io.dateline.StoreException if the sample could not be read
     */
    Optional<String> difference(Rows rows, Routes routes);
}
