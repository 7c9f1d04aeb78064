package io.dateline.internal.route;

import io.dateline.Phase;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Gives reads the routes to go by. */
public interface ReadRoutes {

    /** The routes as this instance last saw them. */
    Routes current();

    /**
     * The routes, once the instance is sure that they are not too old for a read. That is almost always at once.
     *
     * @param phases gives those of the rows that the read names
     */
    CompletableFuture<Routes> confirmed(Function<Routes, Set<Phase>> phases);
}
