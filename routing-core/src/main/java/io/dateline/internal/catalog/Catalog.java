package io.dateline.internal.catalog;

import io.dateline.internal.model.TimeRange;
import java.util.concurrent.CompletableFuture;

/** Knows the physical tables of one logical table in one store. */
public interface Catalog {

    /**
     * The tables, looked up again first if one that may exist by now is missing from the range. The future is
     * complete already in all but that case.
     */
    CompletableFuture<Side> covering(TimeRange times);
}
