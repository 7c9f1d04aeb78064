package io.dateline.internal.write;

import io.dateline.Phase;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Deadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries writes that legacy has taken to the target, in the phases where a sick target must fail no request. */
public interface Mirror {

    /**
     * Called on any thread, a driver's included, so it must return at once.
     *
     * @param table the version by which the changes number their cells
     * @param phase DUAL_WRITE or SHADOW_READ
     * @param deadline after which the changes must not be sent
     * @return completes when the caller may be answered
     */
    CompletableFuture<Void> mirror(Table table, Phase phase, List<Change> changes, Deadline deadline);
}
